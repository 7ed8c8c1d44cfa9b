"""A message cut into the pieces that may be facts. A memory is one such piece, so nothing can be invented."""

import re
from collections.abc import Sequence

from agent.language.dates import with_dates
from agent.language.detection import ENGLISH, language_of
from agent.language.quoting import own_text
from agent.memory.kinds import PROJECT_LIFE, TOPICS, Fact
from stores.tables import Message
from stores.text import is_question, sentences, starts_a_question, terms

ASIDE = "aside"  # in place of a topic: plainly no fact, and no part of the clause beside it
MOST_SENTENCES = 40  # of one message; more than that is a paste
MOST_CLAUSES = 4
LONGEST_STATEMENT = 400  # characters

_AND_OR_BUT = {
    "de": "und|aber",
    "en": "and|but",
    "es": "y|pero",
    "fr": "et|mais",
    "it": "e|ma",
    "nl": "en|maar",
    "pl": "i|ale",
    "pt": "e|mas",
    "ru": "и|но",
}
_PAUSE = re.compile(r"[,;:–—，、] ?(?!\d)| - ")


def sentences_of(text: str) -> list[str]:
    said = sentences(text)
    return said[:3] + said[-3:] if len(said) > MOST_SENTENCES else said  # what was typed around a paste


def statement_in(sentence: str) -> str:
    """The sentence, less a question at its end. Empty if nothing is stated."""
    if len(sentence) > LONGEST_STATEMENT or starts_a_question(sentence):
        return ""
    if is_question(sentence):
        pauses = list(_PAUSE.finditer(sentence))
        asking = next((each for each in pauses if starts_a_question(sentence[each.end() :])), None)
        sentence = sentence[: (asking or pauses[-1]).start()] if pauses else ""
        return sentence if len(sentence.split()) > 2 and "¿" not in sentence else ""
    return sentence if terms(sentence) else ""


def clauses_of(statement: str) -> list[str]:
    """Its clauses, if it may have several."""
    words = _AND_OR_BUT.get(language_of(statement) or ENGLISH, _AND_OR_BUT[ENGLISH])
    clauses = re.split(rf",? (?:{words}) |[,;] (?=(?:I|[Ww]e|[Mm]y|[Oo]ur)\b)", statement)
    return clauses if 1 < len(clauses) <= MOST_CLAUSES and all(" " in each for each in clauses) else []


def stand_apart(topics: Sequence[str]) -> bool:
    """Whether clauses on these topics are kept one by one, so that either can change without the other."""
    if len(set(topics)) < 2 or not all(topic == ASIDE or topic in TOPICS for topic in topics):
        return False
    # A wish keeps its reason: "Text me, I'm deaf".
    return ASIDE in topics or any(TOPICS[each].single and TOPICS[each].kind == "user" for each in topics)


def as_fact(message: Message, words: str, topic: str) -> Fact:
    kind = TOPICS[topic].kind
    return Fact(
        with_dates(words, message.created_at.date()),
        kind,
        TOPICS[topic].category,
        topic=topic,
        quote=words,
        message_id=message.id,
        expires_at=message.created_at + PROJECT_LIFE if kind == "project" else None,
        stated_at=message.created_at,
    )


def span_of(message: Message, words: str) -> tuple[int, int]:
    """Where the words stand. It tells what has been learned from, without a copy of the text."""
    start = own_text(message.content).replace("\n", " ").find(words)
    return start, start + len(words)
