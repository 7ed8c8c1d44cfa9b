"""What a new fact does to the memories most like it: add, update, delete or nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agent.language.claims import read_claim
from agent.learning.subjects import subject_of
from agent.memory.kinds import TOPICS, Fact
from stores.tables import Memory
from stores.text import normalise, terms

RELATED, ALIKE, SAME = 0.3, 0.5, 0.8  # cosines
MOST_COMPARED = 3  # memories that a model is asked about, for one fact

_CHANGE = re.compile(
    r"\b(?:switch\w*|moved|migrat\w+|(?:up|down)graded|changed|replaced|instead|now|new|actually|meant)\b"
)
_WITHDRAWAL = re.compile(
    r"(?:\bno longer\b|(?:\bnot|n't)\b.{0,200}\bany ?more\b|\b(?:i|we)(?:'ve| have)? (?:sold|stopped|quit|cancell?ed|got rid of)\b)"
    r"(?P<successor>.*(?:[,;] *\w+\W+\w+\W+\w|\b(?:but|and)\b))?"
)
_NAMED_THING = re.compile(
    r"^(?:.*?\b(?:my|our|their|customer's) )?(?:new |current )?(\w+)(?: \w+){0,2}?(?::| is\b| are\b)"
)
# Words that frame a fact without being part of it.
_FILLER = frozenset(
    terms("""customer user use like said mentioned still really actually currently now plan subscription tier prefer
    want go call called name live based reside future always longer anymore sold stopped cancelled forget never""")
)


@dataclass(frozen=True)
class Similar:
    memory: Memory
    cosine: float


@dataclass(frozen=True)
class Decision:
    action: Literal["add", "update", "delete", "nothing"]
    targets: Sequence[Memory] = ()


def decide(fact: Fact, similar: Sequence[Similar], rulings: Mapping[str, bool]) -> Decision:
    """Over memories sorted by likeness. A model's ruling comes before the rules, unless the fact says that it is a change."""
    similar = _of_the_same_thing(fact, similar)
    if plain := _plain_decision(fact, similar):
        return plain
    if ruled := [each.memory for each in similar if rulings.get(each.memory.id)]:
        return Decision("update", ruled[:1])  # of two wordings of one fact, the newer is kept
    unruled = [each for each in similar if each.memory.id not in rulings]
    if fact.topic == "resolved":  # good news that names no matter is kept only if it can be about just one
        issues = [each for each in unruled if _is_open(each.memory)]
        is_clear = issues and (issues[0].cosine >= RELATED or (len(issues) == 1 and not rulings))
        return Decision("update", [issues[0].memory]) if is_clear else Decision("nothing")
    tells_of_a_change = _CHANGE.search(normalise(fact.quote))
    replaced = [each.memory for each in (similar if tells_of_a_change else unruled) if _replaces(fact, each)]
    return Decision("update", replaced[:1]) if replaced else Decision("add")


def in_doubt(fact: Fact, similar: Sequence[Similar]) -> list[Memory]:
    """The memories that are worth a model's comparison with the fact."""
    similar = _of_the_same_thing(fact, similar)
    if _plain_decision(fact, similar):
        return []
    if fact.topic == "resolved":
        issues = [each.memory for each in similar if _is_open(each.memory)]
        return issues[:MOST_COMPARED] if len(issues) > 1 else []
    # The embedder relates any two sentences of a language that it cannot read, and none across languages.
    near = [each for each in similar if each.cosine >= RELATED or each.memory.topic in (fact.topic, "")]
    return [each.memory for each in near if not _plainly_differ(fact, each)][:MOST_COMPARED]


def _of_the_same_thing(fact: Fact, similar: Sequence[Similar]) -> list[Similar]:
    """A fact about one thing never replaces a fact about another, whatever a rule or a model makes of them."""
    ours = subject_of(fact.quote, fact.topic)

    def is_same(memory: Memory) -> bool:
        theirs = subject_of(memory.quote or memory.text, fact.topic)
        if ours == theirs or fact.kind == "project":
            return True
        if ours and theirs:
            return False
        # One of them names no thing. "Never phone me" covers every matter, but "We use Pro" need not cover every shop.
        return not ours if fact.kind == "feedback" else not TOPICS[fact.topic].single

    return [each for each in similar if not each.memory.for_staff and is_same(each.memory)]


