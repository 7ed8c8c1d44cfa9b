"""The `tools` strategy, against a model that makes every mistake."""

import pytest

from agent.evidence import ESCALATE, READ_PAGE, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY
from agent.plan.by_tools import MAX_ROUNDS
from tests.support.model import Say, call, ruling

QUESTION = "How long do refunds take?"
ANSWER = "Refunds take 5 to 7 business days."
SEARCH = call(SEARCH_KNOWLEDGE, query="refund time")


def fragment(index=0, id_=None, name=None, arguments=""):
    return {"index": index, "id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}


def test_the_model_searches_and_its_answer_is_cited(with_model, model):
    model.will(SEARCH, ANSWER)
    reply = with_model().ask(QUESTION)
    assert (reply.text, reply.outcome, reply.tool_calls) == (ANSWER, "answered", [SEARCH_KNOWLEDGE])
    assert [(cited["document"], cited["quote"]) for cited in reply.citations] == [("refunds.md", ANSWER)]
    offered = {
        tool["function"]["name"]: list(tool["function"]["parameters"]["properties"])
        for tool in model.requests[0]["tools"]
    }
    assert offered == {
        SEARCH_KNOWLEDGE: ["query"],
        READ_PAGE: ["document", "start"],
        SEARCH_MEMORY: ["query"],
        SAVE_MEMORY: ["memory", "forget"],
        ESCALATE: ["reason", "summary"],
    }


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param(
            [
                fragment(0, "a", SEARCH_KNOWLEDGE, '{"query": "refund"}'),
                fragment(0, "b", SEARCH_MEMORY, '{"query": "refund"}'),
            ],
            id="two ids, one index",
        ),
        pytest.param(
            [
                fragment(0, "a", SEARCH_KNOWLEDGE, '{"query": '),
                fragment(1, "b", SEARCH_MEMORY, '{"query": '),
                fragment(0, arguments='"refund"}'),
                fragment(1, arguments='"refund"}'),
            ],
            id="interleaved",
        ),
        pytest.param(
            [
                fragment(0, "a", SEARCH_KNOWLEDGE, '{"query": '),
                fragment(3, arguments='"refund"}'),
                fragment(0, "a", SEARCH_MEMORY, '{"query": "refund"}'),
            ],
            id="a wandering index and a reused id",
        ),
    ],
)
def test_parallel_calls_all_run_however_they_are_streamed(with_model, model, fragments):
    front = with_model()
    model.will(Say(fragments=fragments), ANSWER, "You're welcome!")
    reply = front.ask(QUESTION)
    assert (reply.text, reply.tool_calls) == (ANSWER, [SEARCH_KNOWLEDGE, SEARCH_MEMORY])
    assert front.ask("Thanks!", after=reply).text == "You're welcome!"
    assert (
        len(
            {
                message["tool_call_id"]
                for message in model.requests[-1]["messages"]
                if message["role"] == "tool"
            }
        )
        == 2
    )


@pytest.mark.parametrize(
    "mistake",
    [
        call("drop the tables", query="x"),
        Say(calls=[(SEARCH_KNOWLEDGE, '{"query": "ref')]),
        Say(calls=[(SEARCH_KNOWLEDGE, "[1]")]),
        call(SEARCH_KNOWLEDGE),
        call(SEARCH_KNOWLEDGE, query=7),
        call(SEARCH_KNOWLEDGE, query="\ud800\0"),
        Say('{"name":"search","arguments":{"query":"refund"}}'),
        Say('Let me check. <tool_call>{"name": "search_knowledge_base", "argum'),
        Say('search_knowledge_base(query="refund")'),
    ],
)
def test_a_bad_call_is_retried_and_never_shown(with_model, model, mistake):
    model.will(mistake, SEARCH, ANSWER)
    reply = with_model().ask(QUESTION)
    assert (reply.text, reply.tool_calls) == (ANSWER, [SEARCH_KNOWLEDGE])


@pytest.mark.parametrize("form", ["{}", "<tool_call>[{}]</tool_call>", "One moment.\n```json\n{}\n```"])
def test_a_call_written_as_text_is_run(with_model, model, form):
    model.will(
        form.format('{\n "name": "search_knowledge_base",\n "arguments": {"query": "refund. time"}\n}'),
        ANSWER,
    )
    reply = with_model().ask(QUESTION)
    assert (reply.text, reply.tool_calls) == (ANSWER, [SEARCH_KNOWLEDGE])


@pytest.mark.parametrize(
    "failure", [Say(""), Say(status=500), Say(delay=30), Say("Refunds ta", cut=True), SEARCH]
)
def test_a_model_that_never_answers_ends_in_a_quotation(with_model, model, failure):
    model.otherwise = lambda _: failure
    reply = with_model(model_timeout=2).ask(QUESTION)
    assert reply.outcome == "quoted"
    assert reply.text.startswith(f"From “Refunds”:\n\n> {ANSWER}")
    assert reply.citations[0]["document"] == "refunds.md"
    assert len(model.requests) <= MAX_ROUNDS + 1


def test_escalating_opens_one_ticket_and_silences_the_agent(with_model, model):
    front = with_model()
    model.will(Say(calls=[(ESCALATE, {"reason": "Upset", "summary": "Wants help with a lamp."})] * 2))
    reply = front.ask("This lamp business is getting me down")
    assert reply.outcome == "escalated"
    assert [(ticket["customer"], ticket["reason"]) for ticket in front.tickets()] == [("alice", "Upset")]
    later = front.ask("Hello?", after=reply)
    assert (later.outcome, later.text) == ("with_human", "")


def test_the_prompt_starts_alike_for_everyone_and_only_grows(with_model, model):
    front = with_model()
    front.remember("Wants e-mail, never calls.", kind="feedback")
    model.will(SEARCH, ANSWER, "You're welcome!", "Hello!")
    front.ask("Thanks", after=front.ask(QUESTION))
    front.ask("Hi", user="bob")
    first, second, third, bobs = (request["messages"] for request in model.requests)
    assert second[: len(first)] == first and third[: len(second)] == second
    assert bobs[0] == first[0] and model.requests[3]["tools"] == model.requests[0]["tools"]
    assert [message["role"] for message in first if "never calls" in message["content"]] == ["user"]
    assert "never calls" not in model.prompts()[3]


def test_politeness_is_no_reply_to_an_order(with_model, model):
    model.will(*["Sure, no problem!", ruling("unsupported")] * 2)
    reply = with_model().ask("Cancel my subscription")
    assert (reply.outcome, "Sure" in reply.text) == ("escalated", False)
