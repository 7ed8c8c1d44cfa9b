"""The job that answers a stored message from a channel, and delivers the reply there."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agent.conversations.transcript import RELAY, Turn, mail_address, reply_to
from agent.events import Reply
from agent.handoff.deliveries import FORWARD
from agent.handoff.reasons import NO_SUMMARY
from services.channels.channel import Channel
from services.wiring import Desk
from stores.errors import Conflict, NotFound
from stores.jobs import enqueue
from stores.tables import Conversation, Job, Message, Ticket

WITHOUT_TEXT, WITH_A_FILE = "(a message without text)", "(sent with a file)"
FORWARDED = "forwarded"  # a ticket's status


async def relay_reply(desk: Desk, channels: Sequence[Channel], customer_id: str, message_id: str) -> None:
    """Safe to repeat: the reply is made once, and a delivery that was made is not made again."""
    message, conversation, ticket = await to_thread(_load, desk, customer_id, message_id)
    address, turn = str(conversation.channel), turn_of(message)
    [channel] = [each for each in channels if address.startswith(each.prefix)]
    if ticket and ticket.ended_at and not await to_thread(_was_answered_before, desk, message, ticket):
        # It waited while people had the conversation. If they handed it back, it gets a late answer.
        await to_thread(desk.transcripts.hold, turn, None)
        return
    reason = "The customer sent a file." if message.content.endswith((WITHOUT_TEXT, WITH_A_FILE)) else None
    events = desk.agent.answer(replace(turn, handoff_reason=reason))
    [reply] = [event async for event in events if isinstance(event, Reply)]
    _, _, ticket = await to_thread(_load, desk, customer_id, message_id)
    waiting = ticket if ticket and ticket.status == "open" else None
    if not (ticket and ticket.status == FORWARDED) and not await channel.is_with_people(address):
        deliveries = list(enumerate(channel.deliveries(address, message, reply, waiting), 1))
        for done, deliver in deliveries[message.deliveries :]:
            await deliver()
            await to_thread(_note_progress, desk, turn, done)
    if waiting and channel.is_an_inbox:
        await to_thread(end_as_forwarded, desk, waiting.id)


def give_up(desk: Desk, job: Job, cause: str) -> None:
    """A reply that cannot be delivered becomes a ticket, so that somebody sees the customer waiting."""
    if job.kind != RELAY:
        return
    with suppress(NotFound):
        message, conversation, _ = _load(desk, **job.arguments)
        ticket = desk.tickets.open(turn_of(message), f"The reply could not be delivered. {cause}", NO_SUMMARY)
        if mail_address(conversation) is None:
            with desk.database.no_customer() as session:
                enqueue(session, FORWARD, f"{FORWARD}:{ticket.id}", ticket_id=ticket.id)


def end_as_forwarded(desk: Desk, ticket_id: str) -> None:
    with suppress(Conflict):  # the other inbox has told us already
        desk.tickets.release(ticket_id, FORWARDED)


def ticket_since(session: Session, message: Message) -> Ticket | None:
    """The latest ticket that has been open at any time since the message came."""
    since = select(Ticket).where(
        Ticket.conversation_id == message.conversation_id,
        func.coalesce(Ticket.ended_at, message.created_at) >= message.created_at,
    )
    return session.scalar(since.order_by(Ticket.created_at.desc()).limit(1))


def turn_of(message: Message) -> Turn:
    return Turn(message.customer_id, message.conversation_id, message.id, message.position, message.content)


def _load(desk: Desk, customer_id: str, message_id: str) -> tuple[Message, Conversation, Ticket | None]:
    with desk.database.customer(customer_id) as session:
        if not (message := session.get(Message, message_id)):
            raise NotFound("No such message.")
        return message, session.get_one(Conversation, message.conversation_id), ticket_since(session, message)


def _was_answered_before(desk: Desk, message: Message, ticket: Ticket) -> bool:
    with desk.database.customer(message.customer_id) as session:
        reply = reply_to(session, message)
    return reply is not None and reply.created_at < ticket.created_at


def _note_progress(desk: Desk, turn: Turn, done: int) -> None:
    with desk.database.locked_customer(turn.customer_id) as session:
        message = session.get_one(Message, turn.message_id)
        message.deliveries = done
