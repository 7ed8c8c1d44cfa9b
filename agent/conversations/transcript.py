"""Storing what is said, once and in order."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, exists, select, update
from sqlalchemy.orm import Session

from agent.language.cards import mask_cards
from agent.language.secrets import masked
from agent.memory.recall import preface_ids
from agent.procedures.runs import Run, Status, end_run, keep_run
from stores.audiences import Attributes
from stores.errors import Conflict, InvalidInput, NotFound, TooLarge
from stores.jobs import enqueue
from stores.sql import Database
from stores.tables import Conversation, Message, Ticket, new_id, now

MAX_MESSAGE_CHARACTERS = 32_000
TURN_LEASE = timedelta(seconds=12)
STILL_TYPING = timedelta(seconds=3)  # in another inbox's chat, a reply waits this long for more
VERBATIM = 10  # messages that are never folded
LEARN, SUMMARISE, RELAY, PROPOSE = "learn", "fold", "relay", "propose"  # kinds of job, by their stored names
WITH_PEOPLE = ("open", "claimed")
MAILTO = "mailto:"  # begins the channel of a conversation held by e-mail
BY_MAIL = "mail:"  # begins the client_id of a message that came by e-mail

_SAID = select(Message).where(Message.conversation_id == bindparam("conversation"))
_AFTER = _SAID.where(Message.position > bindparam("position")).order_by(Message.position)
_AT = _SAID.where(Message.position == bindparam("position"))
_ACTIVE_TICKET = select(Ticket).where(
    Ticket.conversation_id == bindparam("conversation"), Ticket.status.in_(WITH_PEOPLE)
)

Said = tuple[str, str]  # role and content


@dataclass(frozen=True)
class Turn:
    """A customer's message, stored and waiting. The position after it is kept for its reply."""

    customer_id: str
    conversation_id: str
    message_id: str
    position: int
    text: str
    handoff_reason: str | None = None  # if it is to go straight to a person
    may_act: bool = True  # not in a rehearsal, a draft for an operator, or for a sender who is unproven
    is_draft: bool = False  # so it saves no memory and opens no ticket
    shows_away: bool = False  # the client says when the office opens, so the reply need not
    messages: tuple[str, ...] = ()  # that make up the text, if several are answered at once


class Transcripts:
    def __init__(self, database: Database, *, learn_after: timedelta) -> None:
        self._database = database
        self._learn_after = learn_after

    def receive(
        self,
        customer_id: str,
        text: str,
        *,
        conversation_id: str | None = None,
        history: Sequence[Said] = (),
        client_id: str | None = None,
        channel: str | None = None,
        original: str | None = None,
        attributes: Attributes | None = None,
    ) -> Turn:
        """A message from another inbox, its `channel`, is answered by a job. Without `attributes`, the last stay."""
        text = clean_message("user", text)
        history = [(role, clean_message(role, content)) for role, content in history if content.strip()]
        with self._database.locked_customer(customer_id) as session:
            message = client_id and session.scalar(select(Message).where(Message.client_id == client_id))
            if message and message.content != text:
                raise Conflict("That message_id was already used for another message.")
            if message and not reply_to(session, message):
                message.answering_until = now() + TURN_LEASE
            if not message:
                if conversation_id:
                    conversation = find_conversation(session, conversation_id)
                else:
                    known = _in_channel(session, channel) if channel else _matching(session, history)
                    conversation = known or start_conversation(session, customer_id, history)
                # All that changes is set first, so that the conversation's row is written once.
                conversation.learn_at, conversation.closed = now() + self._learn_after, False
                conversation.last_position += 2
                message = append(
                    session,
                    conversation,
                    "user",
                    text,
                    client_id=client_id,
                    position=conversation.last_position - 1,
                    answering_until=now() + TURN_LEASE,
                    original=original and masked(original),
                )
                if ticket := active_ticket(session, conversation.id):
                    ticket.unread, ticket.waiting_since = True, ticket.waiting_since or message.created_at
                if channel:
                    conversation.channel = channel
                    enqueue(
                        session,
                        RELAY,
                        f"relay:{conversation.id}",
                        timedelta() if channel.startswith(MAILTO) else STILL_TYPING,
                        customer_id=customer_id,
                        message_id=message.id,
                    )
            if attributes is not None:
                find_conversation(session, message.conversation_id).attributes = attributes
            return Turn(customer_id, message.conversation_id, message.id, message.position, text)

    def start(self, customer_id: str) -> Conversation:
        with self._database.locked_customer(customer_id) as session:
            return start_conversation(session, customer_id)

    def attributes(self, scope: str, conversation_id: str) -> Attributes:
        with self._database.customer(scope) as session:
            return find_conversation(session, conversation_id).attributes

    def rate(self, scope: str, message_id: str, rating: str | None) -> None:
        reply = update(Message).where(Message.id == message_id, Message.role != "user")
        reply = reply.values(rating=rating, rated_at=now(), feed_number=None)
        with self._database.customer(scope) as session:
            if not (conversation_id := session.scalar(reply.returning(Message.conversation_id))):
                raise NotFound("No such reply.")
            find_conversation(session, conversation_id).change_id = new_id()

    def earlier_turns_are_done(self, turn: Turn) -> bool:
        """Whether every earlier message of the conversation has had its turn."""
        earlier = exists().where(
            Message.conversation_id == turn.conversation_id,
            Message.position < turn.position,
            Message.id != turn.message_id,  # a late answer's turn comes after its own message
            Message.answering_until > now(),
        )
        with self._database.customer(turn.customer_id) as session:
            return not session.scalar(select(earlier))

    def hold(self, turn: Turn, lease: timedelta | None = TURN_LEASE) -> None:
        """Keep later messages waiting. It lapses by itself if this process dies."""
        held = update(Message).where(Message.id == turn.message_id, Message.answering_until.is_not(None))
        with self._database.customer(turn.customer_id) as session:
            session.execute(held.values(answering_until=lease and now() + lease))

    def end_procedure(self, turn: Turn, status: Status) -> None:
        with self._database.customer(turn.customer_id) as session:
            end_run(session, turn.conversation_id, status)

    def leave_to_people(self, turn: Turn) -> Message | None:
        """Returns the reply that a resent message had already, if it has one."""
        return self.reply(turn, None)

    def reply(
        self,
        turn: Turn,
        content: str | None,
        *,
        opened_ticket: bool = False,
        unanswered: bool = False,
        took_a_choice: bool = False,
        run: Run | None = None,
        **details: Any,
    ) -> Message | None:
        """Store the reply, unless a person took over before it went out. A resent message keeps its first."""
        with self._database.locked_customer(turn.customer_id) as session:
            conversation = find_conversation(session, turn.conversation_id)
            question = session.get_one(Message, turn.message_id)
            question.answering_until, question.unanswered = None, unanswered
            if first := reply_to(session, turn):
                return first
            if content is None or (not opened_ticket and active_ticket(session, conversation.id)):
                question.left_to_people = True  # also if it is resent later
                conversation.change_id = new_id()
                return None
            if took_a_choice:  # which answers the message that was offered it
                before = select(Message).where(
                    Message.conversation_id == conversation.id, Message.role == "user"
                )
                before = before.where(Message.position < question.position).order_by(Message.position.desc())
                for asked in session.scalars(before.limit(1)):
                    asked.unanswered = False
            if conversation.last_position - conversation.folded_position >= 2 * VERBATIM:
                ids = {"customer_id": turn.customer_id, "conversation_id": conversation.id}
                enqueue(session, SUMMARISE, conversation.id, **ids)
            reply = append(session, conversation, "assistant", content, position=turn.position + 1, **details)
            if run:
                keep_run(session, run, reply)
            return reply

    def read(
        self, scope: str, conversation_id: str, after: int = 0
    ) -> tuple[Conversation, list[Message], Ticket | None]:
        with self._database.customer(scope) as session:
            conversation = find_conversation(session, conversation_id)
            return (
                conversation,
                messages_of(session, conversation.id, after),
                active_ticket(session, conversation.id),
            )


