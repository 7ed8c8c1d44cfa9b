"""The agent's drafts on a ticket, and what operators make of them."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from agent.conversations.transcript import find_conversation
from agent.events import Citation, Usage
from agent.handoff.ownership import claim
from agent.handoff.records import locked_active_ticket, locked_ticket
from stores.audiences import Viewer
from stores.sql import Database
from stores.tables import Conversation, Document, Message, Suggestion, Ticket
from stores.text import terms

UNCHANGED, EDITED, DISCARDED, NO_ANSWER = "unchanged", "edited", "discarded", "no_answer"


def keep_suggestion(
    database: Database, ticket_id: str, position: int, text: str, citations: Sequence[Citation], usage: Usage
) -> None:
    """Stores a draft in place of any unused one. It is dropped if a message came while it was being written."""
    with locked_ticket(database, ticket_id) as (session, ticket):
        conversation = find_conversation(session, ticket.conversation_id)
        conversation.background_usage = {
            name: conversation.background_usage.get(name, 0) + value for name, value in asdict(usage).items()
        }
        if ticket.ended_at or _was_more_said(session, ticket, position):
            return
        is_repeated = (Suggestion.fate == NO_ANSWER) & (Suggestion.position == position)
        session.execute(
            delete(Suggestion).where(
                Suggestion.ticket_id == ticket.id, Suggestion.fate.is_(None) | is_repeated
            )
        )
        session.add(
            Suggestion(
                customer_id=ticket.customer_id,
                ticket_id=ticket.id,
                position=position,
                text=text,
                citations=[asdict(citation) for citation in citations],
                fate=None if text else NO_ANSWER,
            )
        )


def latest_suggestion(session: Session, ticket: Ticket) -> Suggestion | None:
    """None if a message has come since it was drafted."""
    drafts = select(Suggestion).where(Suggestion.ticket_id == ticket.id)
    latest = session.scalar(drafts.order_by(Suggestion.created_at.desc()).limit(1))
    return latest if latest and not _was_more_said(session, ticket, latest.position) else None


def settle_suggestion(session: Session, ticket: Ticket, reply: str = "") -> Suggestion | None:
    """Records the waiting draft's fate. A reply that keeps half of the draft's words counts as an edit."""
    draft = session.scalar(
        select(Suggestion).where(Suggestion.ticket_id == ticket.id, Suggestion.fate.is_(None))
    )
    if draft:
        words = set(terms(draft.text))
        is_edit = 2 * len(words.intersection(terms(reply))) >= max(len(words), 1)
        draft.fate = UNCHANGED if reply.split() == draft.text.split() else EDITED if is_edit else DISCARDED
    return draft


def discard_suggestion(database: Database, ticket_id: str, operator: str) -> None:
    with locked_active_ticket(database, ticket_id) as (session, ticket):
        claim(session, ticket, operator)
        settle_suggestion(session, ticket)


def internal_sources(session: Session, draft: Suggestion, conversation: Conversation) -> set[str]:
    """The documents that it cites, and of which its customer may not be told."""
    cited = {each["document"] for each in draft.citations}
    audiences = session.execute(select(Document.name, Document.full_audience).where(Document.name.in_(cited)))
    return cited - {name for name, audience in audiences if Viewer(conversation.attributes).is_in(audience)}


def _was_more_said(session: Session, ticket: Ticket, position: int) -> bool:
    later = exists().where(Message.conversation_id == ticket.conversation_id, Message.position > position)
    return bool(session.scalar(select(later)))