def _plain_decision(fact: Fact, similar: Sequence[Similar]) -> Decision | None:
    """A repeat, a withdrawal, or a new value of what a customer has one of."""
    if repeated := [each.memory for each in similar if _repeats(fact, each)]:
        return Decision("nothing", repeated[:1])
    if fact.topic == "resolved":
        return None
    if withdrawal := _WITHDRAWAL.search(normalise(fact.quote)):
        gist = _gist(fact.quote)
        sharing = [
            each.memory for each in similar if each.cosine >= RELATED and gist & _gist(each.memory.text)
        ]
        says_more = withdrawal["successor"] or fact.kind == "feedback"
        return Decision("update" if says_more else "delete", sharing[:1]) if sharing else None
    same_topic = [each.memory for each in similar if each.memory.topic == fact.topic]
    return Decision("update", same_topic) if same_topic and TOPICS[fact.topic].single else None


def _plainly_differ(fact: Fact, known: Similar) -> bool:
    """A fault says nothing against what they own, nor one order against another, nor their home against their plan."""
    memory = known.memory
    if fact.kind == "project":
        new, old = (
            set(filter(_has_a_digit, terms(text))) for text in (fact.quote, memory.quote or memory.text)
        )
        return memory.kind != "project" or bool(new and old and not new & old)
    if memory.topic in ("issue", "resolved"):
        return True
    topics = {fact.topic, memory.topic} & TOPICS.keys()
    return len(topics) > 1 and any(TOPICS[topic].single for topic in topics) and known.cosine < ALIKE


def _has_a_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _is_open(memory: Memory) -> bool:
    return (memory.kind == "project" or memory.topic == "issue") and memory.topic != "resolved"


def _repeats(fact: Fact, known: Similar) -> bool:
    memory = known.memory
    if fact.text == memory.text:
        return True
    new, old = _gist(fact.text), _gist(memory.text)
    if not new or read_claim(fact.text).negated != read_claim(memory.text).negated:
        return False
    # "Email, not phone" and "phone, not email" have the same words.
    if new == old and read_claim(fact.text).negated and terms(fact.text) != terms(memory.text):
        return False
    if _WITHDRAWAL.search(normalise(fact.quote)) and not _WITHDRAWAL.search(normalise(memory.text)):
        return False
    is_close = known.cosine >= SAME or (fact.topic == memory.topic and known.cosine >= RELATED)
    return is_close and (
        new == old or (new < old and not _CHANGE.search(normalise(f"{fact.text} {memory.text}")))
    )


def _replaces(fact: Fact, known: Similar) -> bool:
    """Only the memory's text and topic are read, so it is all one whether a turn, the API or a person stored it."""
    memory, said = known.memory, normalise(fact.quote)
    new, old = read_claim(fact.text), read_claim(memory.text)
    if fact.kind == "project" or memory.topic in ("issue", "resolved"):
        same_matter = bool(new.codes & old.codes) or _gist(memory.text) <= _gist(fact.text)
        is_a_matter = memory.kind == "project" or memory.topic == "issue"
        return fact.kind == "project" and is_a_matter and same_matter and known.cosine >= ALIKE
    things = [_NAMED_THING.search(text) for text in (said, normalise(memory.text))]
    if things[0] and things[1]:  # "my dog is…" says nothing against "my cat is…"
        return things[0][1] == things[1][1] and known.cosine >= RELATED
    if known.cosine >= ALIKE and new.figures and old.figures and new.words <= old.words:
        return True  # the same words with another figure
    if (
        known.cosine >= RELATED
        and new.negated != old.negated
        and set() < _gist(fact.text) <= _gist(memory.text)
    ):
        return True  # "Never phone me", after "Phone me about orders"
    if known.cosine >= ALIKE and (new.negated != old.negated or _gist(memory.text) < _gist(fact.text)):
        return bool(_gist(fact.text) & _gist(memory.text))
    return memory.topic in (fact.topic, "") and known.cosine >= RELATED and bool(_CHANGE.search(said))


def _gist(text: str) -> set[str]:
    return set(terms(text)) - _FILLER
