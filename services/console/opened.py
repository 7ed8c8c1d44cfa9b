"""An opened conversation: its transcript, and what is known of the customer."""

from typing import Any

from agent.conversations.summary import what_was_tried
from agent.reports.trace import read_trace
from services.console.access import Visit
from stores.sql import EVERYONE


def opened_conversation(visit: Visit, conversation_id: str, trace: str) -> dict[str, Any]:
    if not conversation_id:
        return {}
    desk = visit.desk
    conversation, messages, ticket = desk.transcripts.read(EVERYONE, conversation_id)
    customer_id, replies = conversation.customer_id, [message.id for message in messages if message.outcome]
    traced = "".join(replies[-1:]) if trace == "last" else trace if trace in replies else ""
    visit.audit("view conversation", f"{customer_id}/{conversation.id}")
    return {
        "conversation": conversation,
        "customer": desk.customers.get(customer_id),
        "messages": messages,
        "ticket": ticket,
        "tried": what_was_tried(messages),
        "attachments": desk.attachments.of(customer_id, conversation.id),
        "memories": desk.recall.ranked(customer_id, None, 50),
        "traced": traced,
        "trace": traced and read_trace(desk.database, customer_id, traced),
    }
