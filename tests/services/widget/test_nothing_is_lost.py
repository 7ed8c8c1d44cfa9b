from datetime import timedelta

import pytest
from playwright.sync_api import expect

from services.access.tokens import Identity, sign
from tests.support.browser import assert_accessible
from tests.support.running import SIGNING_KEY, bearer, token
from tests.support.widget import ANSWER, GREETING

pytestmark = pytest.mark.xdist_group("widget")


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
    widget.ask("How long do refunds take?")
    expect(widget.texts.last).to_have_text("How long do refunds take?")
    support.call("POST", f"{ticket}/hand-back")
    expect(widget.texts.last).to_contain_text(ANSWER)


def test_a_new_tab_resends_an_interrupted_message_but_not_one_for_the_team(support, new_widget):
    widget, sent = new_widget().open("jo"), []
    ticket = widget.ask_for_a_person("jo")
    widget.ask("Thank you")
    support.call("POST", f"{ticket}/resolve")
    widget.page.on("request", lambda request: "completions" in request.url and sent.append(request.post_data))
    with widget.page.expect_response("**/recent"):
        widget.open("jo")

    [conversation] = support.call("GET", "/v1/customers/jo/conversations/recent")["conversations"]
    desk, question = support.desk, "How long do refunds take?"
    turn = desk.transcripts.receive(
        desk.customers.find("jo"), question, conversation_id=conversation["id"], client_id="interrupted"
    )
    desk.transcripts.hold(turn, None)  # as when its tab is closed
    expect(widget.open("jo").texts.last).to_contain_text(ANSWER)
    assert {"interrupted" in body for body in sent} == {True}
    assert widget.stored("jo").count(question) == 1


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


def test_a_stored_message_whose_reply_failed_cannot_be_edited_into_a_second(new_widget):
    def begin_then_refuse(route):
        response = route.fetch(timeout=0)
        widget.page.route("**/completions", lambda route: route.fulfill(status=429, json={}), times=1)
        route.fulfill(response=response, body=response.text().partition("\n")[0] + "\n")

    widget = new_widget().open("kit")
    widget.page.route("**/completions", begin_then_refuse, times=1)
    widget.say("How long do refunds take?")
    expect(widget.log.locator(".failure button")).to_have_text(["Try again"])
    widget.button("Try again").click()
    widget.settle()
    expect(widget.texts).to_contain_text([GREETING, "How long do refunds take?", ANSWER])
    assert widget.stored("kit") == ["How long do refunds take?"]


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


def test_on_a_shared_computer_nobody_finds_the_chat_of_the_person_before(new_widget):
    def assert_no_biscuit(tab):
        assert "Biscuit" not in tab.page.locator(".panel").text_content() + tab.box.input_value()

    widget = new_widget().open()
    widget.ask("My dog is called Biscuit")
    widget.identify()  # some pages do this for every visitor
    other_tab = new_widget(beside=widget).open()
    for tab in (widget, other_tab):
        expect(tab.log).to_contain_text("Biscuit")
    widget.page.route("**/completions", lambda route: route.fulfill(status=429, json={}), times=1)
    widget.say("Biscuit ate my lamp")
    expect(widget.log).to_contain_text("Not sent.")

    widget.identify(token("fay"))
    for tab in (widget, other_tab):
        expect(tab.texts).to_have_text([GREETING])
    expect(widget.box).to_have_value("Biscuit ate my lamp")
    widget.ask("Hello, this is Biscuit's owner")
    widget.box.fill("Biscuit is")
    widget.open()  # many sites sign out by loading a page with no token
    widget.button("Your conversations").click()
    expect(widget.page.get_by_role("listitem")).to_have_text(["No conversations yet."])
    assert_no_biscuit(widget)

    expect(widget.open("fay").log).to_contain_text("Biscuit")
    widget.identify(token("gus"))
    widget.ask("Hi")
    widget.button("Your conversations").click()
    expect(widget.page.get_by_role("listitem")).to_contain_text([GREETING])
    assert_no_biscuit(widget)

    for tab in (widget, other_tab):
        tab.identify(token("fay"))
        expect(tab.log).to_contain_text("Biscuit")
        tab.box.fill("Biscuit is")
    widget.identify()
    for tab in (widget, other_tab):
        expect(tab.texts).to_have_text([GREETING])
        assert_no_biscuit(tab)
        assert "Biscuit" not in tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_confirmation_is_answered_once_and_only_for_the_question_on_screen(support, api, new_widget):
    wish, in_german = "Resend my invoice", 'data-language="de"'
    widget = new_widget().open("hal", in_german)
    widget.ask(wish)
    widget.button("Bestätigen").dblclick()
    widget.settle()
    expect(widget.texts.last).to_contain_text("It is on its way.")
    expect(widget.button("Bestätigen")).to_have_count(0)

    widget.page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")  # so no polls
    with widget.page.expect_response("**/recent"):
        widget.open("hal")
    widget.ask(wish)
    [conversation] = support.call("GET", "/v1/customers/hal/conversations/recent")["conversations"]
    assert support.ask(wish, "hal", conversation_id=conversation["id"]).awaits == "confirmation"
    for label in ("Confirm", "Cancel"):  # the first is for a question that has been overtaken
        widget.button(label).click()
        widget.settle()
    assert widget.stored("hal") == [wish, "Ja", wish, wish, "No"]
    assert len(api.requests) == 1
