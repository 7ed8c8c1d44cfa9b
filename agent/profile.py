"""How the agent presents itself: the operator's one file."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from agent.endpoints import Action, Lookup, Offer, check_names
from agent.labels import Labels
from agent.mcp_servers import McpServer, Schemas
from agent.office_hours import OfficeHours
from agent.procedures.definition import Procedure
from agent.procedures.soundness import Soundness

Intent = Literal[
    "greeting",
    "thanks",
    "goodbye",
    "chat",
    "remark",
    "knowledge",
    "memory",
    "both",
    "save",
    "person",
    "anger",
    "dispute",
    "security",
    "yes",
    "forget",
    "task",
    "vague",
    "unhelpful",
    "more",
    "file",
]
Language = Annotated[str, Field(pattern="^[a-z]{2}$")]
Colour = Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]
BrandName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$", to_lower=True)]
Email = Annotated[str, Field(max_length=254, pattern=r"^[A-Za-z0-9_.+'-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$")]
Minutes = Annotated[int, Field(ge=0, le=30 * 24 * 60)]
Examples = Annotated[list[str], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Replies(Section):
    """What the agent says without asking a model."""

    greeting: str = "Hello! How can I help?"
    thanks: str = "You're welcome! Is there anything else I can help with?"
    goodbye: str = "Goodbye, and thanks for getting in touch."
    chat: str = "I'm an automated assistant, and I answer from our help articles. What can I help you with?"
    remark: str = "Understood. What can I help you with?"
    saved: str = "Thanks, I'll remember that."
    not_saved: str = "I haven't kept a note of that. What can I help you with?"
    forgotten: str = "I've forgotten this:"
    ask_to_forget: str = "Is this what I should forget?"
    kept: str = "All right, I've kept it. Which note did you mean?"
    more_notes: str = "I have {count} more. Ask me about a subject to see those."
    not_forgotten: str = "I have no note of that, so there is nothing to forget."
    vague: str = "Could you tell me a little more about what you need?"
    topics: str = "For example, is it about one of these?"
    partly: str = "I don't know the answer to this part: “{question}” You can ask for a person at any time."
    partly_sure: str = "I'm not sure about this part: “{question}” It may be one of those below."
    choose: str = "I'm not sure that I found it. Is it one of these?"
    none_of_these: str = "None of these"
    choose_by_number: str = "Reply with a number to see it."
    other_choices: str = "Or did you mean:"
    translated: str = "That is a machine translation. The original:"
    more: str = "Read more"
    unknown: str = "I don't know the answer to that. Would you like me to pass this to a person?"
    unhelpful: str = "I'm sorry about that. You can tell me more, or shall I pass this to a person?"
    handoff: str = "I've passed this conversation to our team. A person will reply here."
    away: str = "Our team is away until {when}."
    sign_in: str = "Please sign in, so that I can look that up for you."
    quotation: str = "From “{title}”:"
    recollection: str = "From my notes ({date}):"
    action_needs_sign_in: str = "Please sign in, so that I can do that for you."
    action_needs_values: str = "For that, I need:"
    action_needs_yes_or_no: str = "Please answer yes or no."
    action_declined: str = "All right, I haven't changed anything."
    action_needs_approval: str = "Someone in our team has to approve that first."
    action_rejected: str = "That was not approved, so nothing has changed."
    action_done: str = "That's done."
    action_refused: str = "That could not be done."
    action_failed: str = "I couldn't reach our system, so nothing has changed."
    action_unknown: str = "I don't know whether that went through, so please don't repeat it."
    offer: str = "Would you like me to pass this to a person?"
    procedure_understood: str = "Got it: {value}."
    procedure_not_understood: str = "Sorry, I didn't get that."
    procedure_not_listed: str = "{value} is not among those that I can offer here."
    procedure_more_rows: str = "If yours is not listed, tell me its name or number."
    procedure_nothing: str = "I found nothing to choose from for that."
    procedure_which_one: str = "That can be read in more than one way. Which do you mean?"
    procedure_reply_by_number: str = "Reply with a number, or in your own words."
    procedure_left: str = "All right, I've stopped there."
    procedure_broken: str = "I can't go on with that just now."


class Brand(Section):
    """What is left out is the profile's."""

    company: str | None = None
    title: str | None = None
    colour: Colour | None = None
    tone: str | None = None
    suggestions: list[str] | None = None
    replies: Replies = Replies()
    translations: dict[Language, Replies] = {}
    email: Email | None = None  # mail to this address is the brand's, and is answered from it


