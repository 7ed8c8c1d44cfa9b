"""What a capable model is given, and what becomes of its draft: it goes out whole, or is replaced."""

from datetime import UTC, datetime

import pytest

from agent.evidence import ESCALATE, READ_PAGE, SEARCH_KNOWLEDGE, SEARCH_MEMORY
from agent.handoff.reasons import Reason
from agent.profile import Replies
from tests.support.model import Say, call, ruling, searching_then
from tests.support.running import eventually

QUESTION = "How long do refunds take?"
TRUE = "Refunds take 5 to 7 business days."
ALSO_TRUE = "The money goes back to the card you paid with."
FALSE = "Express refunds take 2 hours."
SEARCH = call(SEARCH_KNOWLEDGE, query="how long refunds take")


def results(request):
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def test_a_draft_goes_out_as_written_with_the_lines_that_it_cites(with_model, model):
    model.will(SEARCH, "No, not by Friday [L1]. It goes to your card. [L2]", ruling("supported", "supported"))
    reply = with_model().ask("Will I have my refund tomorrow?")
    assert (reply.text, reply.outcome) == ("No, not by Friday. It goes to your card.", "answered")
    assert [each["lines"] for each in reply.citations] == [f"{TRUE} {ALSO_TRUE}"]
    assert results(model.requests[1]) == [
        f"[Article: Refunds (document: refunds.md)]\nL1 {TRUE}\nL2 {ALSO_TRUE}"
    ]


def test_a_rewrite_is_shown_its_draft_and_the_fault(with_model, model):
    model.will(SEARCH, f"{TRUE} {FALSE}", ALSO_TRUE)
    assert with_model().ask(QUESTION).text == ALSO_TRUE
    draft, request = model.requests[2]["messages"][-2:]
    assert draft["content"] == f"{TRUE} {FALSE}" and f"“{FALSE}”: the figure 2 is not" in request["content"]


def test_todays_date_vouches_for_a_date_and_for_no_other_figure(with_model, model, monkeypatch):
    monkeypatch.setattr("agent.answer.write.now", lambda: datetime(2031, 3, 2, tzinfo=UTC))
    dated = "Today is 2 March 2031, so it will not come this week."
    model.will(SEARCH, f"{FALSE} Ask us 3 times. {dated}", dated, ruling("supported"))
    assert with_model().ask(QUESTION).text == dated
    faults = model.requests[2]["messages"][-1]["content"]
    assert "the figure 2 is not" in faults and "the figure 3 is not" in faults and dated not in faults


def test_after_one_rewrite_the_cited_lines_go_out_and_never_half_a_draft(with_model, model):
    model.will(
        SEARCH, *["It goes to your card [L2]. We add a voucher.", ruling("supported", "unsupported")] * 2
    )
    reply = with_model().ask("Where does a refund go?")
    assert (reply.text, reply.outcome) == (f"From “Refunds”:\n\n> {ALSO_TRUE}", "quoted")


def test_with_no_verdict_a_draft_is_not_sent(with_model, model):
    model.will(SEARCH, "Yes, you will have it soon.", Say(status=400))
    assert with_model(check_model="openai/judge").ask(QUESTION).outcome == "quoted"
    assert model.requests[2]["model"] == "judge"


@pytest.mark.parametrize(
    ("draft", "kind", "outcome", "awaits"),
    [
        ("Which order do you mean?", "asks_back", "answered", "clarification"),
        ("I couldn't find how long gift refunds take.", "does_not_know", "abstained", None),
    ],
)
def test_its_own_question_and_its_own_miss_go_out(with_model, model, draft, kind, outcome, awaits):
    model.will(SEARCH, draft, ruling("states_nothing", reply=kind))
    reply = with_model().ask(QUESTION)
    assert (reply.text, reply.outcome, reply.awaits, reply.citations) == (draft, outcome, awaits, [])


def test_it_may_answer_and_hand_over_in_one_reply(with_model, model):
    front, escalate = with_model(), (ESCALATE, {"reason": "task", "summary": "Wants a refund."})
    told = f"{TRUE} I have opened a ticket."
    model.will(SEARCH, Say(calls=[escalate]), told, ruling("supported", "tells_of_the_ticket"))
    reply = front.ask("Refund my order, and how long will it take?")
    assert (reply.text, reply.outcome, reply.citations[0]["lines"]) == (told, "escalated", TRUE)
    assert front.call("GET", "/v1/tickets")["tickets"][0]["reason"] == Reason.TASK
    model.will(SEARCH, Say(TRUE, calls=[escalate]))
    assert (
        front.ask("Refund my order, and how long will it take?", "bob").text
        == f"{TRUE}\n\n{Replies().handoff}"
    )
    assert {each["reason"] for each in front.tickets()} == {
        "The customer wants something that only staff can do."
    }


def test_it_gets_eight_places_a_word_when_nothing_is_near_and_a_whole_page(with_model, model):
    front = with_model()
    for number in range(9):
        front.put(f"{number}.md", f"# Refunds in zone {number}\n\nA refund there takes some days.")
    model.will(
        SEARCH, call(SEARCH_KNOWLEDGE, query="zebra habitats"), call(READ_PAGE, document="refunds.md"), TRUE
    )
    assert front.ask(QUESTION).text == TRUE
    first, second, page = results(model.requests[3])
    assert first.count("[Article: ") == 8 and second.startswith("Nothing near was found.")
    assert "(document: refunds.md)" in page


def test_a_memory_is_told_and_cannot_be_cached(with_model, model):
    front, draft = with_model(), "You asked for a refund of order R891."
    front.remember("I asked for a refund of order R891.")
    model.will(call(SEARCH_MEMORY, query="refund"), f"{draft} [L1]", ruling("supported"))
    assert front.ask("What happened with my refund from last week?").text == draft
    model.will(call(SEARCH_MEMORY, query="refund"), *["You asked about order R892 [L1]."] * 2)
    assert (
        "> I asked for a refund of order R891."
        in front.ask("What happened with my refund from last week?").text
    )


def test_ordinary_json_is_no_tool_call(with_model, model):
    front = with_model()
    example = 'To rename a lamp, post this:\n\n```json\n{"name": "Ada", "tags": ["L1"]}\n```'
    front.put("api.md", f"# Renaming a lamp\n\n{example}")
    model.will(call(SEARCH_KNOWLEDGE, query="rename a lamp"), example)
    assert front.ask("How do I rename a lamp?").text == example


def test_a_customer_who_leaves_stops_the_generation(with_model, model):
    model.otherwise = searching_then(Say(TRUE, delay=60))
    body = {"messages": [{"role": "user", "content": QUESTION}], "user": "alice", "stream": True}
    with with_model().http.stream("POST", "/v1/chat/completions", json=body) as response:
        lines = response.iter_lines()
        assert '"sources": ["Refunds"]' in next(line for line in lines if "sources" in line)
        eventually(lambda: len(model.requests) == 2)
    assert model.abandoned.wait(30)
