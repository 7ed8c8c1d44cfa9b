"""What a draft is written from, and the draft itself as it arrives."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from agent.evidence import Call, Evidence
from agent.knowledge.find import Finding
from agent.llm.written_calls import is_a_call, may_become_a_call, read_calls
from agent.writing.words import Words
from stores.text import cut_sentences

MAX_REPLY_CHARACTERS = 6000


@dataclass(frozen=True)
class Brief:
    """One question, and the evidence that a draft may rest on."""

    question: str
    evidence: Sequence[Evidence]
    finding: Finding | None  # None if no article was searched for
    may_call: bool = False  # prose may only be the preamble to a tool call
    may_chat: bool = False  # a reply that states nothing, such as a greeting, may be sent
    is_small_talk: bool = False

    @property
    def strength(self) -> float:
        return self.finding.strength if self.finding else 0


# Sentences, each with the space after it; or else tool calls.
Draft = AsyncGenerator[str | Call]


@dataclass(frozen=True)
class Attempt:
    """How a draft fared in the check."""

    is_answer: bool = False  # some of it was sent
    asks_back: bool = False
    has_no_answer: bool = False  # the model says that the evidence does not answer
    is_incomplete: bool = False  # its steps were dropped, or it broke off
    rejected: Sequence[str] = ()
    is_contradicted: bool = False  # so the evidence does speak of the matter
    calls: Sequence[Call] = ()
    failed: bool = False  # the model or the judge was unavailable

    @property
    def deserves_a_rewrite(self) -> bool:
        return bool(self.rejected) and not (self.is_answer or self.has_no_answer or self.calls or self.failed)


@dataclass
class Tally:
    """How the questions of a message have fared."""

    attempts: list[Attempt] = field(default_factory=list)
    quoted: list[Words] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    @property
    def answered(self) -> bool:
        return any(attempt.is_answer for attempt in self.attempts)

    @property
    def failed(self) -> bool:
        return any(attempt.failed for attempt in self.attempts)

    @property
    def is_complete(self) -> bool:
        """No question was missed, and no answer broke off."""
        return not (self.missed or any(attempt.is_incomplete for attempt in self.attempts))

    def quote(self, brief: Brief, quotations: Sequence[Words]) -> list[Words]:
        """Returns those that an earlier question has not been given already."""
        if not quotations and not self.attempts[-1].is_answer:
            self.missed.append(brief.question)
        new = [words for words in quotations if words not in self.quoted]
        self.quoted += new
        return new


async def in_sentences(pieces: Draft) -> Draft:
    """Text that may be a written tool call is held until that is known, and never shown if it is one."""
    pending, length = "", 0
    async with aclosing(pieces):
        async for piece in pieces:
            if not isinstance(piece, str):
                yield piece
                continue
            pending, length = pending + piece, length + len(piece)
            if length > MAX_REPLY_CHARACTERS:
                return
            for sentence in cut_sentences(pending)[:-1]:
                if may_become_a_call(sentence):
                    break
                pending = pending.removeprefix(sentence)
                yield sentence
    for rest in read_calls(pending) if is_a_call(pending) else filter(None, cut_sentences(pending)):
        yield rest
