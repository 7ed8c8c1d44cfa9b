"""Picking facts without a chat model: the classifier names the topic, and rules for English see what it cannot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.language.detection import ENGLISH, language_of
from agent.language.secrets import mentions_a_secret
from agent.learning.cutting import (
    ASIDE,
    LONGEST_STATEMENT,
    clauses_of,
    sentences_of,
    stand_apart,
    statement_in,
)
from agent.memory.kinds import TOPICS
from agent.memory.topics import FIRM, PASSING, SURE, only_asks, scored_topic
from stores.embeddings import Embedder
from stores.text import normalise

SHORT = 8  # words; a longer sentence is a little like every topic, so it needs a firmer score

_PEOPLE = (
    "(?:sister|brother|m[ou]m|mother|dad|father|parent|wife|husband|partner|son|daughter|friend|colleague|co-?worker"
    "|boss|manager|neighbou?r|client|customer|supplier|aunt|uncle|cousin|grand\\w+|flatmate|roommate|\\w+friend)s?"
)
_ABOUT_ANOTHER = re.compile(
    rf"^\W*(?:\w+, )?(?:(?:my|our|a|one of (?:my|our)) (?:\w+ )?{_PEOPLE}\b(?! (?:id|number|account))|(?:he|she|his|her)\b)"
    rf"|\b(?:for|on behalf of) (?:my|our|a) {_PEOPLE}\b"
)
_NOT_A_FACT = re.compile(
    r"^\W*(?:if|suppose|imagine|say|assuming|let's say|(?:please )?forget)\b|\b(?:maybe|might|perhaps|thinking (?:of|about)|considering"
    r"|wish|wonder\w*|(?:you|your \w+|it) (?:said|says?|told|claims?|thinks?))\b"
)
_FLEETING = re.compile(
    r"\b(?:right now|at the moment|for now|just now|today|tonight|for the (?:day|week|weekend))\b"
)
_STATE = re.compile(
    r"(?:i|we) (?:(?:no longer |don't |do not )?(?:own|use|run|work|live)\b|sold|prefer|have (?!to|been|no|had|\w+ed\b))"
)
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|me|we|our|us|mine)\b")
_REQUEST = re.compile(
    r"^\W*(?:(?:hi|hello|hey|and|also|oh|ok|please|(?:can|could|will|would) you)\W+)*"
    r"(?:remember|note|keep in mind|bear in mind|(?:don['’]t|do not) forget|for the record|for future reference)\b[:,]?"
    r"(?: that)? (?!when|what|me\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Guess:
    topic: str  # a key of TOPICS, or else the words are not kept
    is_sure: bool  # so a model need not be asked
    is_possible: bool = True  # nothing speaks against a fact, though the topic may be unknown


def asks_to_remember(text: str) -> bool:
    return bool(_REQUEST.match(text))


def speaks_of_self(text: str) -> bool:
    return bool(_FIRST_PERSON.search(normalise(text)))


def statements_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each, and whether the customer asked for it to be remembered."""
    for sentence in sentences_of(text):
        if asks_to_remember(sentence) and len(sentence) <= LONGEST_STATEMENT:
            yield _REQUEST.sub("", sentence).rstrip("?"), True
        elif statement := statement_in(sentence):
            yield statement, False


def lasting_statements(embedder: Embedder, text: str) -> Iterator[tuple[str, str]]:
    """Each with its topic."""
    for statement, requested in statements_in(text):
        topics = {each: guess(embedder, each, statement, requested).topic for each in clauses_of(statement)}
        if not stand_apart(list(topics.values())):
            topics = {statement: guess(embedder, statement, statement, requested).topic}
        yield from ((words, topic) for words, topic in topics.items() if topic in TOPICS)


def guess(embedder: Embedder, words: str, statement: str, requested: bool) -> Guess:
    """`words` are the statement, or a clause of it."""
    plain = normalise(words)
    if mentions_a_secret(words):
        return Guess(ASIDE, is_sure=True, is_possible=False)
    if _NOT_A_FACT.search(plain):
        return Guess("", is_sure=False, is_possible=False)
    if _ABOUT_ANOTHER.search(plain):
        return Guess(ASIDE, is_sure=False, is_possible=False)
    topic, score = scored_topic(embedder, words)
    if requested:
        return Guess(topic if topic in TOPICS else "personal", is_sure=True)
    if language_of(words) not in (None, ENGLISH) and score < SURE:
        return Guess("", is_sure=False)
    if only_asks(words, topic):
        return Guess(ASIDE, is_sure=topic == PASSING, is_possible=False)
    if not topic and _STATE.match(plain):
        topic = "personal"
    if topic in TOPICS and TOPICS[topic].kind in ("user", "reference"):
        is_own = speaks_of_self(words) or normalise(statement).startswith(("i ", "i'", "we ", "we'"))
        is_vague = score < FIRM and len(plain.split()) > SHORT and not _STATE.match(plain)
        if not is_own or is_vague or _FLEETING.search(plain):
            return Guess("", is_sure=False, is_possible=not _FLEETING.search(plain))
    return Guess(topic, is_sure=score >= SURE, is_possible=topic != PASSING or score < SURE)
