"""Facts in the customer's own sentences. This needs no model, and so can invent nothing."""

import re
from collections.abc import Iterator

from agent.language.dates import with_absolute_dates
from agent.language.masking import MASK
from agent.language.quoting import own_text
from agent.memory.kinds import PROJECT_LIFE, TOPICS, Fact
from agent.memory.topics import PASSING, only_asks, topic_of
from stores.embeddings import Embedder
from stores.tables import Message
from stores.text import is_question, normalise, sentences

MAX_SENTENCES = 40  # of one message; more than that is a paste
MAX_STATEMENT_CHARACTERS = 400

_SECRET = re.compile(
    r"\b(?:pass(?:word|code|phrase)s?|pwd|pin|cvv|cvc|security code|(?:api|secret|private|access) (?:key|token)"
    rf"|ssn|social security|iban)\b|{re.escape(MASK)}"
)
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
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|me|we|our|us|mine)\b")
_REQUEST = re.compile(
    r"^\W*(?:(?:hi|hello|hey|and|also|oh|ok|please|(?:can|could|will|would) you)\W+)*"
    r"(?:remember|note|keep in mind|bear in mind|(?:don't|do not) forget|for the record|for future reference)\b[:,]?"
    r"(?: that)? (?!when|what|me\b)",
    re.IGNORECASE,
)
_OPENER = re.compile(
    r"^(?:(?:hi|hello|hey|sorry|actually|oh|well|also|by the way|btw|i meant?|(?:as|like) i said)\W+)+(?=\w)"
)
_STATE = re.compile(
    r"(?:i|we) (?:(?:no longer |don't |do not )?(?:own|use|run|work|live)\b|sold|prefer|have (?!to|been|no|had))"
)
_JOINT = re.compile(r",? (?:and|but) (?=\w)|[,;] (?=(?:I|[Ww]e|[Mm]y|[Oo]ur)\b)")
_SUBJECT = re.compile(r"(?:I|we)\b", re.IGNORECASE)
_TRAILING_QUESTION = re.compile(
    r"[,;:–—-] +(?=(?:so |and |but )?(?:how|what|why|when|where|can|could|is|do|does|should)\b)"
)


def asks_to_remember(text: str) -> bool:
    return bool(_REQUEST.match(text.replace("’", "'")))


def may_be_kept(words: str) -> bool:
    """Not a secret, a supposition, hearsay, or news of someone else."""
    return not any(pattern.search(normalise(words)) for pattern in (_SECRET, _ABOUT_ANOTHER, _NOT_A_FACT))


def mentions_a_secret(text: str) -> bool:
    return bool(_SECRET.search(normalise(text)))


def speaks_of_self(text: str) -> bool:
    return bool(_FIRST_PERSON.search(normalise(text)))


def own_statements(embedder: Embedder, message: Message) -> list[Fact]:
    facts = []
    for words, topic in lasting_statements(embedder, own_text(message.content)):
        kind, category = TOPICS[topic].kind, TOPICS[topic].category
        facts.append(
            Fact(
                with_absolute_dates(words, message.created_at.date()),
                kind,
                category,
                topic=topic,
                quote=words,
                message_id=message.id,
                expires_at=message.created_at + PROJECT_LIFE if kind == "project" else None,
                stated_at=message.created_at,
            )
        )
    return facts


def lasting_statements(embedder: Embedder, text: str) -> Iterator[tuple[str, str]]:
    """Each with its topic."""
    said = sentences(text)
    if len(said) > MAX_SENTENCES:
        said = said[:3] + said[-3:]  # what was typed around it
    for sentence in said:
        requested = asks_to_remember(sentence)
        if requested:
            sentence = _REQUEST.sub("", sentence.replace("’", "'")).rstrip("?")
        elif is_question(sentence):
            sentence = _TRAILING_QUESTION.split(sentence)[0]
            if is_question(sentence):
                continue
        if len(sentence) <= MAX_STATEMENT_CHARACTERS and not _NOT_A_FACT.search(normalise(sentence)):
            for words in _parts(embedder, sentence):
                if topic := _lasting_topic(embedder, words, requested):
                    yield words, topic


def _lasting_topic(embedder: Embedder, words: str, requested: bool) -> str:
    if not may_be_kept(words):
        return ""
    core = _OPENER.sub("", normalise(words))
    topic = topic_of(embedder, core) or ("personal" if _STATE.match(core) else "")
    if requested:
        return topic if topic in TOPICS else "personal"
    if topic in ("", PASSING) or only_asks(core, topic):
        return ""
    if TOPICS[topic].kind in ("project", "feedback"):
        return topic
    return topic if speaks_of_self(words) and not _FLEETING.search(normalise(words)) else ""


def _parts(embedder: Embedder, sentence: str) -> list[str]:
    """Two facts in a sentence are kept apart, so that either can change without the other."""
    for joint in list(_JOINT.finditer(sentence))[:3]:
        first, second = sentence[: joint.start()], sentence[joint.end() :]
        if not speaks_of_self(second.split()[0]):
            subject = _SUBJECT.match(first)
            if not subject or not re.match(
                r"(?:manage|run|use|live|work|have|own|prefer|look|handle|am|are|want|need|would)\b", second
            ):
                continue
            second = f"{subject[0]} {second}"
        topic = {part: topic_of(embedder, part) for part in (first, second)}
        fit = {may_be_kept(part) and not only_asks(part, topic[part]) for part in topic}
        if len(set(topic.values()) & TOPICS.keys()) == 2 or len(fit) == 2:
            return [first, *_parts(embedder, second)]
    return [sentence]
