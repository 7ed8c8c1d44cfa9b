import pytest

from agent.conversations.resolution import NO_ARTICLE, OWN_RECORDS, Exchange, standing_after
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY

FOUND, MISSED = {SEARCH_KNOWLEDGE: True}, {SEARCH_KNOWLEDGE: False}
KINDS = {
    "answer": {"outcome": "answered", "article": "Refunds", "steps": FOUND},
    "cached": {"outcome": "answered", "article": "Refunds"},
    "half": {"outcome": "answered", "article": "Refunds", "steps": FOUND, "partial": True},
    "quote": {"outcome": "quoted", "article": "Refunds", "steps": FOUND},
    "decline": {"outcome": "abstained", "steps": MISSED},
    "ask-back": {"outcome": "answered", "awaits": "clarification", "talk": "vague"},
    "confirm?": {"outcome": "answered", "awaits": "confirmation", "steps": {"cancel_order": False}},
    "done": {"outcome": "answered", "steps": {"cancel_order": True}},
    "sign-in": {"outcome": "answered", "steps": {"look_up_order": False}},
    "note": {"outcome": "answered", "steps": {SAVE_MEMORY: True}},
    "hello": {"outcome": "answered", "talk": "greeting"},
    "searched-hello": {"outcome": "answered", "talk": "greeting", "steps": MISSED | {SEARCH_MEMORY: False}},
    "recalled-hello": {"outcome": "answered", "talk": "greeting", "steps": {SEARCH_MEMORY: True}},
    "answer-but-undone": {"outcome": "answered", "article": "Refunds", "steps": {"cancel_order": False}},
    "looked-up": {"outcome": "answered", "steps": {"look_up_order": True, SEARCH_MEMORY: False}},
    "thanks": {"outcome": "answered", "talk": "thanks"},
    "helped": {"outcome": "answered", "talk": "helped"},
    "objection": {"outcome": "abstained", "talk": "unhelpful"},
    "soothed-objection": {"outcome": "answered", "talk": "unhelpful"},
    "retried-objection": {"outcome": "answered", "talk": "unhelpful", "article": "Returns", "steps": FOUND},
    "handoff": {"outcome": "escalated", "steps": {ESCALATE: True}},
    "silence": {},
}


def standing(story):
    parts = (word.partition(":") for word in story.split())
    return standing_after(Exchange(kind, rating=rating or None, **KINDS[kind]) for kind, _, rating in parts)


@pytest.mark.parametrize(
    ("resolution", "stories"),
    [
        (None, "hello, hello thanks, hello:up, hello:down, note thanks, searched-hello, recalled-hello"),
        ("confirmed", "answer:up, answer helped, quote:up, quote helped, done helped, answer hello:up"),
        ("assumed", "answer, cached, hello answer hello, decline answer, answer:down answer, confirm? done"),
        ("assumed", "quote, answer thanks, answer helped answer, answer note, ask-back answer, looked-up"),
        ("confirmed", "answer retried-objection helped"),
        ("unresolved", "answer retried-objection, answer retried-objection thanks, answer-but-undone"),
        ("unresolved", "decline, half, answer:down, answer objection, answer soothed-objection"),
        ("unresolved", "ask-back, confirm?, sign-in, silence, answer:up decline, answer:up objection"),
        (
            "unresolved",
            "decline thanks, decline:up, answer:down thanks, answer objection thanks, confirm?:up",
        ),
        ("escalated", "handoff, answer:up handoff, handoff:down, handoff thanks"),
    ],
)
def test_the_last_question_and_what_the_customer_made_of_it_decide(resolution, stories):
    stories = stories.split(", ")
    assert {story: standing(story).resolution for story in stories} == dict.fromkeys(stories, resolution)


@pytest.mark.parametrize(
    ("story", "topic", "question"),
    [
        ("answer objection handoff", "Refunds", "answer"),
        ("answer retried-objection", "Refunds", "answer"),
        ("answer decline thanks", NO_ARTICLE, "decline"),
        ("answer confirm?", OWN_RECORDS, "confirm?"),
    ],
)
def test_the_topic_is_that_of_the_last_question_with_a_subject(story, topic, question):
    assert (standing(story).topic, standing(story).question) == (topic, question)
