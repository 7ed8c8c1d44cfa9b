"""How the agent presents itself: the operator's one file."""

from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from agent.endpoints import ActionList, Lookup
from agent.labels import Labels
from agent.office_hours import OfficeHours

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
    actions: ActionList = []
    office_hours: OfficeHours | None = None
    first_reply_minutes: Minutes = 0  # the target for a person's first reply, in office hours; 0 for none
    ask_satisfaction: bool = True
    brands: dict[BrandName, Brand] = {}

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
