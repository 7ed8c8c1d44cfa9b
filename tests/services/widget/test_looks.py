import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.widget import ANSWER, PHONE

pytestmark = pytest.mark.xdist_group("widget")

REPLY = """Try this:

1. Open *Settings*.

   It is at the top.
2. Choose **Reset, then `OK`**
   - not ~~Erase~~

| Plan | Fee |
|---|---|
| Pro | 9 |

See https://help.example/a_(b)."""
QUIET = "2026-03-01 10:00:{:02} INFO worker finished a routine health check of the lamp without errors\n"
ERROR = "2026-03-01 10:00:41 ERROR firmware checksum mismatch in slot B\n"


def test_a_reply_is_rendered_and_no_e_mail_is_promised_without_smtp(support, new_widget):
    widget = new_widget(**PHONE).open("abe")
    ticket = widget.ask_for_a_person("abe")
    assert "mail" not in widget.page.locator(".waiting").inner_text()
    expect(widget.page.get_by_label("Your e-mail address")).to_be_hidden()
    support.call("POST", f"{ticket}/replies", json={"text": REPLY})
    reply = widget.log.locator(".operator")
    expect(reply.locator("ol > li")).to_have_count(2)
    for selector, text in {
        "em": "Settings",
        "strong code": "OK",
        "ol ul s": "Erase",
        "td >> nth=0": "Pro",
    }.items():
        expect(reply.locator(selector)).to_have_text(text)
    expect(reply.get_by_role("link")).to_have_attribute("href", "https://help.example/a_(b)")
    assert_accessible(widget.page)


def test_a_site_that_refuses_our_trusted_types_policy_gets_plain_text(new_widget):
    widget = new_widget()
    widget.page.add_init_script("trustedTypes.createPolicy = () => { throw new TypeError('disallowed') }")
    widget.open("tom").ask("How long do refunds take?")
    expect(widget.texts.last.locator(".plain")).to_contain_text(ANSWER)


def test_a_screenshot_from_a_mac_is_taken_and_the_error_in_a_log_is_found(new_widget):
    widget, name = new_widget().open("bea"), "Screenshot 2026-03-01 at 4.05.09\u202fPM.png"
    lines = [ERROR if second == 41 else QUIET.format(second) for second in range(60)]
    files = {name: b"a picture", "lamp.log": "".join(lines).encode(), "setup.exe": b"MZ"}
    widget.page.locator("input[type=file]").set_input_files(
        [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
            for name, data in files.items()
        ]
    )
    expect(widget.log.locator(".user")).to_contain_text([name, "lamp.log"])
    expect(widget.notice).to_contain_text("one of these types")
    widget.ask("What went wrong?")
    expect(widget.texts.last).to_contain_text(ERROR.strip())


def test_inline_on_a_phone_there_is_room_to_read(new_widget):
    widget = new_widget(**PHONE).load("cai", 'data-inline="main" data-name="Lamp help" data-colour="#ffcc00"')
    expect(widget.page.get_by_role("heading", name="Lamp help")).to_be_visible()
    expect(widget.page.locator("header")).to_have_css("background-color", "rgb(255, 204, 0)")
    heights = [widget.page.locator(".scroller").bounding_box()["height"]]
    widget.button("How long do refunds take?").click()
    expect(widget.log.get_by_text(ANSWER).first).to_be_in_viewport()
    heights.append(widget.page.locator(".scroller").bounding_box()["height"])
    assert heights[0] == heights[1] > 350


def test_the_focus_is_never_lost(support, new_widget):
    widget = new_widget().open("dan")
    page = widget.page
    widget.button("How long do refunds take?").press("Enter")
    expect(widget.box).to_be_focused()
    helpful = page.get_by_role("button", name="Helpful", exact=True).first
    helpful.press("Enter")
    expect(helpful).to_have_attribute("aria-pressed", "true")
    expect(helpful).to_be_focused()
    widget.box.fill("Thanks")
    widget.button("Send").press("Enter")
    expect(widget.box).to_be_focused()
    widget.settle()

    for panel in ("What you remember about me", "Your conversations"):
        widget.button(panel).press("Enter")
        expect(page.locator(".page:visible")).to_be_focused()
        page.keyboard.press("Escape")
        expect(widget.box).to_be_focused()

    ticket = widget.ask_for_a_person("dan")
    expect(widget.box).to_be_focused()
    widget.button("Go back to the assistant").focus()
    support.call("POST", f"{ticket}/replies", json={"text": "Hello, Dan."})  # which takes that button away
    expect(widget.box).to_be_focused()
    page.keyboard.press("Escape")
    expect(widget.launcher).to_be_focused()

    page.evaluate("Object.assign(document.querySelector('h1'), { tabIndex: 0 }).focus(); Frontdesk.open()")
    expect(widget.box).to_be_focused()
    page.evaluate("Frontdesk.close()")
    expect(page.get_by_role("heading", name="A shop")).to_be_focused()


def test_labels_follow_the_language_and_right_to_left_reads_properly(support, new_widget):
    widget = new_widget().open("eve", 'data-language="de-AT"')
    expect(widget.texts).to_have_text(["Hallo! Wie kann ich helfen?"])
    for label in ("Abschicken", "Neuer Chat"):  # the profile's, and ours
        expect(widget.button(label)).to_be_visible()

    widget.open("eve", 'data-language="ar"')
    expect(widget.box).to_have_attribute("placeholder", "اكتب رسالة")
    expect(widget.page.get_by_role("dialog")).to_have_css("direction", "rtl")
    ticket = widget.ask_for_a_person("eve")
    support.call("POST", f"{ticket}/replies", json={"text": "- مرحبا!\n- كيف الحال؟"})

    widget.open("eve")
    widget.say("أين طلبي؟")
    expect(widget.page.get_by_role("dialog")).to_have_css("direction", "ltr")
    expect(widget.log.locator(".operator ul")).to_have_css("direction", "rtl")
    expect(widget.log.get_by_text("أين طلبي؟")).to_have_css("direction", "rtl")
