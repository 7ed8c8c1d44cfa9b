"""Which of an operator's sentences would hold for any customer."""

import tomllib
from functools import lru_cache
from pathlib import Path

from agent.grounding.manner import split_manner
from agent.improving.details import PLACEHOLDER
from agent.language import speech
from agent.language.classifier import Classifier
from stores.embeddings import Embedder
from stores.text import is_question, terms

EXAMPLES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("general.toml").read_text("utf-8"))
WORDING = 0.4
LEAD = 0.1  # that "one customer" needs, since an admin can dismiss a proposal but never sees a missing one


def holds_for_anyone(embedder: Embedder, sentence: str) -> bool:
    """Not a courtesy, a question back, or news of this customer's case."""
    bare = PLACEHOLDER.sub("", sentence).strip(" \n,")
    if speech.split_yes_or_no(bare) in ((True, ""), (False, "")):
        return True
    if not terms(bare) or is_question(bare) or speech.claims_own_deed(bare) or speech.claims_done(bare):
        return False
    scores = _trained(embedder).scores(bare)
    return scores["one_customer"] < scores["anyone"] + LEAD and bool(
        terms(split_manner(embedder, bare, "")[1])
    )


@lru_cache(maxsize=2)
def _trained(embedder: Embedder) -> Classifier:
    return Classifier(embedder, EXAMPLES, wording=WORDING)
