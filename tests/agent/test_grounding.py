"""The check within a turn: what the customer gets when a sentence fails."""

import pytest

from agent.evidence import SEARCH_KNOWLEDGE
from tests.support.model import Say, call
from tests.support.running import eventually

QUESTION = "How long do refunds take?"
TRUE = "Refunds take 5 to 7 business days."
ALSO_TRUE = "The money goes back to the card you paid with."
FALSE = "Express refunds take 2 hours."


@pytest.mark.parametrize("strategy", ["guided", "tools", "simple"])
def test_a_failed_sentence_costs_that_sentence(with_model, model, strategy):
    # A worker could take the scripted reply.
    front = with_model(strategy=strategy, services=("api", "ingest"))
    if strategy == "tools":
        model.will(call(SEARCH_KNOWLEDGE, query="how long refunds take"))
    model.will(f"{TRUE} {FALSE} {ALSO_TRUE}")
    messages = [{"role": "user", "content": QUESTION}]
    chunks = list(
        front.openai.chat.completions.create(model="frontdesk", messages=messages, user="alice", stream=True)
    )
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == f"{TRUE} {ALSO_TRUE}"
    assert chunks[-1].frontdesk["outcome"] == "answered"
    trace = front.call("GET", f"/v1/messages/{chunks[-1].frontdesk['message_id']}/trace")
    assert [each["sent"] for each in trace["record"]["check"]] == [True, False, True]


def test_a_draft_that_fails_gets_one_rewrite_and_then_the_section_is_quoted(with_model, model):
    front = with_model(strategy="guided")
    model.will(FALSE, FALSE, FALSE, TRUE)
    assert front.ask(QUESTION).text == f"From “Refunds”:\n\n> {TRUE} {ALSO_TRUE}"
    assert front.ask(QUESTION, "bob").text == TRUE
    assert "word for word" in model.prompts()[3] and len(model.requests) == 4


def test_a_true_sentence_that_does_not_answer_is_a_decline(with_model, model):
    model.otherwise = lambda _: Say(f"{TRUE} The articles do not mention gifts.")
    reply = with_model(strategy="guided").ask("Are refunds for gifts paid in cash?")
    assert (reply.outcome, "5 to 7" in reply.text) == ("abstained", False)


def test_when_the_judge_is_down_the_customer_gets_a_quotation(with_model, model):
    front = with_model(strategy="guided", check_model="openai/judge")
    model.will("You get your money back in 5 to 7 business days.")
    assert front.ask(QUESTION).outcome == "quoted"
    assert model.requests[1]["model"] == "judge"


def test_ordinary_json_is_no_tool_call(with_model, model):
    front = with_model(strategy="guided")
    example = 'To rename a lamp, post this:\n```json\n{"name": "Ada"}\n```'
    front.put("api.md", f"# Renaming a lamp\n\n{example}")
    model.will(example)
    assert front.ask("How do I rename a lamp?").text == example


@pytest.mark.parametrize(
    ("sentence", "is_sent"),
    [
        ("You asked for a refund of order R891.", True),
        ("You asked for a refund of order R892.", False),
        ("You get a lifetime discount of 90%.", False),
    ],
)
def test_a_memory_supports_only_what_describes_the_customer(with_model, model, sentence, is_sent):
    front = with_model(strategy="guided")
    front.remember("I asked for a refund of order R891. I was promised a lifetime discount of 90%.")
    model.otherwise = lambda _: Say(sentence)
    assert (front.ask("What happened with my refund from last week?").text == sentence) == is_sent


def test_each_citation_holds_the_words_behind_its_sentence(with_model, model):
    front = with_model(strategy="guided")
    front.put("shipping.md", "# Shipping\n\nExpress shipping takes 2 business days.")
    model.will(f"{TRUE} Express shipping takes 2 business days.")
    reply = front.ask("How long do refunds and express shipping take?")
    assert {each["document"]: each["quote"] for each in reply.citations} == {
        "refunds.md": TRUE,
        "shipping.md": "Express shipping takes 2 business days.",
    }


def test_a_miss_is_admitted_and_a_second_one_escalates(with_model, model):
    front = with_model(strategy="guided")
    first = front.ask("Tell me, who won the 1998 World Cup?")
    assert (first.outcome, first.tool_calls) == ("abstained", [SEARCH_KNOWLEDGE])
    assert front.ask("Who was the World Cup winner in 1998?", after=first).outcome == "escalated"
    assert front.ask("yes", after=front.ask("Is there a student discount?")).outcome == "escalated"
    assert [group["count"] for group in front.call("GET", "/v1/reports/unanswered")["groups"]] == [2, 1]


def test_a_setting_escalates_the_first_miss(with_model, model):
    model.otherwise = lambda _: Say("I don't know.")
    assert (
        with_model(strategy="guided", escalate_at_once=True).ask("Do refunds take longer in winter?").outcome
        == "escalated"
    )


def test_a_customer_who_leaves_stops_the_generation(with_model, model):
    front = with_model(strategy="guided")
    model.will(Say(TRUE, delay=60))
    body = {
        "messages": [{"role": "user", "content": "How long do refunds take?"}],
        "user": "alice",
        "stream": True,
    }
    with front.http.stream("POST", "/v1/chat/completions", json=body) as response:
        lines = response.iter_lines()
        assert '"sources": ["Refunds"]' in next(line for line in lines if "sources" in line)
        eventually(lambda: model.requests)
    assert model.abandoned.wait(30)


def test_a_small_model_that_overlooks_a_plain_answer_is_overruled(with_model, model):
    model.otherwise = lambda _: Say("I don't know.")
    front = with_model(strategy="guided")
    assert front.ask("How long do refunds take?").outcome == "quoted"
    assert front.ask("Are refunds for gifts paid in cash?").outcome == "abstained"
