"""The `guided` strategy with a small model, which votes and translates, and never words a reply."""

import json

import pytest

from agent.profile import Replies
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from tests.support.http import StandIn
from tests.support.model import Say
from tests.support.running import DOUBTFUL, REFUNDS

LINES = REFUNDS.split("\n")[2]
QUOTATION = f"From “Refunds”:\n\n> {LINES}"
GERMAN = "Wie lange dauert eine Rückerstattung?"


def translation(text):
    return json.dumps({"translation": text})


@pytest.fixture
def front(with_model, model):
    return with_model(model="ollama_chat/small", model_api_base=model.url)


def test_when_the_score_is_sure_the_model_is_skipped(front, model):
    reply = front.ask("How long do refunds take?")
    assert (reply.text, reply.outcome, reply.citations[0]["lines"]) == (QUOTATION, "quoted", LINES)
    assert model.requests == []


def test_a_yes_confirms_the_lines_and_no_word_of_the_model_is_sent(front, model):
    model.will("Yes, refunds are issued via email.")
    reply = front.ask(DOUBTFUL)
    assert (reply.text, reply.outcome) == (QUOTATION, "answered")


@pytest.mark.parametrize(
    ("odds", "outcome", "awaits"),
    [
        ({"Yes": -0.01, "No": -5}, "answered", None),
        ({"No": -0.05, "Yes": -3.2}, "abstained", "choice"),
        ({"No": -0.001, "The": -9}, "abstained", None),
    ],
)
def test_the_vote_is_blended_with_the_score_by_its_odds(front, model, odds, outcome, awaits):
    model.will(Say(next(iter(odds)), odds=odds))
    reply = front.ask(DOUBTFUL)
    assert (reply.outcome, reply.awaits) == (outcome, awaits)


@pytest.mark.parametrize("failure", [Say("Perhaps"), Say(status=400)])
def test_without_a_vote_the_score_stands(front, model, failure):
    model.will(failure)
    assert front.ask(DOUBTFUL).awaits == "choice"


def test_a_model_under_3b_has_no_part(with_model, model):
    model.parameters = 360_000_000
    assert with_model(model="ollama_chat/tiny", model_api_base=model.url).ask(DOUBTFUL).awaits == "choice"
    assert model.requests == []


@pytest.mark.parametrize(("days", "is_sent"), [("5 bis 7", True), ("3 bis 7", False), ("einige", False)])
def test_a_translation_says_that_it_is_one_and_has_the_original_beside_it(front, model, days, is_sent):
    translated = f"Rückerstattungen dauern {days} Werktage. Das Geld geht auf Ihre Karte zurück."
    model.will(translation("How long do refunds take?"), translation(translated))
    told = f"{translated}\n\nDas ist eine maschinelle Übersetzung. Das Original:\n\n" if is_sent else ""
    assert front.ask(GERMAN).text == f"{told}Aus „Refunds“:\n\n> {LINES}"


def test_no_part_of_the_lines_is_lost_in_translation(front, model):
    page = "# Refunds\n\nTo get a refund:\n\n1. Open your orders.\n2. Run this.\n\n```\nrefund now\n```"
    front.put("refunds.md", page)
    rows = ["Für eine Erstattung:", "Öffnen Sie Ihre Bestellungen.", "Führen Sie dies aus."]
    model.will(*map(translation, ["How do I get a refund?", *rows]))
    whole = f"{rows[0]}\n\n1. {rows[1]}\n2. {rows[2]}\n\n```\nrefund now\n```\n\nDas ist eine"
    assert front.ask("Wie bekomme ich eine Rückerstattung?").text.startswith(whole)
    model.will(*map(translation, ["How can I get a refund?", "Für"]))
    assert front.ask("Wie kann ich eine Rückerstattung bekommen?", "bob").text.startswith("Aus „Refunds“:")


def test_a_buttons_name_is_not_translated(front, model):
    front.put("refunds.md", "# Refunds\n\nTo get a refund, click **Money back**.")
    model.will(translation("How do I get a refund?"), translation("Klicken Sie auf **Geld zurück**."))
    assert front.ask("Wie bekomme ich eine Rückerstattung?").text.startswith(
        "Klicken Sie auf **Money back**."
    )


def test_the_model_alone_cannot_hand_a_question_over(front, model):
    model.otherwise = lambda _: Say("Yes")
    assert front.ask("Is the Leeds warehouse solar powered?").text == Replies().unknown
    assert front.tickets() == []


def test_a_fixed_reply_in_a_language_that_we_lack_is_translated_once(front, model):
    told = "Przekazałem rozmowę naszemu zespołowi. Ktoś tu odpowie."
    model.otherwise = lambda request: Say(
        translation(told if "into Polish" in str(request) else "I want a human")
    )
    for user in ("ala", "ola"):
        reply = front.ask("Chciałbym porozmawiać z człowiekiem", user)
        assert (reply.outcome, reply.text) == ("escalated", told)
    assert sum("into Polish" in prompt for prompt in model.prompts()) == 1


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
