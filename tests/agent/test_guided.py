"""The `guided` strategy with a model that can read a message."""

import json

import pytest

from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from tests.support.http import StandIn
from tests.support.model import Say
from tests.support.running import REFUNDS

ANSWER = "Refunds take 5 to 7 business days."
GERMAN = "Wie lange dauert eine Rückerstattung?"


def reading(language, *questions, intent="question"):
    return json.dumps({"language": language, "questions": questions, "intent": intent})


def translation(text):
    return json.dumps({"translation": text})


@pytest.fixture
def front(with_model):
    return with_model(strategy="guided")


def test_a_plain_question_with_a_sure_match_takes_one_call(front, model):
    model.will(ANSWER)
    assert (front.ask("How long do refunds take?").text, len(model.requests)) == (ANSWER, 1)


@pytest.mark.parametrize(("days", "is_sent"), [("5 bis 7", True), ("3 bis 7", False), ("einige", False)])
def test_another_language_is_read_answered_checked_and_translated(front, model, days, is_sent):
    translated = f"Rückerstattungen dauern {days} Werktage."
    model.will(translation("How long do refunds take?"), ANSWER, translation(translated))
    reply = front.ask(GERMAN)
    assert (reply.text, reply.citations[0]["quote"]) == (translated if is_sent else ANSWER, ANSWER)
    assert len({str(request["messages"][0]) for request in model.requests}) == 1


def test_a_buttons_name_is_not_translated(front, model):
    answer = "To get a refund, click **Money back**."
    front.put("refunds.md", f"# Refunds\n\n{answer}")
    model.will(translation("How do I get a refund?"), answer, translation("Klicken Sie auf **Geld zurück**."))
    assert front.ask("Wie bekomme ich eine Rückerstattung?").text == "Klicken Sie auf **Money back**."


def test_a_rewording_finds_the_article_and_the_customers_own_question_is_answered(front, model):
    model.will(reading("en", "How long do refunds take?"), ANSWER)
    assert front.ask("when will the cash land again").text == ANSWER
    first, second = (prompt.partition("when will the cash land again")[0] for prompt in model.prompts())
    assert first == second
    assert model.requests[1]["messages"][-1]["content"].endswith("when will the cash land again")


@pytest.mark.parametrize("intent", ["task", "person", "forget"])
def test_the_model_alone_cannot_turn_a_question_into_a_deed(front, model, intent):
    front.remember("I live in Leeds")
    model.will(reading("en", "Where do I live?", intent=intent))
    assert front.ask("Is the Leeds warehouse solar powered?").outcome == "abstained"
    assert (front.tickets(), front.memories()) == ([], ["I live in Leeds"])


def test_a_fixed_reply_in_a_language_that_we_lack_is_translated_once(front, model):
    told = "Przekazałem rozmowę naszemu zespołowi."
    model.otherwise = lambda request: Say(
        translation(told if "into Polish" in str(request) else "I want a human")
    )
    for user in ("ala", "ola"):
        reply = front.ask("Chciałbym porozmawiać z człowiekiem", user)
        assert (reply.outcome, reply.text) == ("escalated", told)
    assert sum("into Polish" in prompt for prompt in model.prompts()) == 1


def test_a_reading_that_is_no_json_leaves_the_gates(front, model):
    model.otherwise = lambda _: Say("Sorry?")
    assert front.ask("Who won the 1998 World Cup?").outcome == "abstained"


class Embedder(StandIn):
    is_down = False

    def __init__(self, embed):
        self._embed = embed

    def handle(self, exchange):
        if self.is_down:
            return exchange.answer({"error": {"message": "down"}}, 400)
        rows = [
            {"index": n, "embedding": each.tolist()}
            for n, each in enumerate(self._embed(exchange.json()["input"]))
        ]
        return exchange.answer(
            {"data": rows, "model": "hosted", "usage": {"prompt_tokens": 1, "total_tokens": 1}}
        )


def test_keywords_and_the_handoff_go_on_while_a_hosted_embedder_is_down(start, cleanup):
    hosted = cleanup.enter_context(Embedder(load_embedder(DEFAULT_EMBEDDING_MODEL).embed))
    front = start(embedding_model="litellm:openai/hosted", embedding_api_base=hosted.url)
    front.put("refunds.md", REFUNDS)
    hosted.is_down = True
    assert "5 to 7" in front.ask("How long do refunds take?").text
    assert front.ask("I want a person").outcome == "escalated"
