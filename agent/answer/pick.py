"""Picking the lines that answer: sure, doubtful, or nothing. A small model, if there is one, adds its vote."""

import math
import re
from asyncio import to_thread
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from agent.answer.vote import Voter
from agent.context import Context
from agent.evidence import Evidence, Result
from agent.knowledge.asks import Ask
from agent.knowledge.excerpts import pick_lines
from agent.knowledge.lines import as_markdown, lines_of
from agent.knowledge.search import SURE, Knowledge, are_near
from stores.audiences import Viewer
from stores.index import Index
from stores.knowledge_index import wording_of

MOST_CHOICES = 3
CANDIDATES = MOST_CHOICES + 1  # an answer, and the choices under it
SLIGHT = 0.02  # under which a place is neither voted on nor offered
ELSEWHERE = 0.15  # that a place has its answer outside the lines that were picked first
VERY_SURE = 0.7  # no vote is needed; and steps that destroy something are sent only from here
VOTE_WEIGHT, VOTE_BIAS = 0.5, 1.5  # the model's log-odds, into the search's; a faint no is nearly a yes
MOST_SHIFT = 2.5  # some models are always certain
_BUTTON = re.compile(r"(?i)\*\*[^*\n]{1,30}\*\*|\b(?:click|tap|press|select)(?: on)? \w+")
_DESTROYS = re.compile(
    r"(?i)\b(?:delet|eras|reset|cancel|remov|wip(?:e|ing)|uninstall|clos(?:e|ing)\b|terminat|revok|disband|deactivat)"
)


@dataclass(frozen=True)
class Excerpt:
    place: Evidence
    numbers: frozenset[int]  # in the place's lines
    chance: float
    is_confirmed: bool = False

    @property
    def text(self) -> str:
        """Without a heading that it begins with, since the title has that."""
        if self.place.kind == "correction":
            return self.place.text
        return as_markdown(lines_of(self.place.text), self.numbers.difference(self._shared_headings()))

    @property
    def headings(self) -> list[str]:
        lines, above = lines_of(self.place.text), self.place.citation.section if self.place.citation else ""
        return [*filter(None, above.split(" › ")), *(lines[n].text for n in self._shared_headings())]

    @property
    def title(self) -> str:
        page = self.place.citation.title if self.place.citation else self.place.label
        return " › ".join(dict.fromkeys([page, *self.headings]))

    @property
    def is_sure(self) -> bool:
        buttons = _BUTTON.findall(self.text)
        destroys = self.place.kind == "passage" and any(map(_DESTROYS.search, [self.title, *buttons]))
        return self.chance >= (VERY_SURE if destroys else SURE)

    def repeats(self, other: "Excerpt") -> bool:
        return self.place.ref == other.place.ref and 2 * len(self.numbers & other.numbers) > len(self.numbers)

    def _shared_headings(self) -> list[int]:
        lines = lines_of(self.place.text)
        own = [set(lines[n].under) for n in self.numbers if lines[n].kind not in ("heading", "limit")]
        return sorted(set.intersection(*own)) if own else []


@dataclass(frozen=True)
class Pick:
    question: str
    excerpts: Sequence[Excerpt] = ()  # those worth showing, the best first

    @property
    def sure(self) -> Excerpt | None:
        return next((each for each in self.excerpts[:1] if each.is_sure), None)


@dataclass(frozen=True)
class Picker:
    knowledge: Knowledge
    index: Index
    voter: Voter | None

    async def pick(
        self,
        context: Context,
        found: Result,
        words: int,
        *,
        seen: Collection[str] = (),
        may_vote: bool = True,
    ) -> Pick:
        """`seen` are excerpts that the customer has had, and wants more than."""
        ask = found.ask or Ask("")
        with context.trace.timing("pick"):
            excerpts = await to_thread(
                self._excerpts, context.viewer, ask, found.evidence[:CANDIDATES], words, seen
            )
        if self.voter and may_vote and excerpts and excerpts[0].chance < VERY_SURE:
            excerpts = await self._voted(self.voter, context, ask, excerpts)
        for each in excerpts:
            context.trace.add(
                "picks",
                {
                    "title": each.title,
                    "lines": each.text,
                    "search": round(each.place.chance, 3),
                    "chance": round(each.chance, 3),
                },
            )
        is_near = are_near([each.chance for each in excerpts])
        return Pick(ask.text, [each for each in excerpts if is_near and each.chance >= SLIGHT])

    def _excerpts(
        self, viewer: Viewer, ask: Ask, places: Sequence[Evidence], words: int, seen: Collection[str]
    ) -> list[Excerpt]:
        """A likely place gives a second, so that its other lines are a choice too."""
        query, embedder, found = (
            self.knowledge.seen_by(viewer).query(ask),
            self.index.embedder(),
            list[Excerpt](),
        )
        for place in places:
            shown = list(seen)
            second = place.chance * ELSEWHERE if place.kind == "passage" else 0
            for chance in (place.chance, second):
                if chance >= SLIGHT and (
                    numbers := pick_lines(embedder, query, place.text, place.label, words, "\n".join(shown))
                ):
                    found.append(Excerpt(place, frozenset(numbers), chance))
                    shown.append(found[-1].text)
        return sorted(found, key=lambda each: -each.chance)[:CANDIDATES]

    async def _voted(
        self, voter: Voter, context: Context, ask: Ask, excerpts: list[Excerpt]
    ) -> list[Excerpt]:
        """One at a time, the likeliest first, until one is sure."""
        earlier, voted = ask.leans_on[0][0] if ask.leans_on else "", list(excerpts)
        for number, excerpt in enumerate(excerpts[:MOST_CHOICES]):
            text = wording_of(excerpt.text)
            if (vote := await voter.on_passage(context, ask.text, earlier, excerpt.title, text)) is None:
                return excerpts
            context.trace.add("votes", {"title": excerpt.title, "odds": round(vote, 2)})
            shift = max(-MOST_SHIFT, min(VOTE_WEIGHT * vote + VOTE_BIAS, MOST_SHIFT))
            odds = excerpt.chance / (1 - excerpt.chance) * math.exp(shift)
            voted[number] = replace(excerpt, chance=odds / (1 + odds), is_confirmed=vote > 0)
            if voted[number].is_sure:
                break
        return sorted(voted, key=lambda each: (not each.is_sure, -each.chance))
