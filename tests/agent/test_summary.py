import json

from agent.conversations.summary import MAX_WORDS
from tests.support.model import Say

LOG = "My lamp fails, why?\n" + "12:00:01 WARN retry 7 of device 9f3a\n" * 540 + "FATAL ERR-4071"


def stored(front, reply):
    return front.desk.transcripts.read("*", reply.conversation_id)


def test_200_messages_and_a_long_log_stay_within_the_context(with_model, model):
    summary = json.dumps({"issue": "Order 881 is late. " * 90, "tried": "Tracking.", "status": "Open."})
    model.otherwise = lambda request: Say(summary if "response_format" in request else "Hello!")
    front = with_model(model_context=4096)
    reply = front.ask("Hello, about order 881")
    for number in range(99):
        front.ask(f"Hello number {number}", after=reply)
    front.settle()
    front.ask(LOG, after=reply)
    conversation, messages, _ = stored(front, reply)
    prompt = next(r for r in reversed(model.requests) if "tools" in r)["messages"]
    assert "Order 881" in prompt[1]["content"] and len(conversation.summary.split()) <= MAX_WORDS
    assert "Hello number 94" in str(prompt) and "Hello number 80" not in str(prompt)
    assert all(part in prompt[-1]["content"] for part in ("My lamp fails", "characters left out", "ERR-4071"))
    assert max(message.trace["prompt"]["tokens"] for message in messages[1::2]) < 4096
    assert sum("response_format" in request for request in model.requests) <= 20


def test_60_resent_turns_are_trimmed_on_the_record(with_model, model):
    model.otherwise = lambda _: Say("Hello!")
    front = with_model(model_context=4096)
    past = [
        {"role": ("user", "assistant")[n % 2], "content": f"Turn {n}. " + "word " * 80} for n in range(120)
    ]
    messages = [*past, {"role": "user", "content": "The latest question"}]
    reply = front.call("POST", "/v1/chat/completions", json={"messages": messages, "user": "alice"})[
        "frontdesk"
    ]
    prompt = model.requests[0]["messages"]
    assert prompt[0]["role"] == "system" and prompt[-1]["content"].endswith("The latest question")
    trace = front.desk.transcripts.read("*", reply["conversation_id"])[1][-1].trace["prompt"]
    assert trace["dropped_exchanges"] > 0 and trace["tokens"] < 4096


def test_with_no_model_the_summary_is_an_outline(front):
    reply = front.ask("How long do refunds take?")
    for _ in range(10):
        front.ask("Thanks", after=reply)
    front.settle()
    assert stored(front, reply)[0].summary.splitlines()[:2] == [
        "Issue: How long do refunds take?",
        "Tried: Refunds: Refunds take 5 to 7 business days.",
    ]


def test_a_ticket_names_what_was_asked_and_not_what_was_only_told(front):
    reply = front.ask("I live in Leeds")
    for text in ("How long do refunds take?", "I want to talk to a person"):
        front.ask(text, after=reply)
    assert front.tickets()[0]["summary"].splitlines()[0] == "Issue: How long do refunds take?"
