"""Applying one message's facts. Each is committed with an entry on the message, so it happens exactly once."""

from asyncio import to_thread
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from agent.learning.asking import Asker
from agent.learning.cutting import span_of
from agent.learning.decide import Decision, Similar, decide, in_doubt
from agent.learning.forgetting import Forgetting, to_forget
from agent.learning.likeness import MOST, Likeness
from agent.memory.kinds import TOPICS, Fact
from agent.memory.recall import current_memories
from agent.memory.records import Memories, destroy, end, insert
from agent.memory.topics import topic_of
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Memory, Message

SHOWN = 3  # similar memories, in the trace

Entry = dict[str, Any]  # what was decided about one fact, in ids only
Rulings = Mapping[str, bool]  # by a memory's id: whether the model says that the fact replaces it


class Reconciler:
    def __init__(self, database: Database, index: Index, memories: Memories) -> None:
        self._database = database
        self._index = index
        self._memories = memories

    async def reconcile(self, message: Message, facts: Sequence[Fact], asker: Asker | None) -> list[Entry]:
        record = []
        for fact in facts:
            rulings = await self._ask(asker, message, fact) if asker else None
            if entry := await to_thread(self._apply, message, fact, rulings):
                record.append(entry)
        if facts:
            await to_thread(self._memories.index_now, message.customer_id)
        return record

    def to_forget(self, message: Message, words: str) -> Forgetting | None:
        embedder = self._index.embedder()
        ended = select(Memory).where(Memory.status.in_(["superseded", "retracted"]))
        with self._database.customer(message.customer_id) as session:
            current, earlier = current_memories(session), session.scalars(ended).all()
        similar = self._likeness(message, words, len(current) + MOST).ranked(current)
        similar += [
            Similar(each, float(embedder.embed_one(each.text) @ embedder.embed_one(words)))
            for each in earlier
        ]
        theirs = [each for each in similar if not each.memory.for_staff]
        return to_forget(words, message.content, topic_of(embedder, words), theirs)

    def forget(self, message: Message, memory_id: str) -> str:
        """Returns what it said, or nothing if it has gone already."""
        with self._database.locked_customer(message.customer_id) as session:
            if not (memory := session.get(Memory, memory_id)) or not (text := memory.text):
                return ""
            destroy(session, memory)
            stored = session.get_one(Message, message.id)
            entry = _entry(memory.topic, memory.kind, [], Decision("delete", [memory]), None)
            stored.learned = [*(stored.learned or []), entry]
        self._memories.index_now(message.customer_id)
        return text

    async def _ask(self, asker: Asker, message: Message, fact: Fact) -> Rulings:
        """This is done first, since no lock may be held while a model thinks."""
        rulings = {}
        for memory in await to_thread(self._in_doubt, message, fact):
            if (replaces := await asker.replaces(memory.text, fact.quote)) is not None:
                rulings[memory.id] = replaces
            if replaces:
                break
        return rulings

    def _in_doubt(self, message: Message, fact: Fact) -> list[Memory]:
        earlier = _entry_for(message, fact)
        if earlier and not earlier["memory"]:
            return []
        likeness = self._likeness(message, fact.quote)
        with self._database.customer(message.customer_id) as session:
            similar = likeness.similar(session, fact, but=earlier and earlier["memory"])
        return in_doubt(fact, similar)

    def _likeness(self, message: Message, text: str, most: int = MOST) -> Likeness:
        return Likeness.measured(self._database, self._index, message.customer_id, text, most)

    def _apply(self, message: Message, fact: Fact, rulings: Rulings | None) -> Entry | None:
        while True:
            likeness = self._likeness(message, fact.quote)
            # The customer's lock is held from the decision to the commit, so two tabs cannot both add.
            with self._database.locked_customer(message.customer_id) as session:
                if not likeness.is_outdated(session):
                    return _settle(session, message, fact, rulings, likeness)


def _settle(
    session: Session, message: Message, fact: Fact, rulings: Rulings | None, likeness: Likeness
) -> Entry | None:
    stored = session.get(Message, message.id)
    if stored is None or (rulings is not None and _was_overtaken(session, stored)):
        return None
    earlier = _entry_for(stored, fact)
    saved = session.get(Memory, earlier["memory"]) if earlier and earlier["memory"] else None
    # What a turn saved was compared by rule alone, so the model may still find what it replaces.
    if earlier and not (rulings and saved and saved.status == "current"):
        return earlier
    similar = likeness.similar(session, fact, but=saved and saved.id)
    is_unwanted = _was_deleted_since(session, fact)
    decision = Decision("nothing") if is_unwanted else decide(fact, similar, rulings or {})
    added = _carry_out(session, message.customer_id, fact, decision, saved)
    entry = _entry(fact.topic, fact.kind, similar, decision, added)
    entry["span"] = span_of(message, fact.quote)
    stored.learned = [*(each for each in stored.learned or [] if each is not earlier), entry]
    return entry


def _entry(
    topic: str, kind: str, similar: Sequence[Similar], decision: Decision, added: Memory | None
) -> Entry:
    return {
        "topic": topic,
        "kind": kind,
        "similar": [[each.memory.id, round(each.cosine, 2)] for each in similar[:SHOWN]],
        "action": decision.action,
        "targets": [memory.id for memory in decision.targets],
        "memory": added and added.id,
    }


def _entry_for(message: Message, fact: Fact) -> Entry | None:
    """The entry that covers any of its words. One with no span covers the whole message."""
    start, stop = span_of(message, fact.quote)
    entries: list[Entry] = message.learned or []
    for entry in entries:
        first, last = entry.get("span", (start, stop))
        if first < stop and start < last:
            return entry
    return None


def _was_overtaken(session: Session, message: Message) -> bool:
    """While the model read the message, the customer asked to forget, perhaps this very fact."""
    return session.get_one(Conversation, message.conversation_id).learned_position >= message.position


def _was_deleted_since(session: Session, fact: Fact) -> bool:
    """A fact said before a person deleted its like must not come back when the worker gets to it."""
    deleted = exists().where(
        Memory.status == "deleted", Memory.topic == fact.topic, Memory.ended_at > fact.stated_at
    )
    if not TOPICS[fact.topic].single:  # another issue is another matter
        deleted = deleted.where(Memory.message_id == fact.message_id)
    return bool(session.scalar(select(deleted)))


def _carry_out(
    session: Session, customer_id: str, fact: Fact, decision: Decision, saved: Memory | None
) -> Memory | None:
    """`saved` is the fact's memory, if a turn has stored it already."""
    # Conversations are learned from as they go idle, which need not be the order in which they were held.
    newer = [memory for memory in decision.targets if memory.stated_at > fact.stated_at]
    older = [memory for memory in decision.targets if memory not in newer]
    if decision.action == "nothing" and not saved:
        for memory in older:
            if memory.expires_at and fact.expires_at:
                memory.expires_at = max(memory.expires_at, fact.expires_at)
        return None
    if decision.action == "delete":
        for memory in older:
            end(session, memory, "retracted")
        return saved
    added = saved or insert(session, customer_id, fact)
    if fact.topic == "resolved" and older and not saved:  # "it works now" means little without what was wrong
        added.text = f"Resolved: {older[0].text}"
    for memory in older:
        end(session, memory, "superseded", added)
    if newer:
        end(session, added, "superseded", newer[0])
    return added
