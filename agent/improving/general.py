"""Which of an operator's sentences would hold for any customer."""

from pathlib import Path

from agent.corrections.placeholders import PLACEHOLDER
from agent.language import speech
from agent.language.classifier import trained_on
from stores.embeddings import Embedder
from stores.text import is_question, terms

EXAMPLES = Path(__file__).with_suffix(".toml")
WORDING = 0.4
LEAD = 0.1  # that the others need over "anyone": a wrong proposal can be dismissed, but a missing one is never seen


def holds_for_anyone(embedder: Embedder, sentence: str) -> bool:
    """Not a courtesy, a question back, or news of this customer's case."""
    bare = PLACEHOLDER.sub("", sentence).strip(" \n,")
    if speech.opens_with_yes_or_no(bare) and len(bare.split()) == 1:
        return True
    if not terms(bare) or is_question(bare) or speech.claims_own_deed(bare) or speech.claims_done(bare):
        return False
    scores = trained_on(EXAMPLES, embedder, WORDING).scores(bare)
    return max(scores["one_customer"], scores["courtesy"]) < scores["anyone"] + LEAD
