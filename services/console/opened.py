"""An opened conversation: its transcript, its ticket, and what is known of the customer."""

from heapq import merge
from typing import Any

from agent.conversations.summary import what_was_tried
from agent.handoff.deliveries import failed_deliveries
from agent.handoff.notes import notes_of
from agent.handoff.ownership import is_answered_elsewhere, is_owner
from agent.handoff.records import latest_ticket
from agent.handoff.saved_replies import saved_replies
from agent.handoff.suggestions import internal_sources, latest_suggestion
from agent.handoff.views import mark_read
from agent.reports.trace import read_trace
from services.console.access import Visit
from stores.sql import EVERYONE
from stores.tables import Message, TicketNote


def opened_conversation(visit: Visit, conversation_id: str, trace: str) -> dict[str, Any]:
    """`ticket` is one that is with people, and `last_ticket` may also have ended."""
    if not conversation_id:
        return {}
    desk = visit.desk
    mark_read(desk.database, conversation_id, visit.operator.name)
    conversation, messages, ticket = desk.transcripts.read(EVERYONE, conversation_id)
    customer_id, replies = conversation.customer_id, [message.id for message in messages if message.usage]
    with desk.database.customer(customer_id) as session:
        last_ticket = ticket or latest_ticket(session, conversation.id)
        notes = notes_of(session, conversation.id)
        draft = ticket and latest_suggestion(session, ticket)
        internal = internal_sources(session, draft, conversation) if draft else set()
        undelivered = failed_deliveries(session, conversation.id)
    timeline: list[Message | TicketNote] = list(merge(messages, notes, key=lambda each: each.created_at))
    traced = "".join(replies[-1:]) if trace == "last" else trace if trace in replies else ""
    visit.audit("view conversation", f"{customer_id}/{conversation.id}")
    return {
        "conversation": conversation,
        "customer": desk.customers.get(customer_id),
        "timeline": timeline,
        "seen": messages[-1].position if messages else 0,
        "ticket": ticket,
        "last_ticket": last_ticket,
        "is_elsewhere": is_answered_elsewhere(conversation),
        "may_hand_back": desk.rollout.includes(customer_id) and not desk.pause.reason(),
        "may_set_address": desk.settings.smtp_url and not is_answered_elsewhere(conversation),
        "draft": draft,
        "internal": internal,
        "rival": ticket and not is_owner(ticket, visit.operator.name) and ticket.claimed_by,
        "last_event": next((note.text for note in reversed(notes) if not note.author), ""),
        "teams": desk.teams.all(),
        "actions": desk.settling.newest(conversation.id),
        "undelivered": undelivered,
        "colleagues": [each.name for each in desk.operators.all() if each.has_joined],
        "saved_replies": saved_replies(desk.database) if ticket else [],
        "tried": what_was_tried(messages),
        "attachments": desk.attachments.of(customer_id, conversation.id),
        "memories": desk.recall.ranked(customer_id)[:50],
        "traced": traced,
        "trace": traced and read_trace(desk.database, customer_id, traced),
    }