class Profile(Section):
    company: str = "our company"
    title: str = "Support"
    colour: Colour = "#0f6b5c"
    tone: str = "friendly and brief"
    guidance: str = ""  # a few rules for the model, such as "Never discuss competitors."
    suggestions: list[str] = []
    replies: Replies = Replies()
    translations: dict[Language, Replies] = {}
    labels: dict[Language, Labels] = {}  # the widget's
    examples: dict[Intent, list[str]] = {}  # for the gate, beside its own
    always_to_a_person: dict[str, Examples] = {}  # by topic
    lookups: list[Lookup] = []
    actions: list[Action] = []
    mcp: list[McpServer] = []
    procedures: list[Procedure] = []
    office_hours: OfficeHours | None = None
    first_reply_minutes: Minutes = 0  # the target for a person's first reply, in office hours; 0 for none
    ask_satisfaction: bool = True
    brands: dict[BrandName, Brand] = {}

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        whole = self.with_mcp_tools({})
        check_names([*whole.lookups, *whole.actions, *self.procedures])
        lookups, actions = (
            {each.name: each for each in whole.lookups},
            {each.name: each for each in whole.actions},
        )
        for procedure in self.procedures:
            Soundness(procedure, lookups, actions).check()
        if mute := [each for each in self.offers if not each.examples]:
            raise ValueError(f"give {mute[0].name} some `examples`, or use it in a procedure")
        return self

    def with_mcp_tools(self, schemas: Mapping[str, Schemas]) -> "Profile":
        """`schemas` are by the server's address."""
        tools = [tool for server in self.mcp for tool in server.endpoints(schemas.get(server.url, {}))]
        lookups = [*self.lookups, *(each for each in tools if isinstance(each, Lookup))]
        actions = [*self.actions, *(each for each in tools if isinstance(each, Action))]
        return self.model_copy(update={"lookups": lookups, "actions": actions})

    @property
    def offers(self) -> list[Offer]:
        """An action that a procedure uses is not offered by itself, or its conditions could be passed by."""
        steps = [step for procedure in self.procedures for step in procedure.steps]
        read, guarded = {step.lookup for step in steps}, {step.action for step in steps}
        return [
            *(each for each in self.lookups if each.examples or each.name not in read),
            *(each for each in self.actions if each.name not in guarded),
            *self.procedures,
        ]

    def day_of(self, moment: datetime) -> date:
        """In the office's time zone, if it has one."""
        return (moment.astimezone(self.office_hours.timezone) if self.office_hours else moment).date()

    def for_brand(self, name: str | None) -> "Profile":
        """A reply that the brand words itself loses the profile's translations, which may name another company."""
        if not (brand := self.brands.get(name or "")):
            return self
        own = brand.replies.model_dump(exclude_unset=True)
        translations = {
            language: Replies(
                **self.translations.get(language, Replies()).model_dump(exclude_unset=True, exclude=set(own))
                | brand.translations.get(language, Replies()).model_dump(exclude_unset=True)
            )
            for language in self.translations | brand.translations
        }
        looks = brand.model_dump(exclude_none=True, exclude={"replies", "translations", "email"})
        return self.model_copy(
            update=looks | {"replies": self.replies.model_copy(update=own), "translations": translations}
        )

    def overdue_before(self, moment: datetime) -> datetime | None:
        """A ticket that was opened by then should have had its first reply."""
        if not (target := timedelta(minutes=self.first_reply_minutes)):
            return None
        return self.office_hours.before(moment, target) if self.office_hours else moment - target

    def away_notice(self, moment: datetime, wording: str | None = None) -> str:
        opening = self.office_hours and self.office_hours.next_opening(moment)
        when = f"{opening:%A} {opening.day} {opening:%B, %H:%M %Z}" if opening else ""
        return when and (wording or self.replies.away).replace("{when}", when)
