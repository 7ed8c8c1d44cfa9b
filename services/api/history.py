"""Past tickets in, and changes out."""

from asyncio import to_thread
from datetime import tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from agent.history.feed import Changes, Kind, changes_after
from agent.history.past_tickets import evaluation_questions, import_ticket
from services.access.audit import BACK_END
from services.api.auth import TheDesk, backend_only
from services.history.reading import read_tickets
from services.wiring import Desk

router = APIRouter(prefix="/v1/history", tags=["history"], dependencies=[Depends(backend_only)])

UTC = ZoneInfo("UTC")


class Imported(BaseModel):
    imported: int
    skipped: int = Field(description="Their ids had been imported before.")


@router.post("/tickets")
async def import_tickets(request: Request, desk: TheDesk, zone: ZoneInfo = UTC) -> Imported:
    """Import past tickets. The body is a CSV or JSON Lines file, and `zone` is that of times which name none."""
    return await to_thread(import_file, desk, BACK_END, await request.body(), zone)


def import_file(desk: Desk, operator: str, content: bytes, zone: tzinfo) -> Imported:
    tickets = read_tickets(content, zone)
    imported = sum(import_ticket(desk.database, desk.customers, each) for each in tickets)
    desk.audit.record(operator, "import tickets", str(imported))
    return Imported(imported=imported, skipped=len(tickets) - imported)


@router.get("/questions")
def propose_questions(desk: TheDesk) -> dict[str, list[dict[str, Any]]]:
    """Propose up to 200 questions for `frontdesk eval`, from the newest resolved tickets."""
    return {
        "questions": [
            {"question": each.question, "answer": each.answer, "attributes": each.conversation.attributes}
            for each in evaluation_questions(desk.database, desk.proposer)
        ]
    }


@router.get("/changes/{kind}")
def read_changes(
    kind: Kind, desk: TheDesk, after: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 200
) -> Changes:
    """List the `conversations`, `tickets` or `ratings` that have changed since `after`, which is an earlier `next`."""
    return changes_after(desk.digests, kind, after, limit)
