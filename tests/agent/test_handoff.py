import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from agent.profile import Profile
from services.api import streaming
from tests.support.model import Say, searching_then
from tests.support.running import REFUNDS, bearer, cut_off, eventually, token

QUESTION, PERSON = "How long do refunds take?", "I want to talk to a person"


def act(front, action, **body):
    return front.http.post(f"/v1/tickets/{front.tickets()[0]['id']}/{action}", json=body)


def test_a_ticket_carries_the_case_though_the_model_is_down(with_model):
    front = with_model()
    front.remember("I'm on the Pro plan")
    reply = front.ask(PERSON, after=front.ask(QUESTION))
    assert front.ask(PERSON, after=reply).outcome == "with_human"
    [ticket] = front.tickets()
    case = front.call("GET", f"/v1/tickets/{ticket['id']}")
    assert case["summary"].startswith(f"Issue: {QUESTION}")
    assert case["tried"] == ["Refunds: Refunds take 5 to 7 business days."]
    assert ([memory["text"] for memory in case["memories"]], len(case["transcript"])) == (
        ["I'm on the Pro plan"],
        5,
    )


def test_the_resolution_is_remembered_and_a_past_handoff_changes_nothing(front):
    first = front.ask(PERSON, after=front.ask("My lamp keeps flickering."))
    assert act(front, "claim", operator="one").is_success
    assert act(front, "claim", operator="other").status_code == 409
    act(front, "replies", text="Your temporary password is Tr0ub4dor-3.")
    act(front, "resolve", resolution="A new adapter is on its way.")
    assert act(front, "replies", text="Too late").status_code == 409
    assert "A new adapter is on its way." in front.memories()[0]
    assert "Tr0ub4dor" not in str(front.memories())
    assert front.ask(QUESTION, after=first).outcome == "quoted"
    assert front.ask(PERSON, after=first).outcome == "escalated"
    assert [ticket["status"] for ticket in front.tickets()] == ["open", "resolved"]
    assert "flickering" not in front.tickets()[0]["summary"]


def test_a_reply_in_the_making_is_dropped_when_a_person_takes_over(with_model, model):
    front, release = with_model(), threading.Event()
    model.will("Hello!")
    model.otherwise = searching_then(Say("Refunds take 5 to 7 business days.", until=release))
    opening = front.ask("Hi")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(front.ask, QUESTION, after=opening)
        eventually(lambda: len(model.requests) == 3)
        front.desk.tickets.take_over(opening.conversation_id, "root")
        release.set()
    assert (asking.result().outcome, asking.result().text) == ("with_human", "")
    assert front.ask("Hello?", after=opening).outcome == "with_human"
    assert [role for role, _ in front.transcript(opening)] == ["user", "assistant", "user", "user"]
    act(front, "hand-back")
    assert front.ask(QUESTION, after=opening).outcome == "answered"


def test_a_customer_is_told_of_a_handoff_whose_reply_was_cut_off(start):
    front = start(escalate_at_once=True)
    cut_off(front, QUESTION, message_id="a")
    front.put("refunds.md", REFUNDS)  # so a second try would have found an answer
    resent = front.ask(QUESTION, message_id="a")
    assert (resent.outcome, len(front.tickets())) == ("escalated", 1)
    assert front.transcript(resent) == [("user", QUESTION), ("assistant", resent.text)]

    cut_off(front, PERSON, message_id="b")
    act(front, "claim")
    assert front.ask(PERSON, message_id="b").outcome == "with_human"


def test_the_model_cannot_announce_a_handoff_that_did_not_happen(with_model, model):
    front = with_model()
    model.will("I've transferred you to a colleague. A person will be with you shortly.")
    assert "transferred" not in front.ask(QUESTION).text
    assert front.tickets() == []


def test_a_customer_can_go_back_until_the_ticket_is_claimed(front):
    reply = front.ask(PERSON)

    def withdraw(name):
        return front.http.delete(
            f"/v1/conversations/{reply.conversation_id}/ticket", headers=bearer(token(name))
        ).status_code

    assert (withdraw("bob"), withdraw("alice"), front.ask("Hi", after=reply).outcome) == (
        404,
        200,
        "answered",
    )
    front.ask(PERSON, after=reply)
    act(front, "claim")
    assert withdraw("alice") == 409


def test_the_pause_switch_sends_everything_to_people(front):
    front.ask(QUESTION)
    front.call("PUT", "/v1/pause", json={"paused": True})
    assert [front.ask(text).outcome for text in ("Hi", QUESTION)] == ["escalated"] * 2
    front.call("PUT", "/v1/pause", json={"paused": False})
    assert front.ask("Hi").outcome == "answered"


@pytest.mark.parametrize(
    ("hours", "moment", "when"),
    [
        ({}, "2026-03-27T09:30", None),
        ({}, "2026-03-27T16:30", "Monday 30 March, 09:00 CEST"),
        ({"holidays": ["2026-03-30"]}, "2026-03-28T12:00", "Tuesday 31 March, 09:00 CEST"),
        ({"opens": "22:00", "closes": "06:00"}, "2026-03-28T02:00", None),
    ],
)
def test_outside_office_hours_the_customer_is_told_when(hours, moment, when):
    profile = Profile(office_hours={"timezone": "Europe/Berlin", **hours})
    notice = profile.away_notice(datetime.fromisoformat(moment).replace(tzinfo=UTC))
    assert notice == (f"Our team is away until {when}." if when else "")


def test_heartbeats_carry_a_stream_through_a_silent_model(with_model, model, monkeypatch):
    monkeypatch.setattr(streaming, "HEARTBEAT_SECONDS", 0.05)
    front, release, lines = with_model(), threading.Event(), []
    model.otherwise = searching_then(Say("Refunds take 5 to 7 business days.", until=release))
    body = {"messages": [{"role": "user", "content": QUESTION}], "user": "alice", "stream": True}
    with front.http.stream("POST", "/v1/chat/completions", json=body) as response:
        for line in response.iter_lines():
            lines.append(line)
            if lines.count(": still working") == 7:
                release.set()
    assert sum('"content": "Refunds take' in line for line in lines) == 1


def test_a_message_that_people_dealt_with_is_not_answered_when_it_is_resent(front):
    first = front.ask(PERSON, after=front.ask("My lamp keeps flickering."))
    assert front.ask("Get me your manager", after=first, message_id="1").outcome == "with_human"
    act(front, "hand-back")
    assert front.ask("Get me your manager", after=first, message_id="1").outcome == "with_human"
    front.ask(PERSON, after=first)
    assert "flickering" not in front.tickets()[0]["summary"] and len(front.tickets()) == 2