def clean_message(role: str, text: str) -> str:
    """Our side may have reason to send a password, such as a temporary one."""
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise TooLarge(f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters; this has {len(text):,}.")
    if not text.strip():
        raise InvalidInput("The message is empty.")
    return masked(text) if role == "user" else mask_cards(text)


def find_conversation(session: Session, conversation_id: str) -> Conversation:
    if conversation := session.get(Conversation, conversation_id):
        return conversation
    raise NotFound("No such conversation.")


def start_conversation(session: Session, customer_id: str, history: Sequence[Said] = ()) -> Conversation:
    conversation = Conversation(customer_id=customer_id, preface=preface_ids(session))
    session.add(conversation)
    session.flush()
    for role, content in history:
        append(session, conversation, role, content, resent=True)
    return conversation


def append(session: Session, conversation: Conversation, role: str, content: str, **details: Any) -> Message:
    if "position" not in details:
        conversation.last_position += 1
        details["position"] = conversation.last_position
    conversation.updated_at = now()
    conversation.fingerprint = _fingerprint([(role, content)], conversation.fingerprint)
    message = Message(
        customer_id=conversation.customer_id,
        conversation_id=conversation.id,
        role=role,
        content=content,
        **details,
    )
    session.add(message)
    session.flush()
    return message


def messages_of(session: Session, conversation_id: str, after: int = 0) -> list[Message]:
    return list(session.scalars(_AFTER, {"conversation": conversation_id, "position": after}))


def reply_to(session: Session, turn: Turn | Message) -> Message | None:
    return session.scalar(_AT, {"conversation": turn.conversation_id, "position": turn.position + 1})


def active_ticket(session: Session, conversation_id: str) -> Ticket | None:
    return session.scalar(_ACTIVE_TICKET, {"conversation": conversation_id})


def mail_address(conversation: Conversation) -> str | None:
    """Where replies go, if the conversation is held by e-mail. Empty if the sender gave no usable address."""
    channel = conversation.channel or ""
    return channel.removeprefix(MAILTO) if channel.startswith(MAILTO) else None


def _in_channel(session: Session, channel: str) -> Conversation | None:
    return session.scalar(select(Conversation).where(Conversation.channel == channel))


def _matching(session: Session, history: Sequence[Said]) -> Conversation | None:
    if not history:
        return None
    same = select(Conversation).where(Conversation.fingerprint == _fingerprint(history))
    return session.scalar(same.order_by(Conversation.updated_at.desc()).limit(1))


def _fingerprint(messages: Iterable[Said], so_far: str = "") -> str:
    for role, content in messages:
        if role != "operator":  # an OpenAI client never sees these, so it cannot resend them
            so_far = hashlib.sha256(
                json.dumps([so_far, role, mask_cards(content).strip()]).encode()
            ).hexdigest()
    return so_far


def request_learning(session: Session, conversation: Conversation) -> int:
    conversation.learn_at = None
    ids = {"customer_id": conversation.customer_id, "conversation_id": conversation.id}
    return enqueue(session, LEARN, f"learn:{conversation.customer_id}", **ids)
