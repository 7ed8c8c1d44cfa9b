"""Who viewed, changed, exported or erased what."""

from datetime import timedelta

from sqlalchemy import exists, select

from stores.sql import Database
from stores.tables import AuditEntry, now

SAME_VISIT = timedelta(minutes=10)
BACK_END = "back end"  # the operator's name on what is done with the back-end key


class Audit:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, operator: str, action: str, subject: str = "") -> None:
        """A page that refreshes itself counts as one view."""
        entry = {"operator": operator, "action": action, "subject": subject}
        same = [getattr(AuditEntry, name) == value for name, value in entry.items()]
        seen = select(exists().where(*same, AuditEntry.created_at > now() - SAME_VISIT))
        with self._database.no_customer() as session:
            if not (action.startswith("view") and session.scalar(seen)):
                session.add(AuditEntry(**entry))

    def newest(self, limit: int) -> list[AuditEntry]:
        with self._database.no_customer() as session:
            return list(
                session.scalars(select(AuditEntry).order_by(AuditEntry.created_at.desc()).limit(limit))
            )
