"""The SQL schema. docs/memory.md says what each table holds and for how long."""

from stores.tables.base import Personal, Table, UtcTime, new_id, now
from stores.tables.conversations import (
    ActionRecord,
    Attachment,
    Conversation,
    Digest,
    Mail,
    Message,
    ProcedureRun,
    SeenMail,
)
from stores.tables.customers import Customer, Erasure, Memory
from stores.tables.inbox import SavedReply, Suggestion, Ticket, TicketNote
from stores.tables.knowledge import (
    CachedAnswer,
    Chunk,
    Document,
    DocumentLink,
    FormerAudience,
    Proposal,
    SavedQuestion,
    Section,
    Source,
)
from stores.tables.system import IndexState, Job, SharedValue
from stores.tables.team import AuditEntry, Credential, Operator, RoutingRule, Team

__all__ = [
    "ActionRecord",
    "Attachment",
    "AuditEntry",
    "CachedAnswer",
    "Chunk",
    "Conversation",
    "Credential",
    "Customer",
    "Digest",
    "Document",
    "DocumentLink",
    "Erasure",
    "FormerAudience",
    "IndexState",
    "Job",
    "Mail",
    "Memory",
    "Message",
    "Operator",
    "Personal",
    "ProcedureRun",
    "Proposal",
    "RoutingRule",
    "SavedQuestion",
    "SavedReply",
    "Section",
    "SeenMail",
    "SharedValue",
    "Source",
    "Suggestion",
    "Table",
    "Team",
    "Ticket",
    "TicketNote",
    "UtcTime",
    "new_id",
    "now",
]
