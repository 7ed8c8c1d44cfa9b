"""Another inbox in which customers write. Its messages are stored at once, and a job answers each."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol

from sqlalchemy import func, select

from agent.conversations.transcript import WITH_PEOPLE, Turn
from agent.events import Reply
from services.wiring import Desk
from stores.errors import NotFound
from stores.tables import Conversation, Message, Ticket

WITHOUT_TEXT = "(a message without text)"

Delivery = Callable[[], Awaitable[None]]


class Channel(Protocol):
    def deliveries(self, address: str, reply: Reply, ticket: Ticket | None) -> Sequence[Delivery]:
        """What to send for this reply, in order. `ticket` is one that now needs a person."""


async def relay_reply(desk: Desk, channel: Channel, customer_id: str, message_id: str) -> None:
    """Safe to repeat: the reply is made once, and a delivery that was made is not made again."""
    message, address, ticket = await to_thread(_load, desk, customer_id, message_id)
    turn = Turn(customer_id, message.conversation_id, message.id, message.position, message.content)
    if ticket and ticket.status not in WITH_PEOPLE:
        await to_thread(desk.transcripts.hold, turn, None)  # it waited while people took over
        return
    reason = (
        "The customer sent a file." if message.content == WITHOUT_TEXT else await to_thread(desk.pause.reason)
    )
    events = desk.agent.answer(replace(turn, handoff_reason=reason))
    [reply] = [event async for event in events if isinstance(event, Reply)]
    _, _, ticket = await to_thread(_load, desk, customer_id, message_id)
    waiting = ticket if ticket and ticket.status == "open" else None
    for done, deliver in list(enumerate(channel.deliveries(address, reply, waiting), 1))[
        message.deliveries :
    ]:
        await deliver()
        await to_thread(_note_progress, desk, turn, done)
    if waiting:
        await to_thread(desk.tickets.release, waiting.id, "forwarded")


def _load(desk: Desk, customer_id: str, message_id: str) -> tuple[Message, str, Ticket | None]:
    """With a ticket that has been open at any time since the message came."""
    with desk.database.customer(customer_id) as session:
        if not (message := session.get(Message, message_id)):
            raise NotFound("No such message.")
        since = select(Ticket).where(
            Ticket.conversation_id == message.conversation_id,
            func.coalesce(Ticket.ended_at, message.created_at) >= message.created_at,
        )
        return (
            message,
            str(session.get_one(Conversation, message.conversation_id).channel),
            session.scalar(since),
        )


def _note_progress(desk: Desk, turn: Turn, done: int) -> None:
    with desk.database.locked_customer(turn.customer_id) as session:
        message = session.get_one(Message, turn.message_id)
        message.deliveries = done
