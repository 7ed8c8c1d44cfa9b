"""Applying one message's facts. They are committed with a mark on the message, so it happens exactly once."""

from asyncio import to_thread
from collections.abc import Sequence
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from agent.learning.decide import ALIKE, INSTRUCTIONS, Decision, Ruling, Similar, decide, to_forget
from agent.llm.background import Background
from agent.memory.kinds import TOPICS, Fact
from agent.memory.recall import current_memories
from agent.memory.records import Memories, destroy, end, insert
from agent.memory.topics import topic_of
from stores.index import Index
from stores.sql import Database
from stores.tables import Conversation, Memory, Message

SHOWN = 3  # similar memories, for the model and the trace


class Reconciler:
    def __init__(self, database: Database, index: Index, memories: Memories) -> None:
        self._database = database
        self._index = index
        self._memories = memories

    async def reconcile(
        self, conversation: Conversation, message: Message, facts: Sequence[Fact], judge: Background | None
    ) -> list[dict[str, Any]]:
        """Returns the record of what was decided, in ids only."""
        rulings: dict[Fact, tuple[Ruling, list[str]]] = {}
        for fact in facts if judge else []:
            similar = await to_thread(self._look, message.customer_id, fact)
            if judge and not decide(fact, similar).is_sure:
                shown = [each.memory for each in similar[:SHOWN] if each.cosine >= ALIKE]
                notes = [f"{number}. {memory.text}" for number, memory in enumerate(shown, 1)]
                question = "\n".join(["Notes:", *notes, f"New fact: {fact.text}"])
                ruling = await judge.ask(conversation, INSTRUCTIONS, question, Ruling)
                rulings[fact] = ruling, [memory.id for memory in shown]
        record = await to_thread(self._apply, message, facts, rulings)
        if facts:
            await to_thread(self._memories.index_now, message.customer_id)
        return record

    def forget(self, message: Message, words: str) -> bool:
        topic = topic_of(self._index.embedder(), words)
        with self._database.locked_customer(message.customer_id) as session:
            similar = self._similar(session, words)
            targets = to_forget(words, topic, similar)
            for memory in targets:
                destroy(session, memory)
            # Marked as learned from, so that the worker takes no fact from the request itself.
            record = [_entry(topic, each.kind, similar, Decision("delete", [each]), None) for each in targets]
            session.get_one(Message, message.id).learned = record
        self._memories.index_now(message.customer_id)
        return bool(targets)

    def _look(self, customer_id: str, fact: Fact) -> list[Similar]:
        with self._database.customer(customer_id) as session:
            return self._similar(session, fact.text)

    def _similar(self, session: Session, text: str) -> list[Similar]:
        known = current_memories(session)
        indexed = {memory.id for memory in known if memory.indexed}
        live, embedder = self._index.live(), self._index.embedder()
        cosines = live.memories.similarities(known[0].customer_id, text, indexed) if indexed else {}
        for memory in known:
            if not memory.indexed:
                cosines[memory.id] = float(embedder.embed_one(memory.text) @ embedder.embed_one(text))
        return sorted((Similar(m, cosines.get(m.id, 0)) for m in known), key=lambda each: -each.cosine)

    def _apply(
        self, message: Message, facts: Sequence[Fact], rulings: dict[Fact, tuple[Ruling, list[str]]]
    ) -> list[dict[str, Any]]:
        # The customer's lock is held from the comparison to the commit, so two tabs cannot both add.
        with self._database.locked_customer(message.customer_id) as session:
            stored = session.get(Message, message.id)
            if stored is None or stored.learned is not None:
                return (stored and stored.learned) or []
            record = []
            for fact in facts:
                similar = self._similar(session, fact.text)
                decision = Decision("nothing") if _was_deleted_since(session, fact) else decide(fact, similar)
                if not decision.is_sure and fact in rulings:
                    decision = _as_ruled(*rulings[fact], similar)
                added = _carry_out(session, message.customer_id, fact, decision)
                record.append(_entry(fact.topic, fact.kind, similar, decision, added))
            stored.learned = record
            return record


def _entry(
    topic: str, kind: str, similar: Sequence[Similar], decision: Decision, added: Memory | None
) -> dict[str, Any]:
    return {
        "topic": topic,
        "kind": kind,
        "similar": [[each.memory.id, round(each.cosine, 2)] for each in similar[:SHOWN]],
        "action": decision.action,
        "targets": [memory.id for memory in decision.targets],
        "memory": added and added.id,
    }


def _as_ruled(ruling: Ruling, shown: list[str], similar: Sequence[Similar]) -> Decision:
    chosen = shown[ruling.number - 1] if 0 < ruling.number <= len(shown) else None
    targets = [each.memory for each in similar if each.memory.id == chosen]
    return Decision(ruling.action, targets) if targets and ruling.action != "add" else Decision("add")


def _was_deleted_since(session: Session, fact: Fact) -> bool:
    """A fact said before a person deleted its like must not come back when the worker gets to it."""
    deleted = exists().where(
        Memory.status == "deleted", Memory.topic == fact.topic, Memory.ended_at > fact.stated_at
    )
    if not (fact.topic in TOPICS and TOPICS[fact.topic].single):  # another issue is another matter
        deleted = deleted.where(Memory.message_id == fact.message_id)
    return bool(session.scalar(select(deleted)))


def _carry_out(session: Session, customer_id: str, fact: Fact, decision: Decision) -> Memory | None:
    # Conversations are learned from as they go idle, which need not be the order in which they were held.
    newer = [memory for memory in decision.targets if memory.stated_at > fact.stated_at]
    older = [memory for memory in decision.targets if memory not in newer]
    if decision.action == "nothing":
        for memory in older:
            if memory.expires_at and fact.expires_at:
                memory.expires_at = max(memory.expires_at, fact.expires_at)
        return None
    if decision.action == "delete":
        for memory in older:
            end(session, memory, "retracted")
        return None
    added = insert(session, customer_id, fact)
    if fact.topic == "resolved" and older:  # "it works now" means little without what was wrong
        added.text = f"Resolved: {older[0].text}"
    for memory in older:
        end(session, memory, "superseded", added)
    if newer:
        end(session, added, "superseded", newer[0])
    return added
