"""Customers: what was believed about each, and correcting, exporting and erasing it."""

from contextlib import suppress
from math import ceil
from typing import Annotated

from fastapi import APIRouter, Query, Response

from agent.conversations.browse import PAGE, find_conversations, find_customers
from agent.conversations.filters import Filters
from agent.customers.names import is_a_sender
from agent.language.secrets import without_secrets
from agent.memory.kinds import MAX_MEMORY_CHARACTERS
from services.api.customers import export_response
from services.api.memories import note_on_secrets
from services.api.senders import export_of_threads
from services.console.access import Admin, AnyOperator, Typed
from services.console.forms import PageNumber, Saving
from stores.errors import InvalidInput, NotFound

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
    threads = desk.customers.same_person(found.id)
    memories = [memory for each in threads for memory in desk.memories.history(each.id)]
    timeline = sorted(memories, key=lambda memory: memory.stated_at)[::-1]
    listing = find_conversations(desk.digests, Filters(customer=found.id))
    return visit.page("customer", customer=found, threads=len(threads), timeline=timeline, listing=listing)


@router.post("/{customer_id}/memories/{memory_id}")
def change_memory(
    customer_id: str, memory_id: str, visit: AnyOperator, saving: Saving, action: Typed, text: Typed = ""
) -> Response:
    memories = visit.desk.memories
    if action == "delete":
        with suppress(NotFound):
            memories.delete(customer_id, memories.history(customer_id, memory_id)[-1].id)
    elif 0 < len(text.strip()) <= MAX_MEMORY_CHARACTERS:
        newest = memories.history(customer_id, memory_id)[-1]
        if newest.text != (wanted := without_secrets(text.strip())):
            if newest.id != memory_id:
                saving.ask_first("this memory", newest.text, wanted)
            memories.correct(customer_id, newest.id, wanted, "staff")
    else:
        raise InvalidInput(f"A memory has 1 to {MAX_MEMORY_CHARACTERS:,} characters.")
    visit.audit("delete memory" if action == "delete" else "correct memory", f"{customer_id}/{memory_id}")
    return visit.done(f"/customers/{customer_id}", (action != "delete" and note_on_secrets(text)) or "")


@router.get("/{customer_id}/export")
def export(customer_id: str, visit: Admin) -> Response:
    threads = visit.desk.customers.same_person(customer_id)
    is_by_mail = is_a_sender(threads[0])
    response = (
        export_of_threads(visit.desk, threads) if is_by_mail else export_response(visit.desk, customer_id)
    )
    visit.audit("export customer", customer_id)
    return response


@router.post("/{customer_id}/erase")
def erase(customer_id: str, visit: Admin) -> Response:
    with suppress(NotFound):
        for each in visit.desk.customers.same_person(customer_id):
            visit.desk.privacy.erase(each.id)
            visit.audit("erase customer", each.id)
    return visit.done("/customers", "The customer has been erased.")
