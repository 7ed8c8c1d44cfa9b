"""Whom a ticket is announced to. Each notice is a job."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from stores.jobs import enqueue
from stores.tables import Team, Ticket, new_id

# Kinds of job:
WEBHOOK, EMAIL_TEAM, EMAIL_CUSTOMER = "webhook", "email_team", "email_customer"
CONFIRM_ADDRESS, ASK_SATISFACTION = "confirm_address", "ask_satisfaction"

OPENED, MOVED, OVERDUE = "opened", "moved", "overdue"


@dataclass(frozen=True)
class Notices:
    """What the environment has set up."""

    email_to: str | None = None
    webhook_url: str | None = None
    can_mail: bool = False
    can_post: bool = False
    has_links: bool = False  # a mail can lead back to this server

    def addresses(self, session: Session, ticket: Ticket, event: str) -> dict[str, str]:
        """By kind of job: the team's own, or else everyone's. Everyone has heard of a ticket that is moved."""
        team = session.scalar(select(Team).where(Team.name == ticket.team))
        own = {EMAIL_TEAM: team.email, WEBHOOK: team.webhook_url} if team else {}
        shared = {EMAIL_TEAM: self.email_to, WEBHOOK: self.webhook_url} if event != MOVED else {}
        possible = {EMAIL_TEAM: self.can_mail, WEBHOOK: self.can_post}
        return {
            kind: to for kind, can in possible.items() if can and (to := own.get(kind) or shared.get(kind))
        }

    def tell_team(self, session: Session, ticket: Ticket, event: str) -> None:
        for kind in self.addresses(session, ticket, event):
            enqueue(session, kind, f"{kind}:{ticket.id}", ticket_id=ticket.id, event=event, notice=new_id())
