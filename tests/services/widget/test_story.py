import gzip
import threading
from pathlib import Path

from playwright.sync_api import expect

from services import demo
from services.demo.shop import orders_of
from tests.support.browser import assert_accessible, say
from tests.support.model import Say, call
from tests.support.running import REFUNDS
from tests.support.widget import ANSWER, GREETING, PHONE

DEMO_PROFILE = Path(demo.__file__).with_name("profile.toml")
MARKUP = '<img src=x onerror="document.title=1"> ![x](http://127.0.0.1:9/pixel.png) [x](javascript:alert(1))'


def test_the_whole_story_across_two_replicas(start, shared_stores, shop, new_widget):
    front, other = (start(allowed_origins=[shop.url], **shared_stores) for _ in range(2))
    front.put("refunds.md", REFUNDS)
    widget = new_widget(front).open("alice")
    page, log = widget.page, widget.log
    widget.say("How long do refunds take?")
    log.get_by_text("Source: Refunds").click()
    expect(log.locator("details blockquote")).to_contain_text(ANSWER)
    log.get_by_role("button", name="Helpful", exact=True).click()
    expect(log.get_by_role("button", pressed=True)).to_have_count(1)
    widget.say("Please contact me by email in future, I don't answer calls")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.log", "mimeType": "text/plain", "buffer": b"ERR-1"}
    )
    expect(log).to_contain_text("Attached: a.log")
    ticket = widget.ask_for_a_person("alice")
    expect(log.get_by_text("I've passed this conversation")).to_have_count(1)
    assert_accessible(page)

    page.keyboard.press("Escape")
    other.call("POST", f"{ticket}/replies", json={"text": f"I have traced your refund. {MARKUP}"})
    widget.button("Open the support chat, 1 unread").click()
    expect(log).to_contain_text("I have traced your refund. <img src=x")
    with page.expect_response("**/completions"):
        widget.say(f"Thank you {MARKUP}")
    expect(log).to_contain_text(f"Thank you {MARKUP}")
    assert log.locator("img, a[href^=javascript]").count() == 0
    other.call("POST", f"{ticket}/resolve", json={"resolution": "A chancer, so no more goodwill."})
    expect(widget.notice).to_have_text("You are back with the assistant.")

    widget.open("alice")
    expect(log).to_contain_text("I have traced your refund.")
    widget.button("New chat").click()
    widget.say("How will you contact me?")
    expect(log).to_contain_text("contact me by email")
    widget.button("What you remember about me").click()
    expect(page.get_by_role("listitem")).to_contain_text(["contact me by email"])
    assert "chancer" not in page.locator(".panel").text_content()  # the note is for colleagues
    assert_accessible(page)
    widget.button("Delete: Please contact me").click()
    expect(page.get_by_text("Nothing yet.")).to_be_visible()
    widget.button("Erase everything").click()
    expect(widget.notice).to_have_text("Everything has been erased.")
    expect(widget.texts).to_have_text([GREETING])
    assert (front.memories(), front.tickets()) == ([], [])


def test_a_visitor_on_a_phone_survives_a_dropped_connection_and_a_reload(with_model, model, shop, new_widget):
    mail = {"smtp_url": f"smtp://127.0.0.1:{shop.port}", "email_from": "help@shop.example"}  # nothing is sent
    front, release = with_model(allowed_origins=[shop.url], strategy="guided", **mail), threading.Event()
    model.otherwise = lambda request: Say(ANSWER, until=release)
    widget = new_widget(front, color_scheme="dark", **PHONE).open()
    page = widget.page
    page.route("**/completions", lambda route: (route.fetch(), route.abort()), times=1)  # the reply is lost
    widget.ask("Hi")
    widget.say("How long do refunds take?")
    expect(page.get_by_text("Reading: Refunds")).to_be_visible()
    widget.say("Thanks")  # queued behind it
    widget.box.fill("And one more")
    widget.open()
    expect(widget.texts.last).to_have_text("Thanks")
    release.set()
    expect(widget.log.locator(".thumbs")).to_have_count(3)
    welcome = "You're welcome! Is there anything else I can help with?"
    expected = [GREETING, "Hi", GREETING, "How long do refunds take?", ANSWER, "Thanks", welcome]
    expect(widget.texts).to_have_text(expected)
    expect(widget.box).to_have_value("And one more")

    widget.button("Talk to a person").click()
    address = page.get_by_label("Your e-mail address")
    address.fill("me@shop.exmaple")
    address.press("Enter")
    widget.button("Change the address").click()
    expect(address).to_be_focused()
    expect(address).to_have_value("me@shop.exmaple")
    address.fill("me@shop.example")
    address.press("Enter")
    expect(page.get_by_text("We will also reply to me@shop.example.")).to_be_visible()
    assert [ticket["email"] for ticket in front.tickets()] == ["me@shop.example"]
    assert_accessible(page)
    widget.button("Go back to the assistant").click()
    expect(widget.notice).to_have_text("You are back with the assistant.")
    expect(widget.box).to_be_focused()


def test_the_demo_shows_a_fact_being_superseded(start, new_context):
    front = start(demo=True, profile=DEMO_PROFILE)
    page = new_context(**PHONE).new_page()
    page.goto(front.url)
    page.wait_for_selector("#customers :checked")
    say(page, "I live in Leeds")
    expect(page.get_by_text("Stored: “I live in Leeds”")).to_be_visible()
    say(page, "I moved to York")
    expect(page.get_by_text("Superseded: “I live in Leeds”")).to_be_visible()
    assert page.locator(".scroller").bounding_box()["height"] > 300
    assert_accessible(page)


def test_the_confirm_button_has_an_order_cancelled(with_model, model, shop, new_widget):
    front = with_model(demo=True, profile=DEMO_PROFILE, strategy="tools", allowed_origins=[shop.url])
    widget, order = new_widget(front).open("zoe", 'data-language="de"'), orders_of("zoe")[0].number
    model.will(call("cancel_order", order=order))
    widget.say(f"Please cancel order {order}")
    widget.button("Bestätigen").dblclick()
    expect(widget.log).to_contain_text(f"Order {order} is cancelled.")
    assert widget.stored("zoe") == [f"Please cancel order {order}", "Ja"]


def test_the_widget_is_small_and_only_allowed_origins_may_use_it(support, shop):
    assert len(gzip.compress(support.http.get("/widget.js").content)) < 30_000
    for origin, allowed in {shop.url: shop.url, "https://other.example": None}.items():
        headers = support.http.get("/v1/widget", headers={"Origin": origin}).headers
        assert headers.get("Access-Control-Allow-Origin") == allowed
