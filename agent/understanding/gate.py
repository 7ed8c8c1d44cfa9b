"""What a message is for, by its likeness to examples, in milliseconds. When unsure, it is a question."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from agent.evidence import LOOK_UP
from agent.language.classifier import Classifier
from agent.language.sharing import shared
from agent.profile import Profile
from agent.understanding.shortlist import Shortlist
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import is_question, terms

EXAMPLES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
SMALL_TALK = ("greeting", "thanks", "goodbye", "chat", "remark", "yes")
QUESTION, TASK, FORGET = "knowledge", "task", "forget"
TOPIC = "topic:"
WORDING = 0.25
_LATIN = re.compile("[A-Za-z]")
SURE = 0.7
LIKELY = 0.4
POSSIBLE = 0.3  # enough for small talk, or for a person
HINTED = 0.15
OPENING_WORDS = 3
LEAD = 0.05  # of small talk over any other label, since it searches nothing
# Text unlike any example scores a little on every label, which must not add up to small talk.
FAMILIAR, FAMILIAR_QUESTION = 0.33, 0.38


@dataclass(frozen=True)
class Intent:
    name: str
    score: float
    scores: dict[str, float]  # of every label but small talk

    @property
    def is_sure(self) -> bool:
        return self.score >= SURE


class Gate:
    def __init__(self, index: Index, profile: Profile) -> None:
        self.shortlist = Shortlist(index, profile)
        self._index = index
        own = {str(intent): texts for intent, texts in profile.examples.items()}
        own |= {TOPIC + name: texts for name, texts in profile.always_to_a_person.items()}
        own |= {LOOK_UP + lookup.name: lookup.examples for lookup in profile.lookups}
        self._own_examples = tuple((intent, tuple(texts)) for intent, texts in own.items())

    def intent(self, text: str) -> Intent:
        # To an English embedder, all text in another script looks alike.
        wording = WORDING if _LATIN.search(text) or not any(map(str.isalpha, text)) else 1
        try:
            return _intent(text, *_trained(self._index.embedder(), self._own_examples, wording))
        except IndexUnavailable:  # a hosted embedder is down, and the words alone must do
            return _intent(text, *_trained(self._index.embedder(), self._own_examples, 1))


def _intent(text: str, classifier: Classifier, openings: Classifier) -> Intent:
    scores = classifier.scores(text)
    talk = {kind: scores.pop(kind) for kind in SMALL_TALK}  # which of these it is matters little
    best = max(scores, key=scores.__getitem__)
    leads = sum(talk.values()) >= max(POSSIBLE, scores[best] + LEAD)
    if best == "unhelpful" and scores[best] >= max(
        POSSIBLE, *talk.values()
    ):  # "Thanks. That did not fix it."
        return Intent(best, scores[best], scores)
    may_want_a_person = best == "person" and scores[best] >= LIKELY
    familiar = FAMILIAR_QUESTION if is_question(text[:2000]) else FAMILIAR
    if leads and not may_want_a_person and classifier.nearness(text, SMALL_TALK) >= familiar:
        return Intent(max(talk, key=talk.__getitem__), sum(talk.values()), scores)
    # "Get me a person" can be followed by any subject, which then fills the embedding.
    if scores[best] < SURE and scores["person"] >= HINTED / 2:
        score = max(classifier.scores(_opening(text, count))["person"] for count in range(4, 8))
        if score >= SURE:
            return Intent("person", score, scores)
    # A whole sentence's embedding is about its subject. That it is an order shows in how it begins.
    if best in (QUESTION, TASK) and scores[TASK] >= HINTED:
        opening = openings.scores(_opening(text))[TASK]
        if (score := (scores[TASK] + opening) / 2) >= LIKELY:
            return Intent(TASK, score, scores)
        best = QUESTION
    if scores[FORGET] >= HINTED / 2 and openings.scores(_opening(text))[FORGET] >= SURE:
        return Intent(FORGET, scores[FORGET], scores)
    if best in ("memory", "both") and scores["memory"] + scores["both"] >= LIKELY:
        return Intent(best, scores["memory"] + scores["both"], scores)
    if scores[best] >= (POSSIBLE if best == "person" else LIKELY):
        return Intent(best, scores[best], scores)
    return Intent(QUESTION, scores[QUESTION], scores)


def _opening(text: str, count: int = OPENING_WORDS) -> str:
    return " ".join(text.lower().split(maxsplit=count)[:count])


@shared
def _trained(
    embedder: Embedder, own: tuple[tuple[str, tuple[str, ...]], ...], wording: float
) -> tuple[Classifier, Classifier]:
    """Where the operator uses one of our examples, theirs wins."""
    taken = {tuple(terms(text)) for _, texts in own for text in texts if terms(text)}
    examples = {
        intent: [text for text in texts if tuple(terms(text)) not in taken]
        for intent, texts in EXAMPLES.items()
    }
    for intent, texts in own:
        examples.setdefault(intent, []).extend(texts)
    openings = {name: sorted(set(map(_opening, examples[name]))) for name in (QUESTION, TASK, FORGET)}
    return Classifier(embedder, examples, wording=wording), Classifier(
        embedder, openings, wording=max(wording, 0.5)
    )
