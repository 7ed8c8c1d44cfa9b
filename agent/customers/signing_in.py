"""A visitor who signs in keeps their conversations, tickets and memories."""

from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from agent.customers.privacy import SCRUB
from agent.memory.kinds import TOPICS
from agent.memory.records import INDEX_MEMORIES, end
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Conversation, Customer, Memory, Message, Personal, now


def carry_over(database: Database, visitor_id: str, customer_id: str) -> None:
    tables: list[Any] = Personal.__subclasses__()
    with database.staff() as session:
        lock = update(Customer).values(active_at=now()).returning(Customer)
        locked = {
            id_: session.scalar(lock.where(Customer.id == id_)) for id_ in sorted([visitor_id, customer_id])
        }
        visitor, customer = locked[visitor_id], locked[customer_id]
        if not (visitor and customer):  # another tab was quicker
            return
        customer.left_address = visitor.left_address or customer.left_address
        customer.former_ids = [*customer.former_ids, visitor_id]
        theirs = Message.customer_id == visitor_id
        session.execute(update(Message).where(theirs).values(feed_number=None))  # the feed names the customer
        taken = select(Message.client_id).where(Message.customer_id == customer_id).correlate(None)
        session.execute(update(Message).where(theirs, Message.client_id.in_(taken)).values(client_id=None))
        # Jobs for the visitor will find nobody.
        unlearned = (
            Conversation.customer_id == visitor_id,
            Conversation.learned_position < Conversation.last_position,
        )
        session.execute(update(Conversation).where(*unlearned).values(learn_at=now()))
        session.execute(update(Memory).where(Memory.customer_id == visitor_id).values(indexed=False))
        for table in tables:
            session.execute(
                update(table).where(table.customer_id == visitor_id).values(customer_id=customer_id)
            )
        _keep_the_newer(session, customer_id)
        session.execute(delete(Customer).where(Customer.id == visitor_id))
        enqueue(session, INDEX_MEMORIES, f"index:{customer_id}", customer_id=customer_id)
        enqueue(session, SCRUB, SCRUB, customer_id=visitor_id)


def _keep_the_newer(session: Session, customer_id: str) -> None:
    """Of two memories that say the same, or that cannot both hold."""
    current = select(Memory).where(Memory.customer_id == customer_id, Memory.status == "current")
    newest: dict[str, Memory] = {}
    for memory in session.scalars(current.order_by(Memory.stated_at.desc())).all():
        is_single = memory.topic in TOPICS and TOPICS[memory.topic].single
        if (newer := newest.setdefault(memory.topic if is_single else memory.text, memory)) is not memory:
            end(session, memory, "superseded", newer)
