"""What is remembered about a customer."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from agent.memory.kinds import (
    MAX_MEMORY_CHARACTERS,
    USUAL_CATEGORY,
    Category,
    Fact,
    Kind,
    Source,
    is_for_staff,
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


class VersionView(MemoryView):
    status: str
    quote: str
    message_id: str | None
    superseded_by: str | None
    ended_at: datetime | None


@router.post("")
def add_memory(customer: str, body: NewMemory, caller: AnyCaller) -> MemoryView:
    """Store a memory as given, with any secret withheld. It is searchable on return."""
    fact = Fact(
        body.text,
        body.kind,
        body.category or USUAL_CATEGORY[body.kind],
        source="customer" if caller.customer else "staff",
        expires_at=body.expires_at,
    )
    return MemoryView.model_validate(caller.desk.memories.add(caller.customer_id(customer, add=True), fact))


@router.get("")
def list_memories(
    customer: str,
    caller: AnyCaller,
    q: Annotated[str | None, Query(max_length=MAX_MEMORY_CHARACTERS)] = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> dict[str, list[MemoryView]]:
    """List the current memories: the best for `q` first, or the newest first."""
    memories = caller.desk.recall.ranked(caller.customer_id(customer), q and q.strip(), limit)
    return {"memories": [MemoryView.model_validate(memory) for memory in _shown(memories, caller)]}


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
def correct_memory(customer: str, memory_id: str, body: Correction, caller: AnyCaller) -> MemoryView:
    """Supersede a memory with a corrected one, which has a new id."""
    source: Source = "customer" if caller.customer else "staff"
    return MemoryView.model_validate(
        caller.desk.memories.correct(caller.customer_id(customer), memory_id, body.text, source)
    )


@router.delete("/{memory_id}")
def delete_memory(customer: str, memory_id: str, caller: AnyCaller) -> dict[str, str]:
    """Destroy a memory and its earlier versions."""
    caller.desk.memories.delete(caller.customer_id(customer), memory_id)
    return {"id": memory_id, "status": "deleted"}


def _shown(memories: Sequence[Memory], caller: AnyCaller) -> list[Memory]:
    return [memory for memory in memories if not (caller.customer and is_for_staff(memory))]
