"""Answers that a person gave and the documents lack, waiting for an admin. They go with their conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select

from agent.corrections.mending import Mending
from agent.corrections.placeholders import refuse_placeholders
from agent.corrections.published import Correction
from stores.errors import NotFound
from stores.sql import Database
from stores.tables import Proposal

MOST_LISTED = 100


@dataclass(frozen=True)
class Proposals:
    database: Database
    mending: Mending

    def newest(self) -> list[Proposal]:
        with self.database.staff() as session:
            return list(
                session.scalars(select(Proposal).order_by(Proposal.created_at.desc()).limit(MOST_LISTED))
            )

    def count(self) -> int:
        with self.database.staff() as session:
            return session.scalars(select(func.count(Proposal.id))).one()

    def get(self, proposal_id: str) -> Proposal:
        with self.database.staff() as session:
            if proposal := session.get(Proposal, proposal_id):
                return proposal
        raise NotFound("No such proposal. A colleague may have dealt with it.")

    def approve(
        self, proposal_id: str, question: str, answer: str, wordings: Sequence[str] = (), audience: str = ""
    ) -> Correction:
        """Publishes the text that the admin has read, and perhaps edited."""
        self.get(proposal_id)
        refuse_placeholders(answer)
        correction = self.mending.publish(question, answer, wordings, audience)
        self._delete(proposal_id)
        return correction

    def dismiss(self, proposal_id: str) -> None:
        self._delete(self.get(proposal_id).id)

    def _delete(self, proposal_id: str) -> None:
        with self.database.staff() as session:
            session.execute(delete(Proposal).where(Proposal.id == proposal_id))
