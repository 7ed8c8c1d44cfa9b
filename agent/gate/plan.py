"""From a message to its tool calls, in milliseconds. When unsure, search the knowledge base."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from agent.events import Outcome
from agent.evidence import ESCALATE, LOOK_UP, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY, Call
from agent.gate.wording import (
    SAYS_YOU,
    WANTS_A_PERSON,
    WANTS_NO_PERSON,
    complains,
    names_no_subject,
    says_yes,
)
from agent.handoff.tickets import NO_SUMMARY
from agent.language.classifier import Classifier
from agent.learning.statements import asks_to_forget, asks_to_remember, lasting_statements, speaks_of_self
from agent.memory.kinds import TOPICS
from agent.profile import Profile
from stores.embeddings import Embedder
from stores.index import Index
from stores.text import is_question, normalise, sentences, terms

EXAMPLES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("examples.toml").read_text("utf-8"))
UNHELPFUL = "unhelpful"
SMALL_TALK = ("greeting", "thanks", "goodbye", "chat", "remark")
REASONS = {
    "person": "The customer asked for a person.",
    "anger": "The customer is upset.",
    "dispute": "The customer disputes a charge.",
}
TOPIC = "topic:"
SURE = 0.4
LIKELY = 0.3  # enough for small talk, or for a person
LEAD = 0.05  # of small talk over any other label, since it searches nothing
FAMILIAR = 0.35  # text unlike any example scores a little on every label, which must not add up to small talk
# For a question that is not about us: "What's up?" is small talk, and "What happened to my top-up?" is not.
VERY_FAMILIAR = 0.55
MOST_SENTENCES = 4


@dataclass(frozen=True)
class Plan:
    intents: list[str]
    calls: list[Call]
    binding: bool = False  # holds in every strategy

    @property
    def names(self) -> list[str]:
        return [call.name for call in self.calls]

    @property
    def asks(self) -> bool:
        return any(name != SAVE_MEMORY for name in self.names)


def escalation(reason: str) -> Call:
    """With no summary of its own: the ticket writes one from the transcript."""
    return Call(ESCALATE, {"reason": reason, "summary": NO_SUMMARY})


class Gate:
    def __init__(self, index: Index, profile: Profile) -> None:
        self._index = index
        self._topics = list(profile.always_to_a_person)
        own = {str(intent): texts for intent, texts in profile.examples.items()}
        own |= {TOPIC + name: texts for name, texts in profile.always_to_a_person.items()}
        own |= {LOOK_UP + lookup.name: lookup.examples for lookup in profile.lookups}
        self._own_examples = tuple((intent, tuple(texts)) for intent, texts in own.items())

    def warm_up(self) -> None:
        """Train the classifiers now, and not in the first customer's turn."""
        self.plan("I use the Pro plan. How much does it cost?")

    def plan(self, text: str, last_outcome: str | None = None) -> Plan:
        if last_outcome == Outcome.ABSTAINED and says_yes(text):
            return Plan(["accepted"], [escalation("The assistant had no answer.")], binding=True)
        parts = sentences(text)
        if len(parts) > MOST_SENTENCES:
            parts = parts[:2] + parts[-2:]
        whole = self.intent(text)
        intents = list(dict.fromkeys([whole, *map(self.intent, parts if len(parts) > 1 else [])]))
        topics = [intent.removeprefix(TOPIC) for intent in intents if intent.startswith(TOPIC)]
        topics += [name for name in self._topics if terms(name) and set(terms(name)) <= set(terms(text))]
        if topics:
            return Plan(intents, [escalation(f"A topic for people: {topics[0]}.")], binding=True)
        if reasons := [reason for intent, reason in REASONS.items() if intent in intents]:
            return Plan(intents, [escalation(reasons[0])])
        wanted = set(intents).difference(SMALL_TALK)
        is_bare = not wanted or (wanted == {"knowledge"} and names_no_subject(text))
        if is_bare and complains(text, sounds_like_thanks=whole == "thanks"):
            return Plan([UNHELPFUL], [])
        return Plan(intents, self._calls(text, intents))

    def _calls(self, text: str, intents: list[str]) -> list[Call]:
        statements = list(lasting_statements(self._index.embedder(), text)) if speaks_of_self(text) else []
        # Open matters can wait for the worker. What lasts is saved now, so that the next reply honours it.
        lasting = [words for words, topic in statements if TOPICS[topic].kind != "project"]
        if all(intent in SMALL_TALK for intent in intents):
            return [Call(SAVE_MEMORY, {"memory": text})] if lasting or _names_a_save(text) else []
        only_tells = _names_a_save(text) and len(sentences(text)) == 1
        calls = [Call(intent, {}) for intent in intents if intent.startswith(LOOK_UP)]
        if not only_tells and (
            {"knowledge", "both"} & set(intents) or (intents == ["save"] and is_question(text))
        ):
            calls.append(Call(SEARCH_KNOWLEDGE, {"query": text}))
        if not only_tells and {"memory", "both"} & set(intents):
            calls.append(Call(SEARCH_MEMORY, {"query": text}))
        if lasting or only_tells or not calls:
            calls.append(Call(SAVE_MEMORY, {"memory": text}))
        return calls

    def intent(self, text: str) -> str:
        plain = normalise(text[:2000])
        classifier = _trained(self._index.embedder(), self._own_examples)
        scores = classifier.scores(text)
        if WANTS_NO_PERSON.search(plain):
            del scores["person"]
        elif WANTS_A_PERSON.search(plain) and max(scores, key=scores.__getitem__) != "chat":
            return "person"
        talk = {kind: scores.pop(kind) for kind in SMALL_TALK}  # which of these it is matters little
        best = max(scores, key=scores.__getitem__)
        leads = sum(talk.values()) >= max(LIKELY, scores[best] + LEAD)
        may_want_a_person = best == "person" and scores[best] >= LIKELY
        familiar = VERY_FAMILIAR if is_question(plain) and not SAYS_YOU.search(plain) else FAMILIAR
        if leads and not may_want_a_person and classifier.nearness(text, SMALL_TALK) >= familiar:
            return max(talk, key=talk.__getitem__)
        if best in ("memory", "both") and scores["memory"] + scores["both"] >= SURE:
            return best
        needed = LIKELY if best == "person" else SURE
        return best if scores[best] >= needed else "knowledge"


def _names_a_save(text: str) -> bool:
    return asks_to_remember(text) or asks_to_forget(text)


@lru_cache(maxsize=4)
def _trained(embedder: Embedder, own: tuple[tuple[str, tuple[str, ...]], ...]) -> Classifier:
    """Where the operator uses one of our examples, theirs wins."""
    taken = {tuple(terms(text)) for _, texts in own for text in texts if terms(text)}
    examples = {
        intent: [text for text in texts if tuple(terms(text)) not in taken]
        for intent, texts in EXAMPLES.items()
    }
    for intent, texts in own:
        examples.setdefault(intent, []).extend(texts)
    return Classifier(embedder, examples)
