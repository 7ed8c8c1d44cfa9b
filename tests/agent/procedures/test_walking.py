"""Procedures as customers meet them. Unless a test has one, there is no model."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select, update

from services import demo
from services.demo.orders import shop_day
from stores.tables import Conversation, ProcedureRun, now
from tests.support.browser import Console
from tests.support.model import Say, call, ruling
from tests.support.running import cut_off

RETURN, TAXI = "I want to return something", "I want to claim for a taxi"
BOOTS = {"customer_id": "alice", "order": "A-100", "reason": "They leak"}
TO_THE_QUESTION = (RETURN, "1", "They leak")
LOOP = """
[[mcp]]
url = "URL"
customer_argument = "customer_id"
tools.orders = { tell = ["number"] }
tools.start_return = { confirm = "Return {order}?" }

[[procedures]]
name = "send_back"
description = "Send a parcel back."
examples = ["Send my parcel back"]
steps = [
  { lookup = "orders", into = "orders" },
  { name = "way", ask = "How?", into = "way", options = ["Courier", "Post"] },
  { when = "way == 'Courier'", ask = "When?", into = "day", type = "future_date" },
  { ask = "All correct?", into = "is_right", type = "yes_no" },
  { when = "not is_right", go_to = "way" },
  { when = "orders[0].total", action = "start_return", with = { order = "orders[0].number", reason = "day or 'none'" } },
]
"""


def runs(front):
    with front.desk.database.staff() as session:
        return session.scalar(select(func.count(ProcedureRun.id)))


def test_a_return_from_the_list_to_the_label(front, shop):
    asked = front.ask(RETURN)
    assert (asked.awaits, asked.choices[1]["title"]) == ("choice", "A-200: Rain jacket")
    assert asked.text.startswith("Which order is it?\n\n1. A-100: Walking boots\n2. A-200")
    confirming = front.talk("A-100: Walking boots", "They leak", after=asked)
    assert confirming.text == "Shall I start a return for order A-100?\n\n- reason: They leak"
    assert (confirming.awaits, shop.returns) == ("confirmation", [])
    done = front.ask("Yes", after=confirming)
    assert done.text == "That's done. A label is on its way."
    front.ask("Yes", after=done)
    assert shop.returns == [BOOTS]
    [action] = front.call("GET", "/v1/actions")["actions"]
    assert (action["status"], action["id"]) == ("done", shop.headers[0]["Idempotency-Key"])


def test_code_decides_who_is_eligible(front, shop):
    refused = front.ask("I want to return my jacket")
    assert refused.text == "Got it: A-200: Rain jacket.\n\nRain jacket is past our 30 days."
    assert front.talk("It came yesterday", "yes", after=refused).awaits != "confirmation"
    plus = front.ask("I want to return my jacket", "bob", attributes={"plan": "plus"})
    assert plus.text.endswith("What is wrong with it?")
    assert front.talk(RETURN, "the tent").outcome == "escalated"
    assert front.tickets()[0]["reason"] == "A return of high value"
    assert "Which order is it? A-400: Tent" in front.tickets()[0]["summary"]
    assert front.ask("Please return order A-777").text.startswith("A-777 is not among those")
    assert shop.returns == []


def test_the_conditions_are_tested_again_at_the_yes(front, shop):
    confirming = front.talk(*TO_THE_QUESTION)
    shop.rows[0] = shop.row("A-100", "Walking boots", 31)
    assert front.ask("Yes", after=confirming).text == "Walking boots is past our 30 days."
    assert shop.returns == []


def test_a_missing_field_grants_nothing(front, shop):
    del shop.rows[0]["total"]
    assert front.talk(RETURN, "1").outcome == "escalated"
    assert "a field is missing" in front.tickets()[0]["summary"]


def test_another_question_a_change_and_giving_up(front, shop):
    aside = front.talk(*TO_THE_QUESTION, "How long do refunds take?")
    assert "5 to 7" in aside.text and aside.text.endswith("- reason: They leak") and aside.citations
    unknown = front.ask("Who won the World Cup?", after=aside)
    assert "Would you like" not in unknown.text and unknown.awaits == "confirmation"
    changed = front.ask("Yes, but I meant the socks", after=unknown)
    assert changed.text.endswith("order A-300?\n\n- reason: They leak")
    too_late = front.ask("sorry, it's A-200", after=changed)
    assert too_late.text.endswith("past our 30 days.")
    assert front.ask("Oh, I meant the boots", after=too_late).awaits == "confirmation"
    assert front.ask("No", after=too_late).text == "All right, I haven't changed anything."
    assert front.talk(RETURN, "1", "go back").text.startswith("Which order is it?")
    assert front.talk(RETURN, "1", "never mind").text == "All right, I've stopped there."
    assert front.talk(RETURN, "1", "I changed my mind").text.endswith("- reason: I changed my mind")
    assert shop.returns == []


def test_a_person_sees_the_steps_so_far(front):
    reply = front.talk(RETURN, "socks", "I want to talk to a person")
    assert reply.outcome == "escalated"
    assert "- Which order is it? A-300: Wool socks" in front.tickets()[0]["summary"]
    assert front.talk(RETURN, "purple", "green", "blue").outcome == "escalated"

    front.talk(*TO_THE_QUESTION, "yes")
    front.talk(RETURN, "forget it")
    page = Console.joined(front).http.get("/improve/procedures").text
    assert "Begun 4 times" in page
    first_question = page.partition('id="return_item-2"')[2].partition("</li>")[0]
    assert "1 left" in first_question and "1 went to a person" in first_question
    assert "1 finished" in page.partition('id="return_item-6"')[2].partition("</li>")[0]


def test_dates_and_amounts_are_shown_back(front):
    yesterday = now().date() - timedelta(1)
    given = front.ask("I want to claim for a taxi in York yesterday, it was £12.50")
    assert given.text.startswith(
        f"Got it: York; {yesterday:%A, %B} {yesterday.day}, {yesterday.year}; £12.50."
    )
    paid = front.ask("yep", after=given)
    assert "We will pay £12.50 for" in paid.text and paid.citations[0]["document"] == "refunds.md"

    doubt = front.talk(TAXI, "2", "03/04/2024")
    assert [each["title"] for each in doubt.choices] == ["Monday, March 4, 2024", "Wednesday, April 3, 2024"]
    assert front.ask("2", after=doubt).text == "Got it: Wednesday, April 3, 2024.\n\nHow much was it?"
    assert front.ask("€40", after=doubt).text.startswith("Sorry, I didn't get that.")
    again = front.talk(TAXI, "Leeds", str(date.today() + timedelta(9)))
    assert again.text.endswith("That is still to come.\n\nOn which day?")


def test_it_survives_a_restart_and_a_resent_message(start, profile, shop):
    first = start(profile=profile())
    asked = first.ask(RETURN)
    once = {"after": asked, "message_id": "m1"}
    cut_off(first, "1", **once)
    assert first.ask("1", **once).text == first.ask("1", **once).text
    first.ask("They leak", after=asked)
    cut_off(first, "Yes", after=asked, message_id="m2")
    first.stop()
    shop.rows[0] = shop.row("A-100", "Walking boots", 99)
    assert start(profile=profile()).ask("Yes", after=asked, message_id="m2").text.startswith("That's done.")
    assert shop.returns == [BOOTS]


def test_two_replicas_act_once(start, profile, shop, shared_stores):
    replicas = [start(profile=profile(), services=["api"], **shared_stores) for _ in range(2)]
    reply = None
    for place, text in enumerate(TO_THE_QUESTION):
        reply = replicas[place % 2].ask(text, after=reply)
    with ThreadPoolExecutor() as pool:
        told = set(pool.map(lambda each: each.ask("Yes", after=reply, message_id="m").text, replicas))
    assert (told, shop.returns) == ({"That's done. A label is on its way."}, [BOOTS])


def test_approval_comes_between(start, profile, shop):
    front = start(profile=profile(approval=True))
    assert (front.talk(*TO_THE_QUESTION, "Yes").outcome, shop.returns) == ("escalated", [])
    front.call("POST", f"/v1/actions/{front.call('GET', '/v1/actions')['actions'][0]['id']}/approve")
    assert shop.returns == [BOOTS]


def test_export_erasure_and_retention(front):
    front.talk(*TO_THE_QUESTION)
    front.talk(RETURN, user="bob")
    assert front.call("GET", "/v1/customers/alice/export")["procedure_runs"][0]["state"]["trail"]
    own = front.own_export("alice")
    assert own["procedure_runs"][0]["name"] == "return_item" and "SECRET" not in json.dumps(own)
    front.call("DELETE", "/v1/customers/alice")
    assert runs(front) == 1
    with front.desk.database.staff() as session:
        session.execute(update(Conversation).values(updated_at=now() - timedelta(10_000)))
    front.desk.archive.expire()
    assert runs(front) == 0


def test_a_visitor_must_sign_in(front, shop):
    visitor = front.http.post("/v1/visitors").json()["token"]
    assert front.ask_with(visitor, RETURN).text.endswith("Please sign in, so that I can do that for you.")
    assert shop.calls == []


def test_a_capable_model_starts_it_and_cannot_pass_it_by(with_model, model, profile, shop):
    front = with_model(profile=profile())
    model.will(call("start_return", order="A-200", reason="x"), call("return_item"))
    asked = front.ask("Those things you sold me have to go")
    offered = {tool["function"]["name"] for tool in model.requests[0]["tools"]}
    assert {"return_item", "look_up_order"} <= offered and not {"start_return", "wipe"} & offered
    assert asked.text.startswith("Which order is it?")

    model.will('{"answer": "A-100: Walking boots"}', *['{"reason": "none"}'] * 2)
    assert front.ask("my hiking footwear", after=asked).text.endswith("What is wrong with it?")
    model.script.clear()
    model.otherwise = lambda request: (
        ruling("supported")
        if "tools" not in request
        else Say("Refunds take 5 to 7 business days [L9].")
        if request["messages"][-1]["role"] == "tool"
        else call("search_knowledge_base", query="refund time")
    )
    aside = front.ask("How long do refunds take?", after=asked)
    assert "5 to 7" in aside.text and aside.text.endswith("What is wrong with it?")
    front.talk("They leak", "Yes", after=aside)
    assert shop.returns == [BOOTS]
    assert "SECRET" not in json.dumps(model.requests) and "wipe" not in json.dumps(model.requests)


@pytest.mark.parametrize("copied", ["They leak", "They are dangerous"])
def test_a_model_may_only_copy_what_was_said(with_model, model, profile, copied):
    front = with_model(profile=profile(), strategy="guided")
    model.otherwise = lambda request: Say(
        json.dumps({"reason": copied}) if "response_format" in request else "Yes"
    )
    reply = front.ask("I want to return my boots. They leak")
    assert (reply.awaits == "confirmation") == (copied == "They leak")


def test_a_word_that_an_option_has_too_chooses_nothing(start):
    front = start(demo=True, profile=Path(demo.__file__).with_name("profile.toml"))
    asked = front.talk(
        "I want to return my desk lamp, it shows ERR-4012", "It was cheaper in another store on Monday"
    )
    assert asked.text.startswith("How would you like your money back?")
    assert front.talk("card", "courier", after=asked).text.endswith("On which day shall the courier come?")
    assert front.ask("not tomorrow", after=asked).text.startswith("Sorry")
    paired = front.talk("My lamp will not pair", "1", "no", "yes")
    assert "code" not in front.ask("Thanks, the app works now", after=paired).text
    assert front.talk("My lamp will not pair", "1", "no", "It stays connected now").outcome != "escalated"


def test_answers_as_people_type_them(start):
    front = start(demo=True, profile=Path(demo.__file__).with_name("profile.toml"))
    asked = front.talk(
        "I want to return my night light", "stays on even in daylight", "I'd say the first option"
    )
    assert asked.text.startswith("Got it: Refund to my card.")
    asked = front.ask("sorry, I meant store credit", after=asked)
    assert asked.text.startswith("Got it: Store credit.\n\nHow will it come back")
    asked = front.talk(
        "dont have a printer so the courrier", "tmrw", "no sorry, make it in 3 days", after=asked
    )
    assert asked.text.startswith("Got it: ") and asked.awaits == "confirmation"  # and still in English
    day = shop_day() + timedelta(3)
    assert asked.text.endswith(f"- refund: Store credit\n- collection: {day:%A, %B} {day.day}, {day.year}")
    assert front.ask("yes that's the one", after=asked).text.startswith("That's done.")

    assert front.ask("My lamp will not pair, the app says ERR-4011").text.count("Does it pair now?") == 1
    tired = "Honestly I'm tired of answering questions, get me a real person."
    assert front.talk("My lamp will not pair", tired).outcome == "escalated"


def test_going_back_withdraws_an_answer_and_a_yes_is_never_dropped_in_silence(start, shop, tmp_path):
    (path := tmp_path / "loop.toml").write_text(LOOP.replace("URL", shop.url))
    front = start(profile=path)
    confirming = front.talk("Send my parcel back", "Courier", "Monday", "no", "Post", "yes")
    assert confirming.text.endswith("- reason: none")
    shop.rows[0]["total"] = 0
    assert (front.ask("Yes", after=confirming).outcome, shop.returns) == ("escalated", [])


def test_an_acknowledgement_confirms_only_a_question_that_stands_alone(front, shop):
    for between in ("How long do refunds take?", "hold on", "hmm, my partner may want them"):
        again = front.talk(*TO_THE_QUESTION, between, "ok thanks")
        assert again.text.startswith("Please answer yes or no.") and shop.returns == []
    assert front.ask("ok, go ahead", after=again).text.startswith("That's done.")
    assert front.talk(*TO_THE_QUESTION, "ok thanks").text.startswith("That's done.")


def test_a_no_may_give_its_reason(front, shop):
    declined = front.talk(*TO_THE_QUESTION, "no, hold off. I want to sleep on it")
    front.ask("yes", after=declined)
    assert (declined.awaits, shop.returns) == (None, [])
    assert front.talk(*TO_THE_QUESTION, "No problem at all").awaits == "confirmation"
