"""Tickets from another help desk. They can be searched and proposed from, and count in no figure."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal

from sqlalchemy import exists, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from agent.conversations.transcript import PROPOSE, append, clean_message, start_conversation
from agent.customers.directory import Customers
from agent.customers.names import thread_name
from agent.handoff.notes import LONGEST_TAG, MOST_TAGS, as_tag
from agent.improving.proposing import Exchange, Proposer
from agent.language.secrets import masked
from stores.errors import NotFound
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Ticket, TicketNote, now
from stores.text import shorten

IMPORTED = "Imported from another help desk."
MOST_QUESTIONS = 200
TICK = timedelta(milliseconds=1)


@dataclass(frozen=True)
class PastMessage:
    role: Literal["user", "operator", "note"]
    text: str
    author: str | None
    created_at: datetime | None


@dataclass(frozen=True)
class PastTicket:
    id: str  # the old system's
    messages: Sequence[PastMessage]
    customer: str | None  # the id that the company knows them by
    email: str | None
    name: str | None
    subject: str
    owner: str | None
    tags: Sequence[str]
    created_at: datetime | None
    resolved_at: datetime | None


def import_ticket(database: Database, customers: Customers, past: PastTicket) -> bool:
    """False if its id has been imported before."""
    database.check_room()
    with database.staff() as session:
        if session.scalar(select(exists().where(Ticket.external_id == past.id))):
            return False
    thread = thread_name((past.email or "").lower()[:175], hashlib.sha256(past.id.encode()).hexdigest())
    customer_id = customers.find_or_add(past.customer or thread, anonymous=not past.customer)
    known = customers.get(customer_id)
    customers.describe(
        customer_id,
        full_name=known.full_name or past.name,
        left_address=known.left_address or (past.email and past.email.lower()),
    )
    try:
        with database.locked_customer(customer_id) as session:
            _store(session, customer_id, past)
    except IntegrityError:  # another import was quicker
        return False
    return True


def evaluation_questions(database: Database, proposer: Proposer) -> Iterator[Exchange]:
    """From the newest resolved tickets, imported or not: a customer's question, and a person's answer."""
    resolved = select(Ticket.customer_id, Ticket.id).where(
        Ticket.status == "resolved", Ticket.first_reply_at.is_not(None)
    )
    with database.staff() as session:
        tickets = session.execute(resolved.order_by(Ticket.created_at.desc()).limit(5 * MOST_QUESTIONS)).all()

    def distinct() -> Iterator[Exchange]:
        seen = set()
        for customer_id, ticket_id in tickets:
            try:
                exchange = proposer.exchange(customer_id, ticket_id)
            except NotFound:  # erased meanwhile
                continue
            if exchange and exchange.question.casefold() not in seen:
                seen.add(exchange.question.casefold())
                yield exchange

    return islice(distinct(), MOST_QUESTIONS)


def _store(session: Session, customer_id: str, past: PastTicket) -> None:
    opened = min(past.created_at or past.messages[0].created_at or now(), now())
    conversation = start_conversation(session, customer_id)
    ticket = Ticket(
        customer_id=customer_id,
        conversation_id=conversation.id,
        external_id=past.id,
        reason=IMPORTED,
        summary=masked(shorten(past.subject, 2000)),
        status="resolved",
        claimed_by=past.owner,
        tags=sorted({as_tag(tag)[:LONGEST_TAG] for tag in past.tags} - {""})[:MOST_TAGS],
        unread=False,
        created_at=opened,
    )
    session.add(ticket)
    session.flush()
    moment = opened - TICK
    for said in past.messages:
        moment, author = (
            max(said.created_at or moment, moment + TICK),
            said.author or past.owner or "A colleague",
        )
        text = clean_message(said.role, said.text)
        if said.role == "note":
            session.add(
                TicketNote(
                    customer_id=customer_id, ticket_id=ticket.id, author=author, text=text, created_at=moment
                )
            )
        elif said.role == "operator":
            append(session, conversation, said.role, text, author=author, created_at=moment)
            ticket.first_reply_at = ticket.first_reply_at or moment
        else:
            append(session, conversation, said.role, text, left_to_people=True, created_at=moment)
    ticket.ended_at = max(past.resolved_at or moment, moment)
    # What was true of a customer years ago is not remembered, and nothing here is news to them.
    conversation.learned_position = conversation.read_position = conversation.last_position
    conversation.created_at, conversation.closed = opened, True
    if ticket.first_reply_at:
        enqueue(session, PROPOSE, f"{PROPOSE}:imported", customer_id=customer_id, ticket_id=ticket.id)
