"""What a customer must not lose, or have done, on the way."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.running import token
from tests.support.widget import GREETING, PHONE

LOG = {"name": "a.log", "mimeType": "text/plain", "buffer": b"ERROR the lamp is off"}


@pytest.mark.parametrize("by_a_new_page", [False, True])
def test_a_visitor_who_signs_in_keeps_their_ticket_and_rates_it(support, new_widget, by_a_new_page):
    widget, name = new_widget().open(), f"kai-{by_a_new_page}"
    widget.button("Talk to a person").click()
    widget.settle()
    widget.open(name) if by_a_new_page else widget.identify(token(name))
    expect(widget.page.locator(".waiting")).to_contain_text("Waiting for a person")
    widget.ask("I have signed in")
    [ticket] = [f"/v1/tickets/{each['id']}" for each in support.tickets() if each["customer"] == name]
    support.call("POST", f"{ticket}/replies", json={"text": r"Try 2*3*4 in C:\Users\_bob_\*.log"})
    expect(widget.log).to_contain_text(r"Try 2*3*4 in C:\Users\_bob_\*.log")

    support.call("POST", f"{ticket}/resolve")
    widget.page.get_by_role("group", name="How was our help?").get_by_role("button", name="4").click()
    widget.page.get_by_label("Anything to add?").fill("Quick")
    assert_accessible(widget.page)
    with widget.page.expect_response("**/satisfaction"):
        widget.page.keyboard.press("Enter")
    assert support.call("GET", ticket)["satisfaction"] == 4
    widget.open()  # the computer's next user
    expect(widget.texts).to_have_text([GREETING])


@pytest.mark.parametrize("ending", ["retry", "choose again", "without it"])
def test_a_message_waits_for_its_file(support, new_widget, ending):
    widget, name, held = new_widget(), f"lou {ending}", []
    page = widget.open(name).page
    page.route("**/v1/attachments?*", lambda route: held.append(route))
    page.locator("[type=file]").set_input_files(LOG)
    widget.say("What went wrong?")
    expect(page.get_by_role("progressbar", name="a.log")).to_be_visible()
    while not held:
        page.wait_for_timeout(50)
    held[0].abort() if ending == "retry" else widget.open(name)
    page.unroute_all(behavior="ignoreErrors")
    expect(widget.log).to_contain_text("It waits for the file above.")
    assert widget.stored(name) == []
    if ending == "choose again":
        with page.expect_file_chooser() as chooser:
            widget.button("Try again").click()
        chooser.value.set_files(LOG)
    else:
        widget.button("Try again" if ending == "retry" else "Go on without it").click()
    widget.settle()
    held = support.call("GET", f"/v1/customers/{name}/export")
    assert (widget.stored(name), len(held["attachments"])) == (["What went wrong?"], ending != "without it")


@pytest.mark.parametrize("typed", [False, True])
def test_a_confirmation_is_never_queued(api, new_widget, typed):
    widget, name = new_widget(), f"max-{typed}"
    widget.open(name).ask("Resend my invoice")
    before = len(api.requests)
    widget.page.context.set_offline(True)
    widget.say("Yes") if typed else widget.button("Confirm").click()
    expect(widget.page.get_by_text("Not sent.")).to_be_visible()
    widget.page.context.set_offline(False)
    widget.open(name).say("No wait, do not")
    expect(widget.log).to_contain_text("I haven't changed anything")
    assert (len(api.requests), widget.stored(name)) == (before, ["Resend my invoice", "No wait, do not"])


def test_a_double_click_deletes_one_memory(support, new_widget):
    for text in ("My dog is Rex", "My cat is Tom"):
        support.remember(text, "ned")
    widget = new_widget().open("ned")
    widget.button("What you remember about me").click()
    box = widget.button("Delete").first.bounding_box()
    for _ in range(2):
        widget.page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(widget.page.get_by_text("Deleted")).to_have_count(1)
    assert len(support.memories("ned")) == 1


def test_a_long_paste_is_offered_as_a_file(support, new_widget):
    widget, text = new_widget().open("ola"), "a line of a log\n" * 2500 + "the end"
    widget.say(text)
    widget.button("Attach it as a file").click()
    expect(widget.log).to_contain_text("Attached: message.txt")
    expect(widget.box).to_have_value("")
    [file] = support.call("GET", "/v1/customers/ola/export")["attachments"]
    assert file["text"].strip().endswith("the end") and widget.stored("ola") == []


def test_waiting_on_a_small_screen(start, shop, new_widget, tmp_path):
    hours = '[office_hours]\ntimezone = "Asia/Tokyo"\ndays = ["mon"]\nopens = "03:00"\ncloses = "03:01"'
    (tmp_path / "profile.toml").write_text(hours)
    mail = {"smtp_url": "smtp://127.0.0.1:1", "email_from": "a@shop.example"}
    front = start(allowed_origins=[shop.url], profile=tmp_path / "profile.toml", services=["api"], **mail)
    widget = new_widget(front, viewport={"width": 640, "height": 360}).open("pat")
    ticket, page = widget.ask_for_a_person("pat"), widget.page
    assert page.locator(".panel").inner_text().count("away until") == 1
    assert page.locator(".scroller").bounding_box()["height"] > 130
    for key in ["Tab"] * 15 + ["Shift+Tab"] * 15:
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.className") == "frontdesk"

    front.call("POST", f"{ticket}/claim")
    expect(page.get_by_text("A person has joined.")).to_be_visible()
    for address in ("bob@gmail", "bob@gmail.com"):
        assert front.tickets()[0]["email"] is None
        page.get_by_label("Your e-mail address").fill(address)
        page.keyboard.press("Enter")
    expect(page.get_by_text("We will also reply to bob@gmail.com")).to_be_visible()


def test_the_tag_or_the_token_picks_the_brand(start, shop, new_widget, tmp_path):
    brands = "".join(
        f'[brands.{name}]\ntitle = "{name}"\nreplies.greeting = "This is {name}."\n'
        for name in ("glow", "dim")
    )
    (tmp_path / "profile.toml").write_text(brands)
    widget = new_widget(start(allowed_origins=[shop.url], profile=tmp_path / "profile.toml"), **PHONE)
    widget.open(attributes='data-brand="glow"').ask("Hello")
    expect(widget.texts).to_have_text(["This is glow.", "Hello", "This is glow."])
    widget.identify(token("quinn", attributes={"brand": "dim"}))
    expect(widget.page.get_by_role("heading", name="dim")).to_be_visible()
    widget.ask("Hi")
    expect(widget.texts.last).to_have_text("This is dim.")


def test_a_reply_that_does_not_fit_is_shown_from_its_start(new_widget):
    widget = new_widget(viewport={"width": 640, "height": 240}).open("sid")
    widget.ask("How long do refunds take?")
    expect(widget.page.locator(".solved button").first).not_to_be_in_viewport(ratio=1)
    expect(widget.texts.last.locator("p").first).to_be_in_viewport(ratio=1)
