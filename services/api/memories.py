"""What is remembered about a customer."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from agent.language.secrets import without_secrets
from agent.memory.kinds import (
    MAX_MEMORY_CHARACTERS,
    USUAL_CATEGORY,
    Category,
    Fact,
    Kind,
    Source,
)
from services.api.auth import AnyCaller
from services.api.shapes import FromRow, Moment, Str
from stores.tables import Memory

router = APIRouter(prefix="/v1/customers/{customer}/memories", tags=["memories"])


class NewMemory(BaseModel):
    text: Str = Field(max_length=MAX_MEMORY_CHARACTERS, pattern=r"\S")
    kind: Kind = "user"
    category: Category | None = None
    expires_at: Moment | None = Field(None, description="UTC, unless it has an offset.")


class Correction(BaseModel):
    text: Str = Field(max_length=MAX_MEMORY_CHARACTERS, pattern=r"\S")


class MemoryView(FromRow):
    id: str
    text: str
    kind: str
    category: str
    source: str
    stated_at: datetime
    expires_at: datetime | None


class StoredMemory(MemoryView):
    note: str | None = Field(None, description="Set if a secret was withheld from the text.")


class MemoryPage(BaseModel):
    memories: list[MemoryView]
    total: int
    next: str | None = Field(description="The `after` of the next page, if there is one.")


class VersionView(MemoryView):
    status: str
    quote: str
    message_id: str | None
    superseded_by: str | None
    ended_at: datetime | None


@router.post("")
def add_memory(customer: str, body: NewMemory, caller: AnyCaller) -> StoredMemory:
    """Store a memory as given, with any secret withheld. It is searchable on return."""
    fact = Fact(
        body.text,
        body.kind,
        body.category or USUAL_CATEGORY[body.kind],
        source="customer" if caller.customer else "staff",
        expires_at=body.expires_at,
    )
    return _stored(caller.desk.memories.add(caller.customer_id(customer, add=True), fact), body.text)


@router.get("")
def list_memories(
    customer: str,
    caller: AnyCaller,
    q: Annotated[str | None, Query(max_length=MAX_MEMORY_CHARACTERS)] = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    after: Annotated[int, Query(ge=0)] = 0,
) -> MemoryPage:
    """List the current memories: the best for `q` first, or the newest. `after` is the `next` of the page before."""
    memories = _shown(caller.desk.recall.ranked(caller.customer_id(customer), q and q.strip()), caller)
    return MemoryPage(
        memories=[MemoryView.model_validate(memory) for memory in memories[after : after + limit]],
        total=len(memories),
        next=str(after + limit) if after + limit < len(memories) else None,
    )


@router.get("/history")
def read_all_history(customer: str, caller: AnyCaller) -> dict[str, list[VersionView]]:
    """List all that was believed, when, and from which message."""
    versions = caller.desk.memories.history(caller.customer_id(customer))
    return {"history": [VersionView.model_validate(version) for version in _shown(versions, caller)]}


@router.get("/{memory_id}/history")
def read_history(customer: str, memory_id: str, caller: AnyCaller) -> dict[str, list[VersionView]]:
    """List one memory's versions, oldest first."""
    versions = caller.desk.memories.history(caller.customer_id(customer), memory_id)
    return {"history": [VersionView.model_validate(version) for version in _shown(versions, caller)]}


@router.patch("/{memory_id}")
def correct_memory(customer: str, memory_id: str, body: Correction, caller: AnyCaller) -> StoredMemory:
    """Supersede a memory with a corrected one, which has a new id."""
    source: Source = "customer" if caller.customer else "staff"
    return _stored(
        caller.desk.memories.correct(caller.customer_id(customer), memory_id, body.text, source), body.text
    )


@router.delete("/{memory_id}")
def delete_memory(customer: str, memory_id: str, caller: AnyCaller) -> dict[str, str]:
    """Destroy a memory and its earlier versions."""
    caller.desk.memories.delete(caller.customer_id(customer), memory_id)
    return {"id": memory_id, "status": "deleted"}


def _stored(memory: Memory, given: str) -> StoredMemory:
    return StoredMemory.model_validate(memory).model_copy(update={"note": note_on_secrets(given)})


def note_on_secrets(given: str) -> str | None:
    is_whole = without_secrets(given) == given
    return (
        None
        if is_whole
        else "A password, key or card number was withheld. The rest is stored as it was typed."
    )


def _shown(memories: Sequence[Memory], caller: AnyCaller) -> list[Memory]:
    return [memory for memory in memories if not (caller.customer and memory.for_staff)]
