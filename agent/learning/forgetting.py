"""Which memory a request to forget is about. Deleting cannot be undone, so in doubt the customer is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.learning.decide import ALIKE, RELATED, Similar
from stores.tables import Memory
from stores.text import normalise, terms

_OF_THE_PAST = re.compile(r"\b(?:old|older|previous|former|outdated|original|earlier|before|used to)\b")
_TO_KEEP = re.compile(
    r"(?:n'?t|\bnot|\bnever) (?:ever )?(?:forget|delete|remove|erase)|\b(?:did|have) you forg[eo]t"
)
# A plain order has no other small words. "Before", "other" or "except" may change which memory is meant.
_PLAIN = frozenset(
    """please kindly just can could would will you your i im me my we our us that the a an of about what where who how which
    to from on in at is am are was m s ve have it do thank""".split()  # noqa: SIM905
)
_FRAME = frozenset(
    terms("""forget delete remove erase drop stop remember note memory record told said mentioned know want like need
    thanks customer current new now fact information details earlier old older previous former outdated original used""")
)
# What people call the things that they have one of.
_NAMES = {
    "location": "address home live city town based location",
    "plan": "plan subscription tier membership",
    "name": "name called surname",
    "role": "job role work position",
    "contact": "contact preference",
    "language": "language preference",
}


@dataclass(frozen=True)
class Forgetting:
    memory: Memory
    is_sure: bool


def asks_to_keep(text: str) -> bool:
    return bool(_TO_KEEP.search(normalise(text)))


def to_forget(words: str, said: str, topic: str, similar: Sequence[Similar]) -> Forgetting | None:
    """`similar` has earlier versions too. `words` may be a model's, for what the customer `said`."""
    named = set(terms(words)) - _FRAME
    wants_the_current = not _OF_THE_PAST.search(normalise(f"{words} {said}"))

    def explained(memory: Memory) -> set[str]:
        return named.intersection(terms(f"{memory.text} {_NAMES.get(memory.topic, '')}"))

    def is_about(memory: Memory, cosine: float) -> bool:
        has_its_name = named and (
            named <= explained(memory) or named.intersection(terms(_NAMES.get(memory.topic, "")))
        )
        is_its_topic = memory.topic == topic and topic in _NAMES
        return bool(has_its_name or is_its_topic or cosine >= (RELATED if explained(memory) else ALIKE))

    def fit(memory: Memory) -> tuple[int, bool]:
        return len(explained(memory)), (memory.status == "current") == wants_the_current

    found = [each.memory for each in similar if is_about(each.memory, each.cosine)]
    if not found:
        return None
    best = max(found, key=fit)
    is_alone = sum(fit(memory) == fit(best) for memory in found) == 1
    is_as_old_as_asked = wants_the_current or best.status != "current"
    is_named = bool(named) and named <= explained(best)
    return Forgetting(best, is_alone and is_as_old_as_asked and is_named and _is_plain(said, best))


def _is_plain(order: str, memory: Memory) -> bool:
    """Whether each of the customer's words is accounted for."""
    own = f"{memory.text} {_NAMES.get(memory.topic, '')}"
    known, stems = _PLAIN.union(re.findall(r"\w+", normalise(own))), _FRAME.union(terms(own))
    words = set(re.findall(r"\w+", normalise(order))) - known
    return not asks_to_keep(order) and all(terms(word) and stems.issuperset(terms(word)) for word in words)
