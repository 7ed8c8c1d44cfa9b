from datetime import timedelta

import pytest
from playwright.sync_api import expect

from services.access.tokens import Identity, sign
from tests.support.browser import assert_accessible
from tests.support.running import SIGNING_KEY, bearer, token
from tests.support.widget import ANSWER, GREETING


def test_a_new_chat_and_a_second_tab_keep_the_way_back_to_a_ticket(support, new_widget):
    first = new_widget().open("ada")
    second = new_widget(beside=first).open("ada")
    ticket = first.ask_for_a_person("ada")
    second.ask("How long do refunds take?")
    first.open("ada")
    expect(first.log).to_contain_text("I've passed this conversation")
    first.button("New chat").click()
    expect(first.page.locator(".elsewhere")).to_contain_text("Waiting for a person")
    first.page.keyboard.press("Escape")

    for text in ("Hello, Ada.", "How can I help?"):
        support.call("POST", f"{ticket}/replies", json={"text": text})
    first.button("Open the support chat, 2 unread").click()
    first.button("Your conversations, 2 unread").click()
    listed = first.page.get_by_role("listitem")
    expect(listed).to_contain_text(["I want to talk to a person", "How long do refunds take?"])
    assert_accessible(first.page)
    with first.page.expect_response("**/read"):
        listed.first.click()
    expect(first.log).to_contain_text("Hello, Ada.")

    mine = support.call("GET", "/v1/customers/ada/conversations/recent", headers=bearer(token("ada")))
    assert [(each["ticket"], each["unread"]) for each in mine["conversations"]] == [("claimed", 0), (None, 0)]
    first.page.keyboard.press("Escape")
    expect(first.launcher).to_have_accessible_name("Open the support chat")


def test_an_answer_that_comes_after_a_hand_back_is_shown(support, new_widget):
    widget = new_widget().open("ivy")
    ticket = widget.ask_for_a_person("ivy")
    with widget.page.expect_response("**/completions"):
        widget.say("How long do refunds take?")
    expect(widget.texts.last).to_have_text("How long do refunds take?")
    support.call("POST", f"{ticket}/hand-back")
    expect(widget.texts.last).to_contain_text(ANSWER)


def test_typed_text_survives_a_renewed_token_and_an_expired_one(new_widget):
    widget = new_widget().open("ben")
    widget.ask("Hi")
    widget.box.fill("How long do refunds take?")
    widget.page.evaluate("addEventListener('frontdesk:expired', () => (document.title = 'expired'))")
    widget.identify(sign(Identity("ben"), SIGNING_KEY, -timedelta(hours=1)))
    expect(widget.page).to_have_title("expired")
    expect(widget.notice).to_contain_text("sign in again")
    widget.box.press("Enter")
    expect(widget.log).to_contain_text("Not sent.")
    widget.box.fill("Half a thought")
    widget.identify(token("ben"))
    expect(widget.log).to_contain_text(ANSWER)
    expect(widget.box).to_have_value("Half a thought")
    expect(widget.notice).to_be_empty()
    assert widget.stored("ben") == ["Hi", "How long do refunds take?"]


def test_messages_that_could_not_be_sent_wait_to_be_tried_again_or_edited(new_widget):
    widget = new_widget().open("cleo")
    widget.page.route("**/completions", lambda route: route.fulfill(status=429, json={}))
    widget.say("How long do refunds take?")
    widget.say("Thnks")
    widget.box.fill("a lot")
    expect(widget.log.locator(".failure")).to_have_count(2)
    widget.page.unroute("**/completions")
    widget.open("cleo")
    widget.button("Edit").last.click()
    expect(widget.box).to_have_value("Thnks\na lot")
    widget.button("Try again").click()
    expect(widget.log).to_contain_text(ANSWER)
    assert widget.stored("cleo") == ["How long do refunds take?"]


