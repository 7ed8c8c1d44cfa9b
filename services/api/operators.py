"""Console accounts."""

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from services.access.audit import BACK_END
from services.access.operators import Role, invitation_link
from services.api.auth import TheDesk, backend_only
from services.api.shapes import Str
from services.console.access import own_address

router = APIRouter(prefix="/v1/operators", tags=["console"], dependencies=[Depends(backend_only)])


class Invitation(BaseModel):
    name: Str
    role: Role | None = Field(None, description="Without it, an existing account keeps its role.")
    role_if_first: Role = Field("agent", description="Without `role`, that of the very first account.")


@router.post("")
def invite_operator(body: Invitation, request: Request, desk: TheDesk) -> dict[str, str]:
    """Add or restore a console account. Returns a one-time link that sets its password."""
    role_if_new: Role = "agent" if desk.operators.all() else body.role_if_first
    account, secret = desk.operators.invite(body.name, body.role, role_if_new=role_if_new)
    desk.audit.record(BACK_END, f"invite as {account.role}", body.name)
    return {"link": invitation_link(own_address(request), secret)}
