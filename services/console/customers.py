"""Customers: what was believed about each, and correcting, exporting and erasing it."""

from math import ceil
from typing import Annotated

from fastapi import APIRouter, Query, Response

from agent.conversations.browse import PAGE, find_conversations, find_customers
from agent.conversations.filters import Filters
from agent.memory.kinds import MAX_MEMORY_CHARACTERS
from services.api.customers import export_response
from services.api.memories import note_on_secrets
from services.console.access import Admin, AnyOperator, Typed
from services.console.parameters import PageNumber
from stores.errors import InvalidInput

router = APIRouter(prefix="/customers")


@router.get("")
def customers(
    visit: AnyOperator, q: Annotated[str, Query(max_length=500)] = "", page: PageNumber = 1
) -> Response:
    found, total = find_customers(visit.desk.database, q.strip(), page)
    visit.audit("view customers")
    return visit.page("customers", customers=found, total=total, q=q, page=page, pages=ceil(total / PAGE))


@router.get("/{customer_id}")
def customer(customer_id: str, visit: AnyOperator) -> Response:
    desk, found = visit.desk, visit.desk.customers.get(customer_id)
    visit.audit("view customer", found.id)
    timeline = desk.memories.history(found.id)[::-1]
    listing = find_conversations(desk.digests, Filters(customer=found.id))
    return visit.page("customer", customer=found, timeline=timeline, listing=listing)


@router.post("/{customer_id}/memories/{memory_id}")
def change_memory(
    customer_id: str, memory_id: str, visit: AnyOperator, action: Typed, text: Typed = ""
) -> Response:
    if action == "delete":
        visit.desk.memories.delete(customer_id, memory_id)
    elif 0 < len(text.strip()) <= MAX_MEMORY_CHARACTERS:
        visit.desk.memories.correct(customer_id, memory_id, text.strip(), "staff")
    else:
        raise InvalidInput(f"A memory has 1 to {MAX_MEMORY_CHARACTERS:,} characters.")
    visit.audit("delete memory" if action == "delete" else "correct memory", f"{customer_id}/{memory_id}")
    return visit.done(f"/customers/{customer_id}", (action != "delete" and note_on_secrets(text)) or "")


@router.get("/{customer_id}/export")
def export(customer_id: str, visit: Admin) -> Response:
    response = export_response(visit.desk, customer_id)
    visit.audit("export customer", customer_id)
    return response


@router.post("/{customer_id}/erase")
def erase(customer_id: str, visit: Admin) -> Response:
    visit.desk.privacy.erase(visit.desk.customers.get(customer_id).id)
    visit.audit("erase customer", customer_id)
    return visit.done("/customers", "The customer has been erased.")
