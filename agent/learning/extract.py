"""The facts in a message. The classifier reads first, and a model of 3B parameters or more where it is in doubt."""

from asyncio import to_thread
from dataclasses import dataclass

from agent.language.detection import ENGLISH, language_of
from agent.language.quoting import own_text
from agent.language.secrets import mentions_a_secret
from agent.learning.asking import Asker, topic_under
from agent.learning.cutting import as_fact, clauses_of, stand_apart
from agent.learning.statements import guess, lasting_statements, statements_in
from agent.memory.kinds import TOPICS, Fact
from agent.memory.topics import PASSING, topic_of
from stores.embeddings import Embedder
from stores.tables import Message
from stores.text import sentences, terms

MOST_QUESTIONS = 12  # to the model, about one message
MEANT = 0.4  # the cosine from which a sentence can be what a call to save is about


def plain_facts(embedder: Embedder, message: Message) -> list[Fact]:
    """Those that are found with no model."""
    text = own_text(message.content)
    return _as_facts(message, dict(lasting_statements(embedder, text)))


def facts_meant(embedder: Embedder, message: Message, proposed: str) -> list[Fact]:
    """The customer's own statement that a call to save is about. The caller's wording is never kept."""
    if len(sentences(proposed)) > 1:  # a whole message, which points at none of its sentences
        return []
    text = own_text(message.content)
    statements = list(statements_in(text))
    # A foreign message's words say nothing to the embedder, so only the call's topic can be read.
    is_foreign = len(statements) == 1 and language_of(text) not in (None, ENGLISH)
    likeness = {
        words: float(embedder.embed_one(words) @ embedder.embed_one(proposed))
        + bool(set(terms(words)) & set(terms(proposed))) * MEANT / 2
        for words, requested in statements
        if is_foreign or guess(embedder, words, words, requested).is_possible
    }
    words, topic = max(likeness, key=likeness.__getitem__, default=""), topic_of(embedder, proposed)
    if not words or topic == PASSING or (likeness[words] < MEANT and not (is_foreign and topic)):
        return []
    return _as_facts(message, {words: topic or "personal"})


@dataclass
class Reader:
    """Reads one message with a model."""

    embedder: Embedder
    asker: Asker
    eagerly: bool  # the model is asked even where the classifier is sure
    questions_left: int = MOST_QUESTIONS

    async def facts(self, message: Message) -> list[Fact]:
        found: dict[str, str] = {}
        statements = await to_thread(lambda: list(statements_in(own_text(message.content))))
        for statement, requested in statements:
            clauses = await to_thread(clauses_of, statement)
            topics = {each: await self._topic(each, statement, requested) for each in clauses}
            if not stand_apart(list(topics.values())):
                topics = {statement: await self._topic(statement, statement, requested)}
            found |= topics
        return await to_thread(_as_facts, message, found)

    async def _topic(self, words: str, statement: str, requested: bool) -> str:
        guessed = await to_thread(guess, self.embedder, words, statement, requested)
        if (guessed.is_sure and not self.eagerly) or not self.questions_left:
            return guessed.topic
        self.questions_left -= 1
        heading = await self.asker.heading(words)
        return (
            await to_thread(topic_under, self.embedder, heading, words, guessed) if heading else guessed.topic
        )


def _as_facts(message: Message, topics: dict[str, str]) -> list[Fact]:
    """Whoever picked them, no secret passes here."""
    return [
        as_fact(message, words, topic)
        for words, topic in topics.items()
        if topic in TOPICS and not mentions_a_secret(words)
    ]
