"""What a message wants, by its likeness to examples, in milliseconds. When unsure, it is a question."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from agent.conversations.resolution import MORE, UNHELPFUL, VAGUE
from agent.evidence import LOOK_UP
from agent.language.classifier import Classifier
from agent.language.sharing import shared
from agent.plan.shortlist import Shortlist
from agent.plan.topics import Topics
from agent.profile import Profile
from stores.embeddings import Embedder
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import terms

EXAMPLES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
SMALL_TALK = ("greeting", "thanks", "goodbye", "chat", "remark", "yes")
ABOUT_THEM = ("memory", "both")
HARMLESS = (UNHELPFUL, VAGUE, MORE, "person")  # if wrongly taken, the customer undoes them in one step
QUESTION, TASK, FORGET = "knowledge", "task", "forget"
PROCEDURE = "procedure_"  # and its name
WORDING, OPENING = 0.25, 0.1  # their shares of the likeness, beside the meaning of the whole
LIKELY, POSSIBLE = 0.33, 0.22  # the scores from which a label is taken, and from which it leaves a doubt
FAMILIAR = 0.36  # text unlike any example scores a little on every label, which must not add up to small talk


@dataclass(frozen=True)
class Intent:
    name: str
    scores: dict[str, float]

    def may_be(self, label: str) -> bool:
        return self.name == label or self.scores.get(label, 0) >= POSSIBLE


class Gate:
    def __init__(self, index: Index, profile: Profile) -> None:
        self.shortlist = Shortlist(index, profile)
        self.topics = Topics(index, profile.always_to_a_person)
        self._index = index
        own = {str(intent): texts for intent, texts in profile.examples.items()}
        own |= {LOOK_UP + lookup.name: lookup.examples for lookup in profile.lookups if lookup.examples}
        own |= {PROCEDURE + each.name: each.examples for each in profile.procedures}
        self._own_examples = tuple((intent, tuple(texts)) for intent, texts in own.items())

    def intent(self, text: str) -> Intent:
        embedder = self._index.embedder()
        try:
            return _intent(text, _trained(embedder, self._own_examples, embedder.reads(text)))
        except IndexUnavailable:  # a hosted embedder is down, and the words alone must do
            return _intent(text, _trained(embedder, self._own_examples, False))


def _intent(text: str, classifier: Classifier) -> Intent:
    scores = classifier.scores(text)
    pooled = dict(scores)
    for group in (SMALL_TALK, ABOUT_THEM):  # which of a group it is matters little
        pooled[max(group, key=scores.__getitem__)] = sum([pooled.pop(label) for label in group])
    best = max(pooled, key=pooled.__getitem__)
    if best in SMALL_TALK:
        is_taken = classifier.nearness(text, SMALL_TALK) >= FAMILIAR
    else:
        is_taken = pooled[best] >= (POSSIBLE if best in HARMLESS else LIKELY)
    return Intent(best if is_taken else QUESTION, scores)


@shared
def _trained(
    embedder: Embedder, own: tuple[tuple[str, tuple[str, ...]], ...], by_meaning: bool
) -> Classifier:
    """Where the operator uses one of our examples, theirs wins."""
    taken = {tuple(terms(text)) for _, texts in own for text in texts if terms(text)}
    examples = {
        intent: [text for text in texts if tuple(terms(text)) not in taken]
        for intent, texts in EXAMPLES.items()
    }
    for intent, texts in own:
        examples.setdefault(intent, []).extend(texts)
    return Classifier(embedder, examples, wording=WORDING if by_meaning else 1, opening=OPENING * by_meaning)
