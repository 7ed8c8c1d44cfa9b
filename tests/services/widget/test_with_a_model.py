"""The paths that need a capable model, which is scripted, from the customer's browser and the operator's."""

import json

import pytest
from playwright.sync_api import expect

from agent.evidence import SEARCH_KNOWLEDGE
from tests.support.browser import Console
from tests.support.console import press
from tests.support.model import Say, call, ruling
from tests.support.widget import ANSWER

QUESTION, WRITTEN = "How long do refunds take?", "Expect it within 5 to 7 business days."
SEARCH = call(SEARCH_KNOWLEDGE, query="how long refunds take")
WRITING = (SEARCH, f"{WRITTEN} [L1]", ruling("supported"))


@pytest.fixture
def front(with_model, shop, api, tmp_path):
    return with_model(allowed_origins=[shop.url], profile=api.write_profile(tmp_path))


@pytest.fixture
def console(front, new_context):
    context = new_context(base_url=front.url)
    cookie = Console.joined(front).http.cookies["frontdesk"]
    context.add_cookies([{"name": "frontdesk", "value": cookie, "domain": "127.0.0.1", "path": "/console"}])
    return context.new_page()


def test_a_reply_that_breaks_off_is_never_shown_in_part(front, model, new_widget):
    model.will(SEARCH, Say("Refunds take 5 to 7 business days [L1]. However, if you", cut=True))
    widget = new_widget(front).open("alice")
    widget.ask(QUESTION)
    expect(widget.texts.last).to_contain_text(ANSWER)
    assert "However" not in widget.log.inner_text() and widget.texts.count() == 3


def test_an_action_collects_its_values_and_is_confirmed(front, model, api, new_widget):
    model.will(
        call("change_address"),
        call("change_address", order="7001"),
        call("change_address", address="12 High Street"),
    )
    widget, before = new_widget(front).open("alice"), len(api.requests)
    for text, reply in (
        ("Change my delivery address", "The order's number"),
        ("It is order 7001", "The new address"),
        ("12 High Street", "Shall I send order 7001 to 12 High Street?"),
    ):
        widget.ask(text)
        expect(widget.texts.last).to_contain_text(reply)
    assert len(api.requests) == before
    widget.button("Confirm").click()
    expect(widget.texts.last).to_contain_text("That's done.")
    [sent] = api.requests[before:]
    assert (sent.path, json.loads(sent.body)["address"]) == (
        "/orders/7001/address?for=alice",
        "12 High Street",
    )


def test_resume_has_the_model_answer_who_waited(front, model, console, new_widget):
    console.goto("/console/inbox")
    press(console, "Pause the assistant")
    expect(console.get_by_text("Every message comes to the inbox.")).to_be_visible()
    widget = new_widget(front).open("alice")
    widget.ask(QUESTION)
    expect(widget.page.locator(".waiting")).to_be_visible()
    model.will(*WRITING)
    press(console, "Resume the assistant")
    expect(widget.texts.last).to_have_text(WRITTEN)
    expect(widget.page.locator(".waiting")).to_be_hidden()


def test_a_suggested_draft_reaches_the_customer_only_when_it_is_sent(front, model, console, new_widget):
    widget = new_widget(front).open("alice")
    widget.ask_for_a_person("alice")
    widget.ask(QUESTION)
    console.goto(f"/console/inbox/{front.tickets()[0]['conversation_id']}")
    model.will(*WRITING)
    press(console, "Suggest a reply")
    expect(console.get_by_role("textbox", name="Reply")).to_have_value(WRITTEN)
    assert WRITTEN not in widget.log.inner_text()
    press(console, "Reply")
    expect(widget.texts.last).to_have_text(WRITTEN)
    expect(widget.log).to_contain_text("Source: Refunds")


def test_a_changed_tone_is_in_the_next_prompt_and_no_cached_answer_is(front, model, console, new_widget):
    model.will(*WRITING)
    front.ask(QUESTION, "bob")
    console.goto("/console/agent")
    console.get_by_role("textbox", name="Tone").fill("formal")
    console.get_by_role("button", name="Save").first.click()
    expect(console.get_by_text("Saved. It holds")).to_be_visible()
    model.will(SEARCH, "Kindly allow 5 to 7 business days. [L1]", ruling("supported"))
    widget = new_widget(front).open("alice")
    widget.ask(QUESTION)
    expect(widget.texts.last).to_have_text("Kindly allow 5 to 7 business days.")
    assert "Be formal." in model.prompts()[3] and "Be formal." not in model.prompts()[0]
