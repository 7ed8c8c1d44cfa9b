"""Is this sentence supported? It is aligned with the nearest evidence, which is then cited."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from agent.events import Citation
from agent.evidence import Evidence
from agent.grounding import speech
from agent.grounding.alignment import Alignment, Line, align, holds_exact_parts, lines_of
from agent.grounding.language import is_translation
from agent.language.claims import read_claim
from agent.learning.statements import asks_to_remember, may_be_kept, speaks_of_self
from stores.embeddings import Embedder
from stores.text import is_question, normalise, sentences, terms


class Standing(StrEnum):
    SUPPORTED = "supported"
    HARMLESS = "harmless"  # asserts nothing
    ADMISSION = "admission"  # the model says that it does not know
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Verdict:
    standing: Standing
    reason: str = ""
    citations: Sequence[Citation] = ()
    is_personal: bool = False  # it rests on something other than passages


class Checker:
    def __init__(
        self,
        embedder: Embedder,
        question: str,
        evidence: Sequence[Evidence],
        *,
        company: str = "",
        saved: bool = False,
    ) -> None:
        self._embedder = embedder
        self._question = question
        self._saved = saved
        self._free = frozenset(terms(company.partition(",")[0]))
        self._company = [line for item in evidence if item.is_company_word for line in lines_of(item)]
        self._said = [line for item in evidence if not item.is_company_word for line in lines_of(item)]

    def check(self, sentence: str) -> Verdict:
        plain, claim = normalise(sentence).strip(), read_claim(sentence)
        is_bare = not (claim.figures or claim.codes or claim.links)
        words = read_claim(plain.replace("feel free", "")).words - speech.COURTESY - self._free
        if speech.ADMISSION.search(plain):
            beyond = words - speech.GLUE - speech.ADMITTING_WORDS - set(terms(self._question))
            return Verdict(Standing.ADMISSION, "" if is_bare and not beyond else "it may say more than that")
        if self._only_asks(sentence, plain):
            return Verdict(Standing.HARMLESS)
        if fault := self._false_deed(plain) or self._false_assent(
            plain, has_more=bool(words - speech.ASSENT_WORDS)
        ):
            return Verdict(Standing.UNSUPPORTED, fault)
        if speech.REMEMBERING.search(plain):
            words -= speech.REMEMBERING_WORDS
        if is_bare and not words - speech.ASSENT_WORDS:
            return Verdict(Standing.HARMLESS)
        return self._statement(sentence, plain)

    def _only_asks(self, sentence: str, plain: str) -> bool:
        return (
            plain.endswith(("?", "？"))
            and not (speech.RHETORICAL.search(plain) or speech.AGREEMENT.match(plain))
            and holds_exact_parts(sentence, [*self._company, *self._own_words()])
        )

    def _statement(self, sentence: str, plain: str) -> Verdict:
        lines = self._company
        if (done := speech.DONE_FOR_YOU.search(plain)) and not re.search(
            r"\b(?:once|after|if|when|until)\b", plain
        ):
            # An article cannot know what has been done for this customer.
            lines = [
                line
                for line in lines
                if line.source.kind != "passage" or speech.DONE_FOR_YOU.search(normalise(line.text))
            ]
            deed = terms(done[0])[-1]
            if not any(deed in line.claim.words for line in [*lines, *self._own_words()]):
                return Verdict(Standing.UNSUPPORTED, "no source says that this was done")
        found = align(sentence, lines, self._embedder, self._free)
        if found.fault and speech.ABOUT_THE_CUSTOMER.search(plain) and not speech.PROMISE.search(plain):
            free = self._free | speech.REPORTING_WORDS | speech.REMEMBERING_WORDS | speech.COURTESY
            personal = align(sentence, [*self._own_words(), *lines], self._embedder, free)
            found = found if personal.fault else personal
        source = " ".join(line.text for line in lines[:8])
        if (
            found.fault
            and is_translation(sentence, source, self._question)
            and holds_exact_parts(sentence, lines)
        ):
            found = Alignment(found.lines or lines[:1])
        if found.fault:
            return Verdict(Standing.UNSUPPORTED, found.fault)
        # A line that only lends a word or two is no source.
        words = read_claim(sentence).words
        sources = [found.lines[0], *(line for line in found.lines[1:] if len(line.claim.words & words) > 2)]
        citations = [
            replace(line.source.citation, quote=line.text) for line in sources if line.source.citation
        ]
        return Verdict(
            Standing.SUPPORTED, "", citations, any(line.source.kind != "passage" for line in found.lines)
        )

    def _own_words(self) -> list[Line]:
        """What the customer has stated about themselves. A question or hearsay is no evidence."""
        return [
            line
            for line in self._said
            if line.source.kind in ("memory", "attachment")
            or (speaks_of_self(line.text) and not is_question(line.text) and may_be_kept(line.text))
            or asks_to_remember(line.text)
        ]

    def _false_deed(self, plain: str) -> str:
        promises_a_person = speech.HANDOFF.search(plain) and not any(
            speech.HANDOFF.search(normalise(line.text)) for line in self._company
        )
        if speech.OWN_ACTION.search(plain) or promises_a_person:
            return "no tool did this"
        if speech.REMEMBERING.search(plain) and not self._saved and not re.search(r"\bi remember\b", plain):
            return "nothing was saved"
        return ""

    def _false_assent(self, plain: str, *, has_more: bool) -> str:
        """A "yes" asserts what the customer asked."""
        asked = [each for each in sentences(self._question) if is_question(each)] or sentences(self._question)
        if not (claim := read_claim(asked[-1] if asked else "")).words - speech.COURTESY:
            return ""
        lines = [*self._company, *(line for line in self._said if line.source.kind == "memory")]
        proposition = speech.QUESTION_TAG.sub("", asked[-1]).rstrip(", ")
        if speech.AGREEMENT.match(plain):
            if has_more:  # the rest is checked as a statement, so only a wrong figure is left to catch
                wrong = bool(claim.figures) and not holds_exact_parts(proposition, lines)
            else:
                wrong = bool(align(proposition, lines, self._embedder, self._free).fault)
            return "it agrees with what no source says" if wrong else ""
        if (
            speech.DENIAL.match(plain)
            and not claim.negated
            and not align(proposition, lines, self._embedder, self._free).fault
        ):
            return "it denies what a source says"
        return ""
