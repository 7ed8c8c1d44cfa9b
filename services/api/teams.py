"""Teams, and the rules that send a handoff to one."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from agent.handoff.teams import Rule, TeamDetails
from services.access.audit import BACK_END
from services.api.auth import TheDesk, backend_only

router = APIRouter(prefix="/v1", tags=["tickets"], dependencies=[Depends(backend_only)])


class TeamView(TeamDetails):
    name: str


class Routing(BaseModel):
    rules: list[Rule]


@router.get("/teams")
def list_teams(desk: TheDesk) -> dict[str, list[TeamView]]:
    """List the teams."""
    return {"teams": [TeamView.model_validate(each) for each in desk.teams.all()]}


@router.put("/teams/{name}")
def save_team(name: str, body: TeamDetails, desk: TheDesk) -> TeamView:
    """Add a team, or replace its members and addresses."""
    team = desk.teams.save(name, body)
    desk.audit.record(BACK_END, "save team", team.name)
    return TeamView.model_validate(team)


@router.delete("/teams/{name}")
def remove_team(name: str, desk: TheDesk) -> dict[str, str]:
    """Remove a team and its rules. Its open tickets become everyone's."""
    desk.teams.remove(name)
    desk.audit.record(BACK_END, "remove team", name)
    return {"name": name, "status": "deleted"}


@router.get("/routing")
def read_routing(desk: TheDesk) -> Routing:
    """List the rules that send a handoff to a team. The first that fits decides."""
    return Routing(rules=desk.teams.rules())


@router.put("/routing")
def set_routing(body: Routing, desk: TheDesk) -> Routing:
    """Replace those rules."""
    desk.teams.set_rules(body.rules)
    desk.audit.record(BACK_END, "set routing")
    return read_routing(desk)
