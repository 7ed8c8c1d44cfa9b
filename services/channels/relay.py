"""The job that answers a stored message from a channel, and delivers the reply there."""

from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from agent.conversations.transcript import RELAY, Turn, mail_address, messages_of, reply_to
from agent.events import Reply
from agent.handoff.deliveries import FORWARD
from agent.handoff.reasons import NO_SUMMARY
from agent.handoff.waiting import MOST_MESSAGES
from services.channels.channel import Channel
from services.wiring import Desk
from stores.errors import Conflict, NotFound
from stores.jobs import enqueue
from stores.tables import Conversation, Job, Message, Ticket

WITHOUT_TEXT, WITH_A_FILE = "(a message without text)", "(sent with a file)"
MAILED = "-mailed"  # ends the client_id of an e-mail that another inbox passed on
MOST_MAILS_A_DAY = 10  # from one address, that the agent answers
TOO_MANY = f"This address has sent more than {MOST_MAILS_A_DAY} e-mails in a day."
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
    burst = await to_thread(_burst, desk, message) if channel.is_an_inbox else [message]
    if not burst:
        await to_thread(desk.transcripts.hold, turn, None)
        return
    turn, reason = await to_thread(desk.agent.as_one_turn, burst), await to_thread(_why_a_person, desk, burst)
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


def _burst(desk: Desk, message: Message) -> list[Message]:
    """The unanswered messages up to this one. Empty if a later one has come, whose job answers them all."""
    with desk.database.customer(message.customer_id) as session:
        said = messages_of(session, message.conversation_id, message.position - 2 * MOST_MESSAGES)
        if reply_to(session, message):
            return [message]
        ended = session.scalar(
            select(func.max(Ticket.ended_at)).where(Ticket.conversation_id == message.conversation_id)
        )
    if any(each.position > message.position and each.role == "user" for each in said):
        return []
    waiting = takewhile(
        lambda each: (
            each.role == "user" and not each.left_to_people and not (ended and each.created_at < ended)
        ),
        (each for each in reversed(said) if each.position < message.position),
    )
    return [*reversed(list(waiting)), message]


def _why_a_person(desk: Desk, burst: Sequence[Message]) -> str | None:
    last = burst[-1]
    if any(each.content.endswith((WITHOUT_TEXT, WITH_A_FILE)) for each in burst):
        return "The customer sent a file."
    if not (last.client_id or "").endswith(MAILED):
        return None
    # A robot that does not mark its replies would write for ever.
    today = select(func.count(Message.id)).where(
        Message.client_id.endswith(MAILED), Message.created_at > last.created_at - timedelta(days=1)
    )
    with desk.database.customer(last.customer_id) as session:
        return TOO_MANY if session.scalars(today).one() > MOST_MAILS_A_DAY else None


def _was_answered_before(desk: Desk, message: Message, ticket: Ticket) -> bool:
    with desk.database.customer(message.customer_id) as session:
        reply = reply_to(session, message)
    return reply is not None and reply.created_at < ticket.created_at


def _note_progress(desk: Desk, turn: Turn, done: int) -> None:
    with desk.database.locked_customer(turn.customer_id) as session:
        message = session.get_one(Message, turn.message_id)
        message.deliveries = done
