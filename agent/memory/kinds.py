"""The kinds of memory, and a fact on its way to becoming one."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from stores.tables import Memory, now

Kind = Literal["user", "feedback", "project", "reference"]
Category = Literal["plan", "stack", "issue", "preference"]
Source = Literal["customer", "staff"]

MAX_MEMORY_CHARACTERS = 2000
PROJECT_LIFE = timedelta(days=60)
USUAL_CATEGORY: dict[Kind, Category] = {
    "user": "plan",
    "feedback": "preference",
    "project": "issue",
    "reference": "stack",
}


@dataclass(frozen=True)
class Topic:
    kind: Kind
    category: Category
    single: bool = False  # a customer has one at a time, so a new one replaces the old


TOPICS = {
    "plan": Topic("user", "plan", single=True),
    "location": Topic("user", "preference", single=True),
    "name": Topic("user", "preference", single=True),
    "role": Topic("user", "plan", single=True),
    "personal": Topic("user", "preference"),
    "setup": Topic("user", "stack"),
    "contact": Topic("feedback", "preference", single=True),
    "language": Topic("feedback", "preference", single=True),
    "style": Topic("feedback", "preference"),
    "reference": Topic("reference", "stack"),
    "issue": Topic("project", "issue"),
    "resolved": Topic("project", "issue"),
}


@dataclass(frozen=True)
class Fact:
    text: str
    kind: Kind
    category: Category
    source: Source = "customer"
    topic: str = ""
    quote: str = ""
    message_id: str | None = None
    expires_at: datetime | None = None
    stated_at: datetime = field(default_factory=now)
    public_text: str | None = None


def text_for_customer(memory: Memory) -> str:
    return memory.text if memory.public_text is None else memory.public_text
