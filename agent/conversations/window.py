"""What a turn knows of its conversation."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import bindparam, select, union_all
from sqlalchemy.orm import Session

from agent.conversations.transcript import (
    BY_MAIL,
    Said,
    Turn,
    active_ticket,
    find_conversation,
    messages_of,
)
from agent.events import Choice, Outcome
from agent.evidence import OPEN_CHOICE, SEARCH_KNOWLEDGE, Evidence, Note, Result
from agent.memory.kinds import text_for_customer
from agent.memory.recall import current_memories, memory_evidence
from agent.procedures.runs import Run, latest_run
from stores.audiences import ANYONE, Viewer
from stores.sql import Database
from stores.tables import Attachment, Chunk, Document, Memory, Message, Section, Ticket

_FILES = (
    select(Attachment.name, Attachment.text)
    .where(Attachment.conversation_id == bindparam("conversation"))
    .order_by(Attachment.created_at)
)


@dataclass(frozen=True)
class Earlier:
    """An earlier message, with the tool calls that came before it."""

    message: Message
    rounds: list[list[Result]]


@dataclass(frozen=True)
class Window:
    started: date
    preface: list[Evidence]
    has_standing_rules: bool
    summary: str
    earlier: list[Earlier]
    attachments: list[tuple[str, str]]  # name and text
    with_people: bool
    stored_reply: Message | None  # the message was resent, and has been answered already
    viewer: Viewer = ANYONE
    places: frozenset[str] = frozenset()  # of those found before, the ones that they may still be told of
    by_mail: bool = False  # a From address proves nothing, so the message gets no look-up or action
    untold_handoff: str | None = None  # its reason, if this turn opened a ticket and was then cut off
    run: Run | None = None  # of the latest procedure

    def said(self) -> list[Said]:
        return [(entry.message.role, entry.message.content) for entry in self.earlier]

    def on_the_subject(self) -> list[Said]:
        """Without small talk, and with what was searched or opened in place of "Why?", "2" or another language."""
        said = list[Said]()
        for entry in self.earlier:
            calls = [step.call for steps in entry.rounds for step in steps]
            meant = [
                str(value)
                for call in calls
                if call.name in (SEARCH_KNOWLEDGE, OPEN_CHOICE)
                for value in (call.arguments or {}).values()
            ]
            if entry.message.talk and not calls:
                said[-1:] = []
                continue
            if meant:
                said[-1:] = [("user", " ".join(meant))]
            said.append((entry.message.role, entry.message.content))
        return said

    def last_reply(self) -> Message | None:
        return next((each.message for each in self.earlier[-1:] if each.message.role != "user"), None)

    def awaited(self) -> str | None:
        return reply.awaits if (reply := self.last_reply()) else None

    def offered_a_person(self) -> bool:
        reply = self.last_reply()
        return reply is not None and reply.outcome == Outcome.ABSTAINED and not reply.awaits

    def asked_to_forget(self) -> str | None:
        """The id of the memory that the last reply asked about."""
        reply = self.last_reply()
        steps = [step for steps in reply.rounds for step in steps] if reply and reply.awaits else []
        return next(
            (step["evidence"][0]["ref"] for step in steps if step["note"] == Note.ASKS_TO_FORGET), None
        )

    def choices(self) -> list[Choice]:
        """The places that the last reply offered. A procedure's options are none."""
        reply = self.last_reply()
        return [Choice(**each) for each in reply.choices if each["place_id"]] if reply else []

    def titles(self) -> list[str]:
        return [each["title"] for each in reply.choices] if (reply := self.last_reply()) else []

    def has_a_subject(self) -> bool:
        """Whether anything but small talk came before, so that a message may be a follow-up."""
        return bool(self.summary or self.attachments) or any(
            entry.rounds
            or entry.message.citations
            or entry.message.choices
            or entry.message.resent
            or entry.message.role == "operator"
            for entry in self.earlier
        )

    def earlier_results(self) -> list[Evidence]:
        return [
            item
            for entry in self.earlier
            for steps in entry.rounds
            for step in steps
            for item in step.evidence
        ]

    def statements(self) -> list[Evidence]:
        """What the customer and the operators have said, and what is remembered."""
        found = list(self.preface)
        for entry in self.earlier:
            if entry.message.role != "assistant" and not entry.message.resent:
                by_operator = entry.message.role == "operator"
                found.append(Evidence("operator" if by_operator else "customer", entry.message.content))
        return found


def load_window(database: Database, turn: Turn) -> Window:
    with database.customer(turn.customer_id) as session:
        conversation = find_conversation(session, turn.conversation_id)
        messages = messages_of(session, conversation.id, min(conversation.folded_position, turn.position))
        earlier = [message for message in messages if message.position < turn.position]
        steps = [step for message in earlier for steps in message.rounds for step in steps]
        refs = {item["ref"] for step in steps for item in step["evidence"]}
        wanted = Memory.id.in_({*refs, *conversation.preface}) | (Memory.kind == "feedback")
        memories = {row.id: row for row in current_memories(session, wanted)}
        viewer = Viewer(conversation.attributes, is_staff=turn.is_draft)
        refs.update(each["place_id"] for message in earlier[-1:] for each in message.choices)
        places = _still_shown(session, refs, viewer) if refs else frozenset()
        files = session.execute(_FILES, {"conversation": conversation.id})
        attachments = [(name, text) for name, text in files if text]
        was_left = any(each.id == turn.message_id and each.left_to_people for each in messages)
        ticket = active_ticket(session, conversation.id)
        run = latest_run(session, conversation.id) if turn.position > 1 else None
    texts = {id_: text_for_customer(memory) for id_, memory in memories.items()}
    preface = [memories[id_] for id_ in conversation.preface if id_ in memories]
    # A rule given since the conversation began holds from the next message on.
    preface += [
        memory
        for memory in reversed(memories.values())
        if memory.kind == "feedback" and memory not in preface
    ]
    started = conversation.created_at.date()
    return Window(
        started=started,
        preface=[memory_evidence(memory, started) for memory in preface],
        has_standing_rules=any(memory.kind == "feedback" for memory in preface),
        summary=conversation.summary,
        earlier=[
            Earlier(
                message, [[Result.restored(step, texts, places) for step in each] for each in message.rounds]
            )
            for message in earlier
        ],
        attachments=attachments,
        with_people=was_left or ticket is not None,
        viewer=viewer,
        places=places,
        run=run,
        untold_handoff=_untold_handoff(turn, messages, ticket),
        by_mail=any(
            each.id == turn.message_id and (each.client_id or "").startswith(BY_MAIL) for each in messages
        ),
        stored_reply=next((message for message in messages if message.position == turn.position + 1), None),
    )


def _still_shown(session: Session, ids: set[str], viewer: Viewer) -> frozenset[str]:
    places = union_all(
        select(Document.id, Document.full_audience).where(
            Document.id.in_(ids)
        ),  # a correction is its own place
        *(
            select(table.id, Document.full_audience).join(Document).where(table.id.in_(ids))
            for table in (Section, Chunk)
        ),
    )
    return frozenset(id_ for id_, audience in session.execute(places) if viewer.is_in(audience))


def _untold_handoff(turn: Turn, messages: list[Message], ticket: Ticket | None) -> str | None:
    """The ticket came after this message, and nobody has claimed it or said anything since."""
    newest = max(messages, key=lambda message: message.created_at, default=None)
    if not (ticket and newest) or newest.id != turn.message_id or newest.left_to_people:
        return None
    return ticket.reason if ticket.status == "open" and newest.created_at <= ticket.created_at else None
