"""The messages that a customer is still waiting on, and having the agent answer them late."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from agent.conversations.transcript import TURN_LEASE, find_conversation, messages_of
from agent.events import Outcome
from agent.handoff.ownership import is_answered_elsewhere
from agent.handoff.reasons import Reason
from stores.jobs import enqueue
from stores.tables import Message, Ticket, now

ANSWER_LATE = "answer_late"
MOST_MESSAGES = 30


def waiting_messages(messages: Sequence[Message], ticket: Ticket) -> list[Message]:
    """The customer's last messages, back to one that the agent or a person answered."""
    waiting: list[Message] = []
    for message in reversed(messages):
        is_new = message.created_at >= ticket.created_at
        # After a handoff for any other reason, the agent has read the message, and would give up again.
        went_unread = message.outcome == Outcome.ESCALATED and (
            (ticket.reason == Reason.PAUSED and (is_new or not waiting))
            or (ticket.reason == Reason.ASKED_FOR_A_PERSON and is_new)
        )
        if message.role == "user" and not message.resent:
            waiting.append(message)
        elif message.outcome != Outcome.WITH_HUMAN and not went_unread:
            break
    return waiting[:MOST_MESSAGES][::-1]


def request_late_answer(
    session: Session, ticket: Ticket, *, resumed: bool = False, parting: Message | None = None
) -> None:
    """Queues the answer and reserves its position, so that the customer's next message comes after it.

    An operator's `parting` word, sent with the hand-back, is no answer.
    """
    conversation = find_conversation(session, ticket.conversation_id)
    messages = messages_of(session, conversation.id)
    waiting = waiting_messages([each for each in messages if each is not parting], ticket)
    if not waiting or is_answered_elsewhere(conversation):
        return
    last = waiting[-1]
    position = last.position
    if last is not messages[-1]:  # a notice, or a parting word, has the place after it
        position = conversation.last_position
        conversation.last_position += 1
    last.answering_until = now() + TURN_LEASE
    enqueue(
        session,
        ANSWER_LATE,
        f"{ANSWER_LATE}:{ticket.conversation_id}",
        ticket_id=ticket.id,
        first=waiting[0].position,
        position=position,
        resumed=resumed,
    )
