"""Tool calls, and the evidence that they bring back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from agent.events import Citation
from stores.tables import new_id

SEARCH_KNOWLEDGE = "search_knowledge_base"
SEARCH_MEMORY = "search_customer_memory"
SAVE_MEMORY = "save_customer_memory"
ESCALATE = "escalate_to_human"
READ_ATTACHMENTS = "read_attachments"  # done for the model, never asked of it
LOOK_UP = "look_up_"  # and the look-up's name
UNAVAILABLE = "This is unavailable at the moment."

# Passages, results and operators' replies speak for the company; the rest only for the customer.
Kind = Literal["passage", "result", "operator", "memory", "customer", "attachment"]


@dataclass(frozen=True)
class Evidence:
    kind: Kind
    text: str
    label: str = ""  # a passage's headings, or a memory's date
    ref: str = ""  # the id of the chunk or memory
    citation: Citation | None = None

    @property
    def is_company_word(self) -> bool:
        return self.kind in ("passage", "result", "operator")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any] | None  # None: the model's arguments were not a JSON object
    id: str = field(default_factory=lambda: f"call_{new_id()[:8]}")


@dataclass(frozen=True)
class Step:
    """A call and what came of it."""

    call: Call
    evidence: list[Evidence] = field(default_factory=list)
    note: str = ""  # for the model, when there is no evidence
    ran: bool = True
    succeeded: bool = False  # it found enough to answer from, or did what it was to do
    detail: str = ""  # of an action, for the customer: our question, or the words of the company's API

    def stored(self, memories: Sequence[str]) -> dict[str, Any]:
        """As JSON. A memory's text is left out, also as a query, so that deleting the memory destroys it."""
        given = () if self.detail else (self.call.arguments or {}).values()  # an action's come from no memory
        quotes_one = any(text in str(each) for each in given for text in memories)
        call = replace(self.call, arguments={}) if quotes_one or self.call.name == SAVE_MEMORY else self.call
        evidence = [replace(item, text="") if item.kind == "memory" else item for item in self.evidence]
        stored = asdict(replace(self, call=call, evidence=evidence))
        stored["answers"] = stored.pop("succeeded")  # its name in the stored format
        return stored

    @classmethod
    def restored(cls, stored: dict[str, Any], memories: dict[str, str], chunks: set[str]) -> "Step":
        """From JSON, without the evidence whose source has since been deleted."""
        evidence = []
        for fields in stored["evidence"]:
            item = Evidence(**{**fields, "citation": fields["citation"] and Citation(**fields["citation"])})
            if item.kind == "memory" and item.ref in memories:
                evidence.append(replace(item, text=memories[item.ref]))
            elif item.kind in ("result", "attachment") or item.ref in chunks:
                evidence.append(item)
        call, detail = Call(**stored["call"]), stored.get("detail", "")
        return cls(call, evidence, stored["note"], stored["ran"], stored["answers"], detail)
