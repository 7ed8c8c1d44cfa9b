"""What of a message is searched for."""

import pytest

from agent.knowledge.asks import asks_of

QUESTION = "How do I change my password?"


def asked(message):
    return [ask.text for ask in asks_of(message)]


@pytest.mark.parametrize(
    "letter",
    [
        f"Dear Lampwick support team,\n\n{QUESTION}\n\nKind regards,\nAnn Lee\nHead of Lighting",
        f"Hi!\n{QUESTION}\nMany thanks,\nAnn",
    ],
)
def test_a_greeting_and_a_signature_are_left_out(letter):
    assert asked(letter) == [QUESTION]


@pytest.mark.parametrize(
    "message",
    [
        f"Someone hacked my account!\n{QUESTION}",
        f"Hi I was hacked!\n{QUESTION}",
        f"Error E-4012:\n{QUESTION}",
        f"{QUESTION}\nOn the Free plan,\nwith a Mac",
    ],
)
def test_no_other_short_line_is(message):
    assert asked(message) == [message]


def test_a_short_question_counts_if_it_names_a_thing():
    assert asked(f"{QUESTION} Is there a warranty?") == [QUESTION, "Is there a warranty?"]
    assert len(asked(f"{QUESTION} Any ideas? Can you help?")) == 1
