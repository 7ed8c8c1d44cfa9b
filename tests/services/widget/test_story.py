import gzip
import json
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from services import demo
from tests.support.browser import assert_accessible, say
from tests.support.model import Say, searching_then
from tests.support.running import DOUBTFUL
from tests.support.widget import ANSWER, GREETING, PHONE

pytestmark = pytest.mark.xdist_group("widget")

DEMO_PROFILE = Path(demo.__file__).with_name("profile.toml")
MARKUP = '<img src=x onerror="document.title=1"> ![x](http://127.0.0.1:9/pixel.png) [x](javascript:alert(1))'


def test_the_whole_story(support, new_widget):
    widget = new_widget().open("alice")
    page, log = widget.page, widget.log
    widget.say("How long do refunds take?")
    log.get_by_text("Source: Refunds").click()
    expect(log.locator("details blockquote")).to_contain_text(ANSWER)
    log.get_by_role("button", name="Helpful", exact=True).click()
    expect(log.get_by_role("button", pressed=True)).to_have_count(1)
    widget.ask("Please contact me by email in future, I don't answer calls")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.log", "mimeType": "text/plain", "buffer": b"ERR-1"}
    )
    expect(log).to_contain_text("Attached: a.log")
    ticket = widget.ask_for_a_person("alice")
    expect(log.get_by_text("I've passed this conversation")).to_have_count(1)

    page.keyboard.press("Escape")
    support.call("POST", f"{ticket}/replies", json={"text": f"I have traced your refund. {MARKUP}"})
    widget.button("Open the support chat, 1 unread").click()
    expect(log).to_contain_text("I have traced your refund. <img src=x")
    widget.ask(f"Thank you {MARKUP}")
    expect(log).to_contain_text(f"Thank you {MARKUP}")
    assert log.locator("img, a[href^=javascript]").count() == 0
    support.call("POST", f"{ticket}/resolve", json={"resolution": "A chancer, so no more goodwill."})
    expect(widget.notice).to_have_text("You are back with the assistant.")

    widget.open("alice")
    expect(log).to_contain_text("I have traced your refund.")
    with page.expect_response("**/close"):
        widget.button("New chat").click()
    support.settle()
    widget.ask("How will you contact me?")
    expect(log).to_contain_text("contact me by email")
    widget.button("What you remember about me").click()
    expect(page.get_by_role("listitem")).to_contain_text(["contact me by email"])
    assert "chancer" not in page.locator(".panel").text_content()  # the note is for colleagues
    assert_accessible(page)
    widget.button("Delete: Please contact me").click()
    expect(page.get_by_text("Deleted")).to_be_visible()
    widget.button("Erase everything").click()
    expect(widget.notice).to_have_text("Everything has been erased.")
    expect(widget.texts).to_have_text([GREETING])
    assert support.memories() == []
    assert support.http.get(ticket).status_code == 404


def test_a_choice_opens_in_one_tap(new_widget):
    widget = new_widget(**PHONE).open("chooser")
    widget.ask(DOUBTFUL)
    expect(widget.texts.last).to_have_text("I'm not sure that I found it. Is it one of these?")
    assert_accessible(widget.page)
    widget.button(f"Refunds {ANSWER}").click()
    expect(widget.texts.last).to_contain_text("The money goes back to the card")
    widget.ask(DOUBTFUL)
    widget.button("None of these").click()
    expect(widget.texts.last).to_contain_text("pass this to a person?")


def test_a_visitor_on_a_phone_survives_a_dropped_connection_and_a_reload(with_model, model, shop, new_widget):
    mail = {"smtp_url": f"smtp://127.0.0.1:{shop.port}", "email_from": "help@shop.example"}  # nothing is sent
    front, release = with_model(allowed_origins=[shop.url], **mail), threading.Event()
    welcome, answering = (
        "You're welcome! Is there anything else I can help with?",
        searching_then(Say(ANSWER, until=release)),
    )
    model.will(GREETING)
    model.otherwise = lambda request: (
        Say(welcome) if request["messages"][-1]["content"] == "Thanks" else answering(request)
    )
    widget = new_widget(front, color_scheme="dark", **PHONE).open()
    page = widget.page
    # The first reply is lost on its way.
    page.route("**/completions", lambda route: (route.fetch(timeout=0), route.abort()), times=1)
    widget.ask("Hi")
    widget.say("How long do refunds take?")
    expect(page.get_by_text("Reading: Refunds")).to_be_visible()
    widget.say("Thanks")  # queued behind it
    widget.box.fill("And one more")
    widget.open()
    expect(widget.texts.last).to_have_text("Thanks")
    release.set()
    widget.settle()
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
    front = start(demo=True, profile=DEMO_PROFILE, services=["api", "worker"])  # its articles need no reading
    page = new_context(**PHONE).new_page()
    page.goto(front.url)
    page.wait_for_selector("#customers :checked")
    say(page, "I live in Leeds")
    expect(page.locator(".story").get_by_text("Stored: “I live in Leeds”")).to_be_visible()
    say(page, "I moved to York")
    expect(page.locator(".story").get_by_text("Superseded: “I live in Leeds”")).to_be_visible()
    assert page.locator(".scroller").bounding_box()["height"] > 300
    assert_accessible(page)


def test_the_widget_is_small_and_only_allowed_origins_may_use_it(support, shop):
    assert len(gzip.compress(support.http.get("/widget.js").content)) < 30_000
    for origin, allowed in {shop.url: shop.url, "https://other.example": None}.items():
        headers = support.http.get("/v1/widget", headers={"Origin": origin}).headers
        assert headers.get("Access-Control-Allow-Origin") == allowed


def test_a_stream_has_html_only_when_asked(support):
    def progress(**metadata):
        messages = [{"role": "user", "content": "How long do refunds take?"}]
        body = {"messages": messages, "user": "sam", "stream": True, "metadata": metadata}
        lines = re.findall(r"data: (\{.*)", support.http.post("/v1/chat/completions", json=body).text)
        return [json.loads(line).get("progress", {}) for line in lines]

    assert not any("html" in each for each in progress())
    assert "<blockquote>" in [each["html"] for each in progress(with_html=True) if "html" in each][-1]
