"""How many customers finished each procedure, and where the others left."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import and_, case, func, select

from agent.procedures.definition import Procedure
from agent.procedures.runs import Status
from stores.sql import Database
from stores.tables import ProcedureRun, now

QUIET = timedelta(hours=1)  # after this, one who has not answered counts as having left


@dataclass(frozen=True)
class Funnel:
    procedure: Procedure
    by_status: Counter[str]
    by_step: list[Counter[str]]  # without those who walked other steps, before the procedure was changed

    @property
    def has_older_runs(self) -> bool:
        return sum(each.total() for each in self.by_step) < self.by_status.total()


def funnels(database: Database, procedures: Sequence[Procedure], since: datetime) -> list[Funnel]:
    is_quiet = and_(ProcedureRun.status == Status.RUNNING, ProcedureRun.updated_at < now() - QUIET)
    status = case((is_quiet, Status.LEFT.value), else_=ProcedureRun.status)
    runs = select(ProcedureRun.name, ProcedureRun.version, ProcedureRun.step, status.label("status"))
    recent = runs.where(ProcedureRun.created_at >= since).subquery()
    found = {each.name: Funnel(each, Counter(), [Counter() for _ in each.steps]) for each in procedures}
    with database.staff() as session:
        counts: Any = session.execute(select(*recent.c, func.count()).group_by(*recent.c))
        for name, version, step, ending, count in counts:
            if funnel := found.get(name):
                funnel.by_status[ending] += count
                if version == funnel.procedure.version:
                    funnel.by_step[step][ending] += count
    return list(found.values())
