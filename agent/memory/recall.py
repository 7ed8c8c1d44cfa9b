"""Reading memories."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import Session

from agent.evidence import Evidence
from agent.memory.kinds import text_for_customer
from agent.memory.records import Memories
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.scoring import bm25, rescale
from stores.sql import Database
from stores.tables import Memory, now
from stores.text import normalise, terms

PROFILE_LINES = 2
BUDGET_CHARACTERS = 600  # about 150 tokens
MOST_RECALLED, MOST_LISTED = 3, 20
RELEVANT = 0.3  # the cosine at which a memory that shares no word still counts
RECENCY_WEIGHT, HALF_LIFE_DAYS = 0.05, 30
CONTEXT_WEIGHT, SAME_OCCASION = 0.4, timedelta(minutes=30)
_NEWEST_FIRST = select(Memory).where(Memory.status == "current").order_by(Memory.stated_at.desc(), Memory.id)
_ONGOING = re.compile(
    r"\b(?:again|still|same (?:thing|problem|issue|error)|(?:is|'s|came|come) back|last time|as before|earlier"
    r"|any (?:news|update)|my (?:issue|case|ticket|problem|request|complaint)|(?:talk\w*|spoke) about)\b"
)
_EVERYTHING = re.compile(
    r"\b(?:(?:about|remember|know|(?:have|hold|keep|stored?|saved|got) on) me|everything you (?:know|remember))\b"
)


@dataclass(frozen=True)
class Match:
    memory: Memory
    score: float
    is_relevant: bool


class Recall:
    def __init__(self, database: Database, index: Index, memories: Memories) -> None:
        self._database = database
        self._index = index
        self._memories = memories

    def ranked(self, customer_id: str, query: str | None = None) -> list[Memory]:
        """Current memories: best first, or newest first when there is no query."""
        memories = self._current(customer_id)
        return [match.memory for match in self._matches(memories, query)] if query else memories

    def relevant(self, customer_id: str, query: str) -> list[Memory]:
        """What bears on the message, within the budget."""
        memories = self._current(customer_id)
        found = [match.memory for match in self._matches(memories, query) if match.is_relevant]
        if _ONGOING.search(normalise(query)) and not any(memory.kind == "project" for memory in found):
            matters = [memory for memory in memories if memory.kind == "project"]
            found = sorted(matters, key=lambda memory: memory.topic == "resolved")[:1] + found
        sizes = accumulate(len(memory.text) for memory in found[:MOST_RECALLED])
        return found[: max(sum(size <= BUDGET_CHARACTERS for size in sizes), 1)]

    def _current(self, customer_id: str) -> list[Memory]:
        with self._database.customer(customer_id) as session:
            held = session.scalars(_NEWEST_FIRST).all()
        unexpired = [each for each in held if not each.expires_at or each.expires_at > now()]
        if len(unexpired) < len(held):
            self._memories.prune(customer_id)
        return unexpired

    def _matches(self, memories: list[Memory], query: str) -> list[Match]:
        if not memories:
            return []
        try:
            ids = {memory.id for memory in memories}
            cosines = self._index.live().memories.similarities(memories[0].customer_id, query, ids)
        except IndexUnavailable:
            cosines = {}  # words and recency still work
        keywords = bm25(set(terms(query)), {memory.id: terms(memory.text) for memory in memories})
        meaning, words = rescale({m.id: cosines.get(m.id, 0) for m in memories}), rescale(keywords)
        own = [(meaning[memory.id] + words[memory.id]) / 2 for memory in memories]
        matches, moment = [], now()
        for place, memory in enumerate(memories):
            # What was said just before or after a match often completes it.
            context = [
                own[other]
                for other in (place - 1, place + 1)
                if 0 <= other < len(memories)
                and abs(memories[other].stated_at - memory.stated_at) <= SAME_OCCASION
            ]
            recency = 0.5 ** (max((moment - memory.stated_at).days, 0) / HALF_LIFE_DAYS)
            lift = CONTEXT_WEIGHT * max(max(context, default=0) - own[place], 0)
            is_relevant = keywords[memory.id] > 0 or cosines.get(memory.id, 0) >= RELEVANT
            matches.append(Match(memory, own[place] + lift + RECENCY_WEIGHT * recency, is_relevant))
        return sorted(matches, key=lambda match: -match.score)


def asks_for_everything(text: str) -> bool:
    return bool(_EVERYTHING.search(normalise(text)))


def current_memories(session: Session, *conditions: ColumnElement[bool]) -> list[Memory]:
    unexpired = or_(Memory.expires_at.is_(None), Memory.expires_at > now())
    return list(session.scalars(_NEWEST_FIRST.where(unexpired, *conditions)))


def preface_ids(session: Session) -> list[str]:
    """Every standing rule, and the newest lines of the profile."""
    memories = current_memories(session, Memory.kind.in_(["feedback", "user"]))
    profile = [memory.id for memory in memories if memory.kind == "user"]
    return [memory.id for memory in memories if memory.kind == "feedback"] + profile[:PROFILE_LINES]


def memory_evidence(memory: Memory, today: date) -> Evidence:
    """Code works out the age, so that a model's "six days ago" can be checked."""
    stated = memory.stated_at.date()
    days = (today - stated).days
    age = "today" if days < 1 else "yesterday" if days == 1 else f"{days} days ago"
    return Evidence("memory", text_for_customer(memory), f"{stated}, {age}", memory.id)
