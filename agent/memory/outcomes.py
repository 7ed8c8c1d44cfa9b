"""What is remembered of a ticket that a person has resolved."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.language.dates import with_dates
from agent.language.secrets import without_secrets
from agent.memory.kinds import PROJECT_LIFE, Fact
from agent.memory.recall import current_memories
from agent.memory.records import end, insert
from stores.tables import Memory, Message, Ticket, now
from stores.text import shorten

READ_CHARACTERS = 2000


def remember_resolution(session: Session, ticket: Ticket, resolution: str) -> None:
    """Close the conversation's open matters. Replies to the customer are never kept: they may hold anything."""
    said_here = select(Message.id).where(Message.conversation_id == ticket.conversation_id)
    matters = current_memories(session, Memory.kind == "project", Memory.message_id.in_(said_here))
    if not (matters or resolution.strip()):
        return
    issue = ticket.summary.partition("\n")[0].removeprefix("Issue: ")
    text = f"Resolved: {shorten(_fit_to_keep(issue, ticket.created_at), 200)}"
    fact = Fact(text, "project", "issue", "staff", "resolved", expires_at=now() + PROJECT_LIFE)
    if note := shorten(_fit_to_keep(resolution, now()), 300):
        fact = replace(fact, text=f"{text} Outcome: {note}", public_text=text)
    memory = insert(session, ticket.customer_id, fact)
    for matter in matters:
        end(session, matter, "superseded", memory)


def _fit_to_keep(text: str, said: datetime) -> str:
    return with_dates(without_secrets(text.strip()[:READ_CHARACTERS]), said.date())
