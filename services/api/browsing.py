"""Searching every customer's conversations."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel, Field

from agent.conversations.browse import PAGE, Found, find_conversations
from agent.conversations.filters import Filters
from agent.conversations.resolution import Resolution
from agent.customers.names import display_name
from services.api.auth import TheDesk, backend_only
from stores.search import Excerpt

router = APIRouter(prefix="/v1", tags=["conversations"], dependencies=[Depends(backend_only)])


class Search(Filters):
    limit: int = Field(PAGE, ge=1, le=1000)
    after: str = Field("", description="The `next` of the page before.")


class Listed(BaseModel):
    id: str
    customer: str
    customer_name: str
    anonymous: bool
    question: str = Field(description="The last one with a subject of its own, or else the first message.")
    excerpt: Excerpt | None = Field(description="Where `q` was found.")
    topic: str
    resolution: Resolution | None = Field(description="Null until it is quiet, and if it counts as nothing.")
    outcomes: list[str]
    ratings: list[str]
    closed: bool
    created_at: datetime
    ended_at: datetime = Field(description="The time of its last message.")


class Page(BaseModel):
    conversations: list[Listed]
    next: str | None
    pending: int = Field(description="Conversations not searched yet, just after an upgrade or a restore.")


@router.get("/conversations")
def list_conversations(search: Annotated[Search, Query()], desk: TheDesk) -> Page:
    """Search and filter conversations, the last begun first."""
    listing = find_conversations(desk.digests, search, search.after, search.limit)
    return Page(
        conversations=[_listed(each) for each in listing.found], next=listing.next, pending=listing.pending
    )


def _listed(found: Found) -> Listed:
    digest = found.digest
    return Listed(
        id=digest.conversation_id,
        customer=found.customer.name,
        customer_name=display_name(found.customer),
        anonymous=found.customer.anonymous,
        question=digest.question,
        excerpt=found.excerpt,
        topic=digest.topic,
        resolution=found.resolution,
        outcomes=digest.outcomes.split(),
        ratings=digest.ratings.split(),
        closed=digest.closed,
        created_at=digest.created_at,
        ended_at=digest.ended_at,
    )
