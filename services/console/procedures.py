"""Each procedure, drawn, with how many customers finished it and where the others left."""

from datetime import timedelta

from fastapi import APIRouter, Response

from agent.procedures.funnel import funnels
from services.console.access import AnyOperator
from stores.tables import now

router = APIRouter()

DAYS = 30


@router.get("/improve/procedures")
def procedures(visit: AnyOperator) -> Response:
    declared = visit.desk.profile_file.profile().procedures
    found = funnels(visit.desk.database, declared, now() - timedelta(DAYS))
    return visit.page("procedures", funnels=found, days=DAYS)