def test_a_malformed_token_is_reported_and_the_widget_goes_on(new_widget):
    widget = new_widget().open(attributes='data-token="{{ token }}"')
    expect(widget.notice).to_contain_text("We could not sign you in")
    widget.ask("Hi")
    widget.identify(token("dev"))
    widget.ask("How long do refunds take?")
    widget.box.fill("Half a thought")
    for malformed in ("undefined", "a.b.c", "e30.e30.e30", {"token": 1}):
        widget.identify(malformed)
        expect(widget.notice).to_contain_text("We could not sign you in")
        expect(widget.texts).to_have_text([GREETING])
    widget.identify(token("dev"))
    expect(widget.log).to_contain_text(ANSWER)
    expect(widget.box).to_have_value("Half a thought")


def test_a_visitor_whose_token_has_run_out_gets_another(support, new_widget):
    widget = new_widget().load()
    stale = sign(Identity("visitor-old", anonymous=True), SIGNING_KEY, -timedelta(hours=1))
    widget.page.evaluate(
        "([key, token]) => localStorage.setItem(key, token)", [f"frontdesk:{support.url}/:visitor", stale]
    )
    widget.open().ask("How long do refunds take?")
    expect(widget.log).to_contain_text(ANSWER)


@pytest.mark.parametrize("by", ["call", "reload"])
def test_signing_out_leaves_nothing_on_a_shared_computer(new_widget, by):
    widget = new_widget().open()
    widget.ask("My dog is called Biscuit")
    widget.identify()  # some pages do this for every visitor
    other_tab = new_widget(beside=widget).open()
    for tab in (widget, other_tab):
        expect(tab.log).to_contain_text("Biscuit")
    widget.identify(token(f"eve-{by}"))
    expect(other_tab.texts).to_have_text([GREETING])
    widget.ask("How long do refunds take?")
    widget.box.fill("My address is")
    widget.identify() if by == "call" else widget.open()
    expect(widget.box).to_have_value("")
    widget.ask("Hi")
    expect(widget.texts).to_have_text([GREETING, "Hi", GREETING])


def test_a_second_customer_on_one_browser_sees_nothing_of_the_first(support, new_widget):
    widget = new_widget().open("fay")
    widget.ask("My dog is called Biscuit")
    widget.box.fill("Biscuit is")
    widget.identify(token("gus"))
    ticket = widget.ask_for_a_person("gus")
    support.call("POST", f"{ticket}/replies", json={"text": "Hello, Gus."})
    expect(widget.log).to_contain_text("Hello, Gus.")
    widget.button("Your conversations").click()
    expect(widget.page.get_by_role("listitem")).to_contain_text(["Hello, Gus."])
    assert "Biscuit" not in widget.page.locator(".panel").text_content() + widget.box.input_value()


def test_a_confirmation_is_answered_once_and_only_for_the_question_on_screen(support, new_widget):
    def ask_to_confirm(question, conversation=None):
        transcripts = support.desk.transcripts
        turn = transcripts.receive(
            support.desk.customers.find("hal"), "Cancel it", conversation_id=conversation
        )
        transcripts.reply(turn, question, outcome="answered", awaits="confirmation")

    widget = new_widget().open("hal")
    widget.ask("Hi")
    [conversation] = support.call("GET", "/v1/customers/hal/conversations/recent")["conversations"]
    ask_to_confirm("Cancel order 4471?", conversation["id"])
    widget.open("hal").button("Confirm").dblclick()
    expect(widget.log.locator(".user").last).to_contain_text("Yes")
    expect(widget.log.locator(".assistant[aria-busy=false]")).to_have_count(4)
    expect(widget.button("Confirm")).to_have_count(0)

    ask_to_confirm("Cancel order 4472?", conversation["id"])
    widget.page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")  # so no polls
    expect(widget.open("hal").button("Confirm")).to_be_visible()
    ask_to_confirm("Cancel order 4473?", conversation["id"])
    widget.button("Confirm").click()
    expect(widget.texts.last).to_have_text("Cancel order 4473?")
    widget.button("Cancel").click()
    expect(widget.log.locator(".assistant[aria-busy=false]")).to_have_count(7)
    assert widget.stored("hal") == ["Hi", "Cancel it", "Yes", "Cancel it", "Cancel it", "No"]
