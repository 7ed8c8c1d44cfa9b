"""What the check can say of a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from agent.events import Citation
from agent.grounding.sources import Line
from stores.text import terms

SAYS_OTHERWISE = "its source says otherwise"


class Standing(StrEnum):
    SUPPORTED = "supported"
    HARMLESS = "harmless"  # asserts nothing
    ASSENT = "assent"  # "Sure!", "Yes.": true only if what follows bears it out
    QUESTION = "question"
    ADMISSION = "admission"  # the model says that it does not know
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    reason: str = ""
    citations: Sequence[Citation] = ()
    is_personal: bool = False  # it rests on something other than passages


def unsupported(reason: str) -> Verdict:
    return Verdict(Standing.UNSUPPORTED, reason)


def supported(claim: str, lines: Sequence[Line], reason: str) -> Verdict:
    """Cites the first line, and each further one that adds at least two of the claim's words."""
    left, used = set(terms(claim)), list[Line]()
    for line in lines:
        if not used or len(left & set(terms(line.text))) > 1:
            used.append(line)
            left -= set(terms(line.text))
    citations = [replace(line.source.citation, quote=line.quote) for line in used if line.source.citation]
    is_personal = any(line.source.kind != "passage" for line in lines)
    return Verdict(Standing.SUPPORTED, reason, citations, is_personal)
