"""Teams of operators, and the rules that send a handoff to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, StringConstraints
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from agent.handoff.notices import Notices
from agent.handoff.reasons import TOPIC_NAMES, topic_in
from agent.language.detection import language_of
from agent.profile import Email
from stores.audiences import STAFF, Viewer, brand_of, read_audience
from stores.errors import InvalidInput, NotFound, TooLarge
from stores.sql import Database
from stores.tables import Conversation, Message, Operator, RoutingRule, Team, Ticket

MOST_TEAMS, MOST_RULES, LONGEST_NAME = 50, 200, 40

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class TeamDetails(BaseModel):
    model_config = ConfigDict(from_attributes=True, extra="forbid")

    members: list[Name] = Field([], max_length=1000, description="Names of console accounts.")
    email: Email | None = Field(None, description="Gets its notices, in place of `FRONTDESK_EMAIL_TO`.")
    webhook_url: HttpUrl | None = Field(None, description="Likewise, in place of `FRONTDESK_WEBHOOK_URL`.")


class Rule(BaseModel):
    """A handoff fits if it has every part that is given."""

    model_config = ConfigDict(extra="forbid")

    team: Name
    topic: Name = Field(
        "", description=f"A topic for people, an article's title, or: {', '.join(TOPIC_NAMES.values())}."
    )
    brand: Name = ""
    language: Annotated[
        str, StringConstraints(strip_whitespace=True, to_lower=True, pattern="^([A-Za-z]{2})?$")
    ] = ""
    attributes: str = Field("", description="As an audience is written.")


@dataclass(frozen=True)
class Teams:
    database: Database
    notices: Notices

    def all(self) -> list[Team]:
        with self.database.no_customer() as session:
            return list(session.scalars(select(Team).order_by(Team.name)))

    def save(self, name: str, details: TeamDetails) -> Team:
        name, members = team_name(name), sorted({each.lower() for each in details.members})
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or "/" in name:
            raise InvalidInput(f"A team's name has 1 to {LONGEST_NAME} characters, and no slash.")
        if details.email and not self.notices.can_mail:
            raise InvalidInput("A team's address needs FRONTDESK_SMTP_URL to be set.")
        if details.webhook_url and not self.notices.can_post:
            raise InvalidInput("A team's webhook needs FRONTDESK_WEBHOOK_SECRET to be set.")
        values = {
            "members": members,
            "email": details.email,
            "webhook_url": details.webhook_url and str(details.webhook_url),
        }
        row = self.database.insert(Team).values(name=name, **values)
        with self.database.no_customer() as session:
            if unknown := sorted(set(members).difference(session.scalars(select(Operator.name)))):
                raise InvalidInput(f"There is no account named {unknown[0]}.")
            if session.scalars(select(func.count()).where(Team.name != name)).one() >= MOST_TEAMS:
                raise TooLarge(f"There may be {MOST_TEAMS} teams.")
            return session.scalars(
                row.on_conflict_do_update(index_elements=["name"], set_=values).returning(Team)
            ).one()

    def remove(self, name: str) -> None:
        """Its rules go with it, and its tickets become everyone's."""
        with self.database.staff() as session:
            team = find_team(session, name)
            session.execute(
                update(Ticket).where(Ticket.team == team.name, Ticket.ended_at.is_(None)).values(team=None)
            )
            session.delete(team)

    def rules(self) -> list[Rule]:
        with self.database.no_customer() as session:
            return _rules(session)

    def set_rules(self, rules: Sequence[Rule]) -> None:
        if len(rules) > MOST_RULES:
            raise TooLarge(f"There may be {MOST_RULES} rules.")
        with self.database.no_customer() as session:
            session.execute(delete(RoutingRule))
            for position, rule in enumerate(rules):
                if (attributes := read_audience(rule.attributes)) == STAFF:
                    raise InvalidInput("A rule takes a customer's attributes, as in plan=business.")
                parts = rule.model_dump(exclude={"team"}) | {"attributes": attributes}
                session.add(RoutingRule(team_id=find_team(session, rule.team).id, position=position, **parts))


def team_name(name: str) -> str:
    return " ".join(name.lower().split())


def find_team(session: Session, name: str) -> Team:
    if team := session.scalar(select(Team).where(Team.name == team_name(name))):
        return team
    raise NotFound(f"There is no team named {name}.")


def team_for(
    session: Session, conversation: Conversation, reason: str, messages: Sequence[Message]
) -> str | None:
    if not (rules := _rules(session)):
        return None
    articles = [each.citations[0]["title"] for each in messages if each.citations]
    topics = {each.casefold() for each in ["", topic_in(reason), *articles[-1:]]}
    language = language_of(" ".join([each.content[:300] for each in messages if each.role == "user"][-5:]))
    customer, brand = Viewer(conversation.attributes), brand_of(conversation.attributes)
    fitting = (
        rule.team
        for rule in rules
        if rule.topic.casefold() in topics
        and rule.brand.lower() in ("", brand)
        and rule.language in ("", language)
        and customer.is_in(rule.attributes)
    )
    return next(fitting, None)


def _rules(session: Session) -> list[Rule]:
    rows = session.execute(select(Team.name, RoutingRule).join(RoutingRule).order_by(RoutingRule.position))
    return [
        Rule(team=team, topic=row.topic, brand=row.brand, language=row.language, attributes=row.attributes)
        for team, row in rows
    ]
