import threading
from concurrent.futures import ThreadPoolExecutor

from agent.evidence import ESCALATE, SAVE_MEMORY
from tests.support.model import Say
from tests.support.running import REFUNDS, eventually

RULE = "Please contact me by email in future, I don't answer calls"


def test_the_whole_story_with_no_model(start, stores):
    front = start(**stores)
    front.put("refunds.md", REFUNDS)
    answer = front.ask("How long do refunds take?")
    assert (answer.outcome, answer.citations[0]["document"]) == ("quoted", "refunds.md")
    assert "5 to 7 business days" in answer.text
    assert front.ask("Hi").tool_calls == []
    assert front.ask("Who won the 1998 World Cup?").outcome == "abstained"
    assert front.ask(RULE).tool_calls == [SAVE_MEMORY]
    front.stop()

    front = start(**stores)
    assert RULE in front.ask("How will you contact me?").text
    assert "email" not in front.ask("How will you contact me?", user="bob").text
    handed_over = front.ask("I want to talk to a person")
    assert (handed_over.outcome, handed_over.tool_calls) == ("escalated", [ESCALATE])
    assert [ticket["conversation_id"] for ticket in front.tickets()] == [handed_over.conversation_id]


def test_two_messages_at_once_keep_their_order(with_model, model):
    front, release = with_model(), threading.Event()
    model.will("Hello!", Say("How can I help?", until=release), "You're welcome!")
    opening = front.ask("Hi")
    with ThreadPoolExecutor() as pool:
        pool.submit(front.ask, "Can you help?", after=opening)
        eventually(lambda: len(model.requests) == 2)
        pool.submit(front.ask, "Thanks", after=opening)
        eventually(lambda: len(front.transcript(opening)) == 4)
        release.set()
    assert [text for _, text in front.transcript(opening)[2:]] == [
        "Can you help?",
        "How can I help?",
        "Thanks",
        "You're welcome!",
    ]
    assert "How can I help?" in model.prompts()[2]


def test_a_resent_message_is_answered_once(with_model, model):
    front = with_model()
    model.will("Hello!")
    first, again = (front.ask("Hi", message_id="m1") for _ in range(2))
    assert first == again
    assert front.transcript(first) == [("user", "Hi"), ("assistant", "Hello!")]
