"""Accounts and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from services.access.operators import Role, invitation_link
from services.console.access import Admin, Typed, own_address
from services.console.forms import AreYouSure, Pressed
from services.console.spreadsheet import as_csv
from services.console.teams import as_shown
from stores.errors import Conflict

router = APIRouter(prefix="/team")
MOST_EXPORTED = 50_000  # entries of the audit log


@router.get("")
def team(visit: Admin) -> Response:
    return visit.page(
        "team",
        operators=visit.desk.operators.all(),
        teams=visit.desk.teams.all(),
        notices=visit.desk.notices,
        as_shown=as_shown,
        entries=visit.desk.audit.newest(100),
    )


@router.post("/invite")
def invite(
    visit: Admin, name: Typed, role: Annotated[Role, Form()] = "agent", insist: Pressed = False
) -> Response:
    if name.strip().lower() == visit.operator.name:
        raise Conflict("Another admin must reset your own account.")
    if not insist and any(
        each.name == name.strip().lower() and each.has_joined for each in visit.desk.operators.all()
    ):
        raise AreYouSure(
            f"{name.strip()} has an account already. A new invitation signs them out, and their password stops working.",
            "Reset their password",
        )
    account, secret = visit.desk.operators.invite(name, role_if_new=role)
    visit.audit(f"invite as {account.role}", name)
    link = invitation_link(own_address(visit.request), secret)
    return visit.done("/team", f"Send them this link. It works once, for three days: {link}")


@router.post("/role")
def set_role(visit: Admin, name: Typed, role: Annotated[Role, Form()]) -> Response:
    visit.desk.operators.set_role(name, role, visit.operator)
    visit.audit(f"make {role}", name)
    return visit.done("/team", f"{name} is an {role}.")


@router.post("/revoke")
def revoke(visit: Admin, name: Typed) -> Response:
    visit.desk.operators.revoke(name, visit.operator)
    visit.audit("revoke", name)
    return visit.done("/team", "Revoked. Their tickets are back in the queue.")


@router.get("/audit.csv")
def export_audit(visit: Admin) -> Response:
    visit.audit("export audit")
    rows = [
        [each.created_at, each.operator, each.action, each.subject]
        for each in visit.desk.audit.newest(MOST_EXPORTED)
    ]
    return as_csv("audit", ["time", "operator", "action", "subject"], rows, visit.zone)
