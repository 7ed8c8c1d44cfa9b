"""What a customer wants. The wants are also the tools' arguments, so none holds a customer's id."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from agent.evidence import ESCALATE, LOOK_UP, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY, Call, Step
from agent.language.detection import ENGLISH
from stores.text import UNSTORABLE

NO_SUMMARY = "-"  # the ticket writes one from the transcript

# Reasons for a handoff, as the inbox shows them:
ASKED_FOR_A_PERSON = "The customer asked for a person."
NO_ANSWER = "The assistant had no answer."
UPSET = "The customer is upset."
DISPUTE = "The customer disputes a charge."
TASK = "The customer wants something that only staff can do."

UNHELPFUL, VAGUE = "unhelpful", "vague"


def _usable(text: str) -> str:
    if not text.strip() or UNSTORABLE.search(text):
        raise ValueError("give some text")
    return text


Words = Annotated[str, AfterValidator(_usable)]


class Want(BaseModel):
    """Each kind's docstring is what a model is told of its tool."""

    model_config = ConfigDict(frozen=True)
    tool: ClassVar[str]

    def call(self) -> Call:
        return Call(self.tool, self.model_dump(exclude_defaults=True))


class Question(Want):
    """Search the help articles. Use it for every question about products, policies or procedures."""

    tool = SEARCH_KNOWLEDGE
    query: Words = Field(description="A question that makes sense on its own")


class Recollection(Want):
    """Search notes from this customer's past conversations, when they refer to their own history."""

    tool = SEARCH_MEMORY
    query: Words = Field(description="What to look for")


class Note(Want):
    """Keep a lasting fact or preference that the customer has just stated about themselves, or forget one."""

    tool = SAVE_MEMORY
    memory: Words = Field(description="One sentence, close to their own words")
    forget: bool = Field(False, description="True if they ask you to forget this")


class Handoff(Want):
    """Hand over to a person: when asked to, for what only staff can do, for anger, or for a disputed charge."""

    tool = ESCALATE
    reason: Words = Field(description="Why, in a few words")
    summary: Words = Field(description="The issue and what was tried")


class LookUp(Want):
    name: str
    values: dict[str, Any] = {}

    def call(self) -> Call:
        return Call(LOOK_UP + self.name, self.values)


class ActionRequest(Want):
    name: str
    values: dict[str, Any] = {}  # only those that the customer or a look-up gave
    consent: bool | None = None  # a plain yes or no to our question, which only code reads

    def call(self) -> Call:
        return Call(self.name, self.values)


Kind = TypeVar("Kind", bound=Want)


@dataclass(frozen=True)
class Request:
    wants: Sequence[Want] = ()
    language: str = ENGLISH
    rewordings: Sequence[str] = ()  # a model's, to search with as well
    talk: str = ""  # with no wants: the kind of small talk, or UNHELPFUL, or VAGUE
    is_upset: bool = False  # so a miss goes straight to a person
    # Under `tools`:
    mistakes: Sequence[Step] = ()  # calls that could not be run, for the model to mend
    reply: str | None = None  # what the model wrote instead of a call
    fallback: "Request | None" = None  # the gate's reading, for when nothing comes of the model's
    model_failed: bool = False

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [want for want in self.wants if isinstance(want, kind)]


def handoff(reason: str) -> Handoff:
    return Handoff(reason=reason, summary=NO_SUMMARY)
