"""Tool calls, and the evidence that they bring back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal

from agent.events import Citation
from agent.knowledge.asks import Ask
from stores.tables import new_id

SEARCH_KNOWLEDGE = "search_knowledge_base"
READ_PAGE = "read_page"
SEARCH_MEMORY = "search_customer_memory"
SAVE_MEMORY = "save_customer_memory"
ESCALATE = "escalate_to_human"
# These two are done for a model, and never asked of it:
READ_ATTACHMENTS = "read_attachments"
OPEN_CHOICE = "open_choice"
LOOK_UP = "look_up_"  # and the look-up's name
OF_THE_DOCUMENTS = (SEARCH_KNOWLEDGE, READ_PAGE, OPEN_CHOICE)

Kind = Literal["passage", "correction", "result", "operator", "memory", "customer", "attachment"]
_HEADINGS: dict[Kind, str] = {
    "passage": "Article",
    "correction": "Our team's own answer, which overrules the articles",
    "result": "From our systems, about this customer",
    "operator": "A colleague said",
    "memory": "Noted about the customer",
    "customer": "The customer said",
    "attachment": "The customer's file",
}


class Note(StrEnum):
    """What came of a step, in the words that a model is told."""

    NOTHING_NEAR = "Nothing near was found. Search once more in other words, unless one of these does answer."
    UNAVAILABLE = "This is unavailable at the moment."
    NEEDS_SIGN_IN = "The customer must sign in first."
    SAVED = "Saved."
    NOT_SAVED = "Not saved: only lasting facts that the customer stated are."
    FORGOTTEN = "Forgotten."
    ASKS_TO_FORGET = "The customer is being asked whether this is the note that they mean."
    NOT_FORGOTTEN = "There was no such note."
    HANDED_OVER = "A ticket was opened."


@dataclass(frozen=True)
class Evidence:
    kind: Kind
    text: str
    label: str = ""  # a place's headings, a memory's date or a file's name
    ref: str = ""  # the id of the place or memory
    citation: Citation | None = None
    chance: float = 0  # that it answers, by the search

    @property
    def is_company_word(self) -> bool:
        """The rest speaks only for the customer."""
        return self.kind in ("passage", "correction", "result", "operator")

    @property
    def settles_it(self) -> bool:
        """A correction of this very question."""
        return self.kind == "correction" and self.chance == 1

    @property
    def heading(self) -> str:
        """For a model."""
        document = f" (document: {self.citation.document})" if self.citation else ""
        return ": ".join(filter(None, [_HEADINGS[self.kind], self.label])) + document


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | None  # None: the model's arguments were not a JSON object
    id: str = field(default_factory=lambda: f"call_{new_id()[:8]}")


@dataclass(frozen=True)
class Result:
    """A call and what came of it."""

    call: Call
    evidence: list[Evidence] = field(default_factory=list)
    note: str = ""  # for the model, when there is no evidence
    ran: bool = True
    succeeded: bool = False  # it found enough to answer from, or did what it was to do
    detail: str = ""  # of an action, for the customer: our question, or the words of the company's API
    ask: Ask | None = None  # of a search; it is not stored
    unlisted: int | None = None  # of a list of all memories: how many it leaves out; nor is this

    @property
    def titles(self) -> list[str]:
        found = (item.citation.title for item in self.evidence[:3] if item.citation and self.succeeded)
        return list(dict.fromkeys(found))

    def stored(self, memories: Sequence[str]) -> dict[str, Any]:
        """As JSON. A memory's text is left out, also as a query, so that deleting the memory destroys it."""
        given = () if self.detail else (self.call.arguments or {}).values()  # an action's come from no memory
        quotes_one = any(text in str(each) for each in given for text in memories)
        call = replace(self.call, arguments={}) if quotes_one or self.call.name == SAVE_MEMORY else self.call
        evidence = [replace(item, text="") if item.kind == "memory" else item for item in self.evidence]
        stored = asdict(replace(self, call=call, evidence=evidence, ask=None))
        del stored["ask"], stored["unlisted"]
        stored["answers"] = stored.pop("succeeded")  # its name in the stored format
        return stored

    @classmethod
    def restored(cls, stored: dict[str, Any], memories: dict[str, str], places: frozenset[str]) -> "Result":
        """From JSON, without the evidence whose source has since been deleted or closed. A correction may have been edited."""
        evidence = []
        for fields in stored["evidence"]:
            item = Evidence(**{**fields, "citation": fields["citation"] and Citation(**fields["citation"])})
            if item.kind == "memory" and item.ref in memories:
                evidence.append(replace(item, text=memories[item.ref]))
            elif item.kind in ("result", "attachment") or (item.kind == "passage" and item.ref in places):
                evidence.append(item)
        call, detail = Call(**stored["call"]), stored.get("detail", "")
        return cls(call, evidence, stored["note"], stored["ran"], stored["answers"], detail)


Rounds = Sequence[Sequence[Result]]  # the results of each plan of a turn


def ran(rounds: Rounds, *names: str) -> list[Result]:
    """The results of the calls that really ran: of these tools, or of all."""
    return [
        each for results in rounds for each in results if each.ran and (not names or each.call.name in names)
    ]


def forgetting_in(rounds: Rounds) -> Result | None:
    return next((each for each in ran(rounds) if each.note in (Note.FORGOTTEN, Note.ASKS_TO_FORGET)), None)


def evidence_of(rounds: Rounds) -> list[Evidence]:
    return [item for result in ran(rounds) for item in result.evidence]
