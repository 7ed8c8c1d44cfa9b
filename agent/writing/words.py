"""The reply, as it is put together from what may be sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.events import Citation


@dataclass(frozen=True)
class Words:
    """A part of the reply that may be sent."""

    text: str
    citations: Sequence[Citation] = ()
    may_be_shared: bool = True  # not if it rests on anything but passages, or is a stopgap
    opens_a_paragraph: bool = False


@dataclass
class Composition:
    """The reply so far, with one citation for each section."""

    text: str = ""
    citations: list[Citation] = field(default_factory=list)
    may_be_shared: bool = True

    def add(self, words: Words) -> str:
        """Returns the text as it was added."""
        added = f"\n\n{words.text}" if self.text and words.opens_a_paragraph else words.text
        self.text += added
        self.may_be_shared &= words.may_be_shared
        for citation in words.citations:
            self._cite(citation)
        return added

    def _cite(self, citation: Citation) -> None:
        for place, cited in enumerate(self.citations):
            if replace(cited, quote=citation.quote) == citation:
                if citation.quote not in cited.quote:
                    self.citations[place] = replace(cited, quote=f"{cited.quote}\n{citation.quote}")
                return
        self.citations.append(citation)
