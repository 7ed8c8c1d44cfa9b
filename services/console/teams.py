"""Teams, on the Team page, and the rules that send handoffs to them, on the Agent page."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response

from agent.handoff.teams import Rule, TeamDetails, team_name
from services.api.shapes import Str
from services.console.access import Admin, Typed
from services.console.forms import Saving, checked, version_of
from stores.audiences import read_audience
from stores.errors import NotFound
from stores.tables import Team

router = APIRouter()


def as_shown(team: Team | TeamDetails) -> list[str]:
    return [str(each) for each in (*sorted(team.members), team.email, team.webhook_url) if each]


@router.post("/team/teams")
def save_team(
    visit: Admin,
    saving: Saving,
    name: Typed,
    members: Annotated[list[Str] | None, Form()] = None,
    email: Typed = "",
    webhook_url: Typed = "",
) -> Response:
    given = {
        "members": members or [],
        "email": email.strip() or None,
        "webhook_url": webhook_url.strip() or None,
    }
    details = checked(TeamDetails, given)
    stored = {team.name: as_shown(team) for team in visit.desk.teams.all()}
    saving.ask_first(f"a team named {team_name(name)}", stored.get(team_name(name)), as_shown(details))
    visit.audit("save team", visit.desk.teams.save(name, details).name)
    return visit.done("/team", "Saved. Rules on the Agent page send handoffs to it.")


@router.post("/team/teams/remove")
def remove_team(visit: Admin, name: Typed) -> Response:
    with suppress(NotFound):
        visit.desk.teams.remove(name)
        visit.audit("remove team", name)
    return visit.done("/team", "Removed. Its open tickets are everyone's.")


@router.post("/agent/rules")
def add_rule(
    visit: Admin,
    team: Typed,
    topic: Typed = "",
    brand: Typed = "",
    language: Typed = "",
    attributes: Typed = "",
) -> Response:
    parts = {"team": team, "topic": topic, "brand": brand, "language": language}
    rule = checked(Rule, parts | {"attributes": read_audience(attributes)})
    if rule not in (rules := visit.desk.teams.rules()):
        visit.desk.teams.set_rules([*rules, rule])
        visit.audit("add rule", rule.model_dump_json(exclude_defaults=True))
    return visit.done("/agent", "Added. It holds for the next handoff.")


@router.post("/agent/rules/change")
def change_rule(visit: Admin, rule: Typed, above: Typed = "") -> Response:
    """Moves it above another, or removes it. Each is named by its version, since its place may have changed."""
    rules = {version_of(dict(each)): each for each in visit.desk.teams.rules()}
    if (changed := rules.pop(rule, None)) and (not above or above in rules):
        ordered = list(rules.values())
        if above:
            ordered.insert(list(rules).index(above), changed)
        visit.desk.teams.set_rules(ordered)
        visit.audit("move rule" if above else "remove rule", changed.model_dump_json(exclude_defaults=True))
    return visit.done("/agent")
