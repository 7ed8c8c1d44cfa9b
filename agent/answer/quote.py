"""A reply that no model words: the picked lines under their page's title, with the next best as choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from agent.answer.pick import MOST_CHOICES, VERY_SURE, Excerpt, Pick, Picker
from agent.answer.replies import Phrasebook
from agent.answer.translate import Translator
from agent.context import Context
from agent.conversations.resolution import VAGUE
from agent.endings import Answered, Asking, Ending, Offering, Quoted
from agent.events import Choice, Citation
from agent.evidence import OPEN_CHOICE, SEARCH_KNOWLEDGE, Evidence, Result
from agent.knowledge.excerpts import WORDS
from agent.knowledge.lines import lines_of
from agent.knowledge.search import NEAR
from agent.language.markup import without_markup
from stores.text import shorten

PREVIEW_CHARACTERS = 110
OPENING_CHARACTERS = 45  # which tell two choices of one title apart


@dataclass(frozen=True)
class Quoter:
    picker: Picker
    phrasebook: Phrasebook
    translator: Translator | None

    async def quote(
        self,
        context: Context,
        results: Sequence[Result],
        *,
        only_if_sure: bool = False,
        wants_more: bool = False,
    ) -> Ending | None:
        """None if there is nothing to show. `only_if_sure` is for a reply that goes on to something else.
        That has no choices to fall back on, so it takes more certainty.
        """
        if opened := [item for each in results if each.call.name == OPEN_CHOICE for item in each.evidence]:
            return await self._opened(context, opened[0])
        if listing := next((each for each in results if each.succeeded and each.unlisted is not None), None):
            return await self._all_memories(context, listing)
        records = [item for each in results if each.succeeded for item in _records(each)]
        searches = [each for each in results if each.call.name == SEARCH_KNOWLEDGE and each.ask]
        is_short = len(searches) > 1 or bool(records) or bool(self.translator and context.is_foreign)
        seen = [
            each["quote"]
            for entry in context.window.earlier
            if wants_more
            for each in entry.message.citations
        ]
        picks = [
            await self.picker.pick(
                context, each, WORDS * 2 // 3 if is_short else WORDS, seen=seen, may_vote=not only_if_sure
            )
            for each in searches
        ]
        sure = [each for each in _sure_excerpts(picks) if not only_if_sure or each.chance >= VERY_SURE]
        choices = [] if only_if_sure else _choices(picks, sure)
        if not (records or sure):
            return await self._offering(context, choices, picks) if choices else None
        parts = [await self._record(context, item) for item in records]
        parts += [await self._excerpt(context, each) for each in sure]
        open_ = [] if records else [pick for pick in picks if not _is_answered(pick, sure)]
        notices = [await self._notice(context, pick, is_offered=_is_offered(pick, choices)) for pick in open_]
        is_whole = not records and all(pick.sure for pick in picks)
        is_confirmed = all(each.is_confirmed or each.place.settles_it for each in sure)
        return (Answered if is_whole and is_confirmed else Quoted)(
            answer="\n\n".join(parts),
            closing="\n\n".join(notices),
            citations=[citation for each in sure if (citation := _citation(each))],
            choices=choices,
            menu=await self._menu(context, choices),
            lacks_an_article=any(not pick.excerpts for pick in open_),
            is_personal=bool(records or notices),  # a notice repeats the customer's words
        )

    async def likeliest(self, context: Context, search: Result) -> Ending | None:
        """For a question that the operator wrote, and so expects the documents to answer."""
        pick = await self.picker.pick(context, search, WORDS, may_vote=False)
        return await self.lines(context, pick.excerpts[:1]) if pick.excerpts else None

    async def ask_back(self, context: Context, searches: Sequence[Result]) -> Ending:
        """For a message that says too little to be sure of any lines. The likeliest are a tap away."""
        picks = [await self.picker.pick(context, each, WORDS, may_vote=False) for each in searches]
        choices = _choices(picks, [])
        return Asking(
            await self.phrasebook.say(context, VAGUE),
            choices=choices,
            menu=await self._menu(context, choices, "topics"),
            awaits="clarification",
        )

    async def lines(self, context: Context, excerpts: Sequence[Excerpt]) -> Ending:
        """These very lines, as when a draft that cited them has failed."""
        parts = [
            await (
                self._excerpt(context, each)
                if each.place.citation
                else self._record(context, replace(each.place, text=each.text))
            )
            for each in excerpts
        ]
        citations = [citation for each in excerpts if (citation := _citation(each))]
        return Quoted("\n\n".join(parts), citations=citations, is_personal=len(citations) < len(excerpts))

    async def _opened(self, context: Context, place: Evidence) -> Ending:
        """The other choices stay on offer."""
        choices = [
            each
            for each in context.window.choices()
            if each.title != place.label and each.place_id in context.window.places
        ]
        return Quoted(
            await self._quotation(context, place.label, place.text, place),
            citations=[replace(place.citation, quote=place.text)] if place.citation else [],
            choices=choices,
            menu=await self._menu(context, choices),
        )

    async def _all_memories(self, context: Context, listing: Result) -> Ending:
        by_day: dict[str, list[str]] = {}
        for item in listing.evidence:
            by_day.setdefault(item.label, []).append("- " + " ".join(item.text.split()))
        days = [Evidence("memory", "\n".join(rows), day) for day, rows in by_day.items()]
        more = (await self.phrasebook.say(context, "more_notes")).replace("{count}", str(listing.unlisted))
        answer = "\n\n".join([await self._record(context, day) for day in days])
        return Quoted(answer, more if listing.unlisted else "", is_personal=True)

    async def _offering(self, context: Context, choices: list[Choice], picks: Sequence[Pick]) -> Ending:
        none, hint = [
            await self.phrasebook.say(context, name) for name in ("none_of_these", "choose_by_number")
        ]
        rows = [f"**{without_markup(each.title)}**: {preview(each)}" for each in choices]
        notices = [
            await self._notice(context, pick, is_offered=False)
            for pick in picks
            if not _is_offered(pick, choices)
        ]
        return Offering(
            closing="\n\n".join([*notices, await self.phrasebook.say(context, "choose")]),
            choices=choices,
            menu=f"{_numbered([*rows, none])}\n\n{hint}",
            awaits="choice",
            lacks_an_article=True,
        )

    async def _notice(self, context: Context, pick: Pick, *, is_offered: bool) -> str:
        """Of one question among several, which has no answer in this reply."""
        name = "partly_sure" if is_offered else "partly"
        return (await self.phrasebook.say(context, name)).replace("{question}", shorten(pick.question, 200))

    async def _menu(self, context: Context, choices: Sequence[Choice], opening: str = "other_choices") -> str:
        """Under an answer or a question back, in case that was not it."""
        if not choices:
            return ""
        lead, hint = [await self.phrasebook.say(context, name) for name in (opening, "choose_by_number")]
        return f"{lead}\n{_numbered([without_markup(each.title) for each in choices])}\n\n{hint}"

    async def _excerpt(self, context: Context, excerpt: Excerpt) -> str:
        original = text = excerpt.text
        if not (excerpt.place.settles_it or (excerpt.place.kind == "correction" and excerpt.is_confirmed)):
            original = await self._quotation(context, excerpt.title, text, excerpt.place)
        if not (self.translator and context.is_foreign):
            return original
        if not (translated := await self.translator.translate(context, text, context.language)):
            return original  # true lines in the documents' language are better than none
        return "\n\n".join([translated, await self.phrasebook.say(context, "translated"), original])

    async def _record(self, context: Context, item: Evidence) -> str:
        lead = await self.phrasebook.say(context, "recollection" if item.kind == "memory" else "quotation")
        return as_quotation(lead.replace("{title}", item.label).replace("{date}", item.label), item.text)

    async def _quotation(self, context: Context, title: str, text: str, place: Evidence) -> str:
        quoted = as_quotation(
            (await self.phrasebook.say(context, "quotation")).replace("{title}", title), text
        )
        if not (link := place.citation and place.citation.link):
            return quoted
        return f"{quoted}\n\n[{await self.phrasebook.say(context, 'more')}]({link.replace(')', '%29')})"


def preview(choice: Choice) -> str:
    """Its first words, without notes and headings. Items and cells are parted by semicolons."""
    lines = lines_of(choice.lines)
    shown = [line for line in lines if line.kind not in ("heading", "limit", "header")] or lines
    rows = (row.lstrip("> ") for line in shown for row in line.text.splitlines())
    pieces = filter(None, (without_markup(cell) for row in rows for cell in row.split("|")))
    text = " ".join(f"{each};" if each[-1].isalnum() else each for each in pieces)
    return shorten(text.rstrip(";"), PREVIEW_CHARACTERS)


def without_menu(content: str) -> str:
    """A reply that has choices, for a client that shows them as buttons. The menu is its last two paragraphs."""
    return content.rsplit("\n\n", 2)[0]


def _records(result: Result) -> list[Evidence]:
    """A look-up's result, the best memory, or lines of each of the customer's files."""
    own = [item for item in result.evidence if not item.citation]
    return own[:1] if own and own[0].kind == "memory" else own


def _sure_excerpts(picks: Sequence[Pick]) -> list[Excerpt]:
    """One for each place. A question whose best place is already being sent has its lines sent with it."""
    sure = {pick.sure.place.ref: pick.sure for pick in picks if pick.sure}
    for best in (pick.excerpts[0] for pick in picks if pick.excerpts):
        if sent := sure.get(best.place.ref):
            sure[best.place.ref] = replace(sent, numbers=sent.numbers | best.numbers)
    return list(sure.values())


def _is_answered(pick: Pick, sure: Sequence[Excerpt]) -> bool:
    """By its own lines, if they are likely to answer and are being sent."""
    sent = {each.place.ref for each in sure}
    return any(best.place.ref in sent and best.chance >= NEAR for best in pick.excerpts[:1])


def _is_offered(pick: Pick, choices: Sequence[Choice]) -> bool:
    return any(each.place.ref == choice.place_id for each in pick.excerpts for choice in choices)


def _choices(picks: Sequence[Pick], sure: Sequence[Excerpt]) -> list[Choice]:
    """The questions take turns, those that have no answer yet first."""
    shown, choices = list(sure), dict[str, Choice]()
    rankings = [pick.excerpts for pick in sorted(picks, key=lambda pick: pick.sure is not None)]
    for each in (each for equals in zip_longest(*rankings) for each in equals if each):
        if each.place.citation and not any(map(each.repeats, shown)):
            choice = Choice(each.title, each.place.citation.document, each.text, each.place.ref)
            if namesakes := sum(other.title == each.title for other in shown):
                # Under an answer, a choice is shown by its title alone.
                own = f"› {shorten(preview(choice), OPENING_CHARACTERS)}" if sure else f"({namesakes + 1})"
                choice = replace(choice, title=f"{each.title} {own}")
            choices.setdefault(choice.title, choice)
            shown.append(each)
    return list(choices.values())[:MOST_CHOICES]


def _citation(excerpt: Excerpt) -> Citation | None:
    cited = excerpt.place.citation
    return cited and replace(cited, quote=excerpt.text, section=" › ".join(excerpt.headings))


def as_quotation(lead: str, text: str) -> str:
    return f"{lead}\n\n" + "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _numbered(rows: Sequence[str]) -> str:
    return "\n".join(f"{number}. {row}" for number, row in enumerate(rows, 1))
