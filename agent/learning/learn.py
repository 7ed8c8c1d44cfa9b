"""The write path: from a customer's messages to facts, which are then settled against what is known."""

from asyncio import to_thread
from collections.abc import Sequence

from sqlalchemy import select, update

from agent.conversations.transcript import Turn, find_conversation, messages_of, request_learning
from agent.language.quoting import own_text
from agent.learning.extract import Proposal, propose, proven
from agent.learning.reconcile import Reconciler
from agent.learning.statements import own_statements, speaks_of_self
from agent.llm.background import Background
from agent.memory.kinds import Fact
from agent.memory.topics import PASSING, topic_of
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Message, now
from stores.text import is_question, sentences

BATCH = 8  # messages in one prompt
CONTEXT = 2  # messages shown from before them


class Learner:
    def __init__(
        self, database: Database, index: Index, reconciler: Reconciler, background: Background | None
    ) -> None:
        self._database = database
        self._index = index
        self._reconciler = reconciler
        self._background = background

    def schedule(self) -> None:
        """Give each conversation that has gone idle its job."""
        idle = select(Conversation).where(Conversation.learn_at <= now()).order_by(Conversation.learn_at)
        with self._database.staff() as session:
            for conversation in session.scalars(idle.limit(500).with_for_update(skip_locked=True)).all():
                request_learning(session, conversation)

    async def learn(self, customer_id: str, conversation_id: str, *, eagerly: bool = False) -> None:
        """`eagerly` is the `simple` strategy's way: every message goes to the model, whatever its size."""
        conversation, messages = await to_thread(self._unlearned, customer_id, conversation_id)
        model = (
            self._background
            if self._background and (eagerly or await self._background.models.is_capable())
            else None
        )
        new = _new(conversation, messages)
        new = await to_thread(
            lambda: [message for message in new if eagerly or self._says_something(message)]
        )
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            before = [message for message in messages if message.position < batch[0].position][-CONTEXT:]
            proposals = await propose(model, conversation, before, batch) if model else []
            for message in batch:
                facts = await to_thread(self._facts, message, proposals)
                await self._reconciler.reconcile(conversation, message, facts, model)
        if messages:
            await to_thread(self._advance, conversation, messages[-1].position)

    async def save(self, turn: Turn, proposed: str) -> bool:
        """Learn from this very message, now. Only the customer's words can cause a save, whoever asks for it."""
        conversation, message = await to_thread(self._message, turn)
        facts = await to_thread(self._saved_facts, message, proposed)
        record = await self._reconciler.reconcile(conversation, message, facts, None) if facts else []
        return any(entry["memory"] or entry["targets"] for entry in record)

    async def forget(self, turn: Turn, words: str) -> bool:
        """Destroy the memory that the words are about, if there is one. Only a turn does this, never the worker."""
        await self._catch_up(turn)
        _, message = await to_thread(self._message, turn)
        return await to_thread(self._reconciler.forget, message, words)

    async def _catch_up(self, turn: Turn) -> None:
        """What is to be forgotten may still be waiting for the worker."""
        conversation, messages = await to_thread(self._unlearned, turn.customer_id, turn.conversation_id)
        for message in _new(conversation, messages):
            if message.position < turn.position and (facts := await to_thread(self._facts, message, [])):
                await self._reconciler.reconcile(conversation, message, facts, None)

    def _saved_facts(self, message: Message, proposed: str) -> list[Fact]:
        quoted = (
            Proposal(quote=words, fact=proposed, kind="user", category="preference")
            for words in sentences(own_text(message.content))[:20]
        )
        return self._facts(message, []) or self._facts(message, list(quoted))[:1]

    def _facts(self, message: Message, proposals: Sequence[Proposal]) -> list[Fact]:
        """The model's facts that hold up, and the customer's own sentence for whatever those leave out."""
        embedder = self._index.embedder()
        facts = [fact for proposal in proposals if (fact := proven(embedder, proposal, message))]
        covered = {fact.topic for fact in facts}
        return facts + [fact for fact in own_statements(embedder, message) if fact.topic not in covered]

    def _says_something(self, message: Message) -> bool:
        """Small talk and plain questions are not worth a model call."""
        embedder = self._index.embedder()
        statements = [each for each in sentences(own_text(message.content))[:20] if not is_question(each)]
        return bool(own_statements(embedder, message)) or any(
            (speaks_of_self(each) or not each.isascii()) and topic_of(embedder, each) != PASSING
            for each in statements
        )

    def _unlearned(self, customer_id: str, conversation_id: str) -> tuple[Conversation, list[Message]]:
        with self._database.customer(customer_id) as session:
            conversation = find_conversation(session, conversation_id)
            return conversation, messages_of(
                session, conversation_id, conversation.learned_position - CONTEXT
            )

    def _message(self, turn: Turn) -> tuple[Conversation, Message]:
        with self._database.customer(turn.customer_id) as session:
            return find_conversation(session, turn.conversation_id), session.get_one(Message, turn.message_id)

    def _advance(self, conversation: Conversation, position: int) -> None:
        advanced = (
            update(Conversation).where(Conversation.id == conversation.id).values(learned_position=position)
        )
        with self._database.customer(conversation.customer_id) as session:
            session.execute(advanced)


def _new(conversation: Conversation, messages: Sequence[Message]) -> list[Message]:
    said = [each for each in messages if each.role == "user" and not each.resent]
    return [each for each in said if each.position > conversation.learned_position and each.learned is None]
