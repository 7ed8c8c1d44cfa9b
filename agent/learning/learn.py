"""The write path: from a customer's messages to facts, which are then settled against what is known."""

from asyncio import to_thread
from collections.abc import Sequence

from sqlalchemy import select, update

from agent.conversations.transcript import BY_MAIL, Turn, find_conversation, messages_of, request_learning
from agent.learning.asking import Asker
from agent.learning.extract import Reader, facts_meant, plain_facts
from agent.learning.forgetting import Forgetting
from agent.learning.pasted import is_from_our_pages
from agent.learning.reconcile import Reconciler
from agent.llm.background import Background
from agent.memory.kinds import Fact
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Message, now

BATCH = 8  # messages read before any is settled, since a model is quickest at one kind of question in a row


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
        """`eagerly` is the `simple` strategy's way: the model reads every statement, however plain."""
        conversation, new = await to_thread(self._unlearned, customer_id, conversation_id)
        background = self._background
        asker = (
            Asker(background, conversation) if new and background and await background.understands() else None
        )
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            found = [await self._read(message, asker, eagerly) for message in batch]
            for message, facts in zip(batch, found, strict=True):
                await self._reconciler.reconcile(message, facts, asker)
            await to_thread(self._advance, conversation, batch[-1].position)

    async def save(self, turn: Turn, proposed: str) -> bool:
        """Learn from this very message, now. Only the customer's words can be saved, whoever asks for it."""
        message, embedder = await to_thread(self._message, turn), await to_thread(self._index.embedder)
        facts = await to_thread(
            lambda: plain_facts(embedder, message) + facts_meant(embedder, message, proposed)
        )
        record = await self._reconciler.reconcile(message, await to_thread(self._own, message, facts), None)
        return any(entry["memory"] or entry["targets"] for entry in record)

    async def to_forget(self, turn: Turn, words: str) -> Forgetting | None:
        """The memory that the words are about, if there is one."""
        # It may still be waiting for the worker, which must not learn it afterwards, nor from the request.
        conversation, waiting = await to_thread(self._unlearned, turn.customer_id, turn.conversation_id)
        for message in waiting:
            if message.position < turn.position:
                await self._reconciler.reconcile(message, await self._read(message, None), None)
        await to_thread(self._advance, conversation, turn.position)
        return await to_thread(self._reconciler.to_forget, await to_thread(self._message, turn), words)

    def forget(self, turn: Turn, memory_id: str) -> str:
        """Only a turn does this, never the worker. Returns what the memory said."""
        return self._reconciler.forget(self._message(turn), memory_id)

    async def _read(self, message: Message, asker: Asker | None, eagerly: bool = False) -> Sequence[Fact]:
        embedder = await to_thread(self._index.embedder)
        reading = (
            Reader(embedder, asker, eagerly).facts(message)
            if asker
            else to_thread(plain_facts, embedder, message)
        )
        return await to_thread(self._own, message, await reading)

    def _own(self, message: Message, facts: Sequence[Fact]) -> list[Fact]:
        return [
            fact
            for fact in facts
            if not is_from_our_pages(self._database, self._index, fact.quote, message.content)
        ]

    def _unlearned(self, customer_id: str, conversation_id: str) -> tuple[Conversation, list[Message]]:
        with self._database.customer(customer_id) as session:
            conversation = find_conversation(session, conversation_id)
            messages = messages_of(session, conversation_id, conversation.learned_position)
        return conversation, [each for each in messages if _is_their_word(conversation, each)]

    def _message(self, turn: Turn) -> Message:
        with self._database.customer(turn.customer_id) as session:
            return session.get_one(Message, turn.message_id)

    def _advance(self, conversation: Conversation, position: int) -> None:
        behind = update(Conversation).where(
            Conversation.id == conversation.id, Conversation.learned_position < position
        )
        with self._database.customer(conversation.customer_id) as session:
            session.execute(behind.values(learned_position=position))


def _is_their_word(conversation: Conversation, message: Message) -> bool:
    """A client's history proves nothing, and nor does the From address of an e-mail that answers a chat."""
    is_mailed_in = not conversation.channel and (message.client_id or "").startswith(BY_MAIL)
    return message.role == "user" and not (message.resent or is_mailed_in)
