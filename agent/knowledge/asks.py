"""A message is not a query. These are the things that it asks, each with what it leans on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.language.letters import body_of
from stores.text import is_question, normalise, sentences, starts_a_question, terms

MOST_ASKS = 5
HISTORY_WEIGHT = 0.2  # of the previous question; the one before it counts half
# This only shifts weights between words. Without a model, nothing else can see a pronoun.
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|their|those|these|one|ones|also|too|else|instead|same)\b"
    r"|(?<!\bis )(?<!\bare )\bthere\b(?! is| are|'s)"
    r"|^\W*(?:and|but|so|or|what about|how about)\b"
)
_AND = re.compile(r"(?i)^(?:(?:and|also|oh|plus)\b\W*)+")
_ABOUT_A_THING = re.compile(r"(?i)\b(?:an?|the|your) \w")


@dataclass(frozen=True)
class Ask:
    text: str
    leans_on: tuple[tuple[str, float], ...] = ()  # other texts, each with its weight
    subject: str = ""  # the last exchange, if it points back at that


def asks_of(message: str, earlier: Sequence[tuple[str, str]] = ()) -> list[Ask]:
    """One, unless the message has several questions that can stand alone. Each of those leans on the whole."""
    body = body_of(message)
    is_a_follow_up = bool(earlier) and refers_back(body)
    subject = " ".join(content for _, content in earlier[-2:])[:1000] if is_a_follow_up else ""
    before = _leaned_on(body, earlier)
    if len(questions := _questions(body)) < 2:
        return [Ask(body, before, subject)]
    return [Ask(each, ((body, _weight(each)), *before), subject) for each in questions[:MOST_ASKS]]


def asks_of_each(messages: Sequence[str], earlier: Sequence[tuple[str, str]]) -> list[Ask]:
    """A message that only goes on with the one before, as "since Monday" does, is a part of it."""
    matters: list[str] = []
    for message in messages:
        is_slight = len(set(terms(message))) <= 2 and not _can_stand_alone(message)
        was_slight = matters and len(set(terms(matters[-1]))) < 2 and not is_question(matters[-1])
        if matters and (is_slight or was_slight or (refers_back(message) and not is_question(matters[-1]))):
            matters[-1] += f"\n{message}"
        else:
            matters.append(message)
    said = [("user", matter) for matter in matters]
    return [
        ask
        for place, matter in enumerate(matters)
        for ask in asks_of(matter, [*earlier, *said[:place]] if refers_back(matter) else earlier)
    ]


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.search(normalise(text))) or not terms(text)


def _questions(text: str) -> list[str]:
    """Each question, with the statements that lead up to it."""
    asked, lead = list[str](), list[str]()
    for clause in (each for sentence in sentences(text)[:100] for each in _clauses(sentence)):
        if _can_stand_alone(clause):
            asked, lead = [*asked, " ".join([*lead[-2:], _AND.sub("", clause)])], []
        else:
            lead.append(clause)
    return asked


def _can_stand_alone(clause: str) -> bool:
    """ "Is there a warranty?" can, and "Any ideas?" cannot."""
    if len(terms(clause)) > 1:
        return is_question(clause)
    return starts_a_question(clause) and bool(_ABOUT_A_THING.search(clause)) and not refers_back(clause)


def _clauses(sentence: str) -> list[str]:
    first, *rest = re.split(r",? and (?=\w)", sentence[:1000])
    clauses = [first]
    for piece in rest:
        if starts_a_question(piece) and any(map(is_question, re.split(r" [-–] |[,:;] ", clauses[-1]))):
            clauses[-1:] = [f"{clauses[-1].rstrip('?')}?", piece]
        else:
            clauses[-1] += f" and {piece}"
    return clauses


def _leaned_on(text: str, earlier: Sequence[tuple[str, str]]) -> tuple[tuple[str, float], ...]:
    """The last two questions. In a run of short follow-ups, the one that began it holds their subject."""
    questions, weight = [content for role, content in reversed(earlier) if role == "user"], _weight(text)
    opener = next((question for question in questions if not is_fragment(question)), None)
    if opener and is_fragment(text) and opener != questions[0]:
        return (opener, weight), (questions[0], weight / 2)
    return tuple(zip(questions, (weight, weight / 2), strict=False))


def _weight(text: str) -> float:
    """Little, so that a change of subject wins; more when the text points at what came before."""
    return HISTORY_WEIGHT * ((4 if is_fragment(text) else 2) if refers_back(text) else 1)


def is_fragment(text: str) -> bool:
    return refers_back(text) and len(set(terms(text))) <= 2
