"""The parts of a reply that no model writes: quotations, and fixed replies about actions and misses."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.actions.act import FORGOTTEN, NOT_FORGOTTEN
from agent.actions.lookups import NEEDS_SIGN_IN
from agent.actions.progress import Progress, action_step
from agent.context import Context
from agent.events import Awaited, Outcome
from agent.evidence import SAVE_MEMORY, SEARCH_KNOWLEDGE, UNAVAILABLE, Step
from agent.gathered import Gathered
from agent.knowledge.find import ENOUGH, LIKELY, SURE
from agent.profile import Profile
from agent.request import UNHELPFUL, VAGUE
from agent.writing.draft import Attempt, Brief, Tally
from agent.writing.quotations import MOST_WORDS, MOST_WORDS_BESIDE_MORE, quote_article, quote_record
from agent.writing.replies import Phrasebook
from agent.writing.results import awaited_by, outcome_of, replies_for
from agent.writing.words import Words
from stores.tables import now
from stores.text import shorten


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    text: str = ""
    awaits: Awaited | None = None
    lacks_an_article: bool = False  # for the console's list of articles to write


@dataclass(frozen=True)
class Endings:
    profile: Profile
    phrasebook: Phrasebook

    async def instead(
        self, context: Context, gathered: Gathered, brief: Brief, attempt: Attempt, sent: Sequence[Words]
    ) -> list[Words]:
        """Quotations for a draft that gave no whole answer. `sent` is what did go out of it."""
        quotations, cited = [], {citation.document for words in sent for citation in words.citations}
        if not (attempt.is_answer or attempt.has_no_answer):
            tops = (step.evidence[0] for step in gathered.steps() if step.succeeded and step.evidence)
            for item in [item for item in tops if item.kind != "passage" and item in brief.evidence]:
                lead = await self._say(
                    "recollection" if item.kind == "memory" else "quotation", context, gathered
                )
                quotations.append(quote_record(item, lead))
        best = brief.finding and brief.finding.best
        # Another document than the one that was just cited could contradict it.
        if (
            brief.finding
            and best
            and best.strength >= _needed(gathered, attempt)
            and cited <= {best.passage.document}
        ):
            lead, more = [await self._say(name, context, gathered) for name in ("quotation", "more")]
            words = MOST_WORDS if len(gathered.articles) == 1 and not cited else MOST_WORDS_BESIDE_MORE
            quotations.append(quote_article(best, brief.finding.question, lead, more, words))
        return quotations

    async def close(self, context: Context, gathered: Gathered, tally: Tally) -> Ending:
        async def say(name: str) -> str:
            return await self._say(name, context, gathered)

        request, notes = gathered.request, {step.note for step in gathered.steps()}
        if step := action_step(gathered.steps()):
            return await self._of_action(context, gathered, tally, step)
        if gathered.is_handed_over:
            return Ending(Outcome.ESCALATED, await self._handoff(context, gathered))
        if tally.answered or tally.quoted:
            said = await self._misses(context, gathered, tally)
            said += [await say("forgotten")] if FORGOTTEN in notes else []
            outcome = Outcome.QUOTED if tally.quoted else Outcome.ANSWERED
            asks_back = any(attempt.asks_back for attempt in tally.attempts)
            awaits: Awaited | None = "clarification" if asks_back else None
            return Ending(outcome, "\n\n".join(said), awaits, lacks_an_article=bool(tally.missed))
        if NEEDS_SIGN_IN in notes:
            return Ending(Outcome.ANSWERED, await say("sign_in"))
        if request.talk == VAGUE:
            topics = "".join(f"\n- {title}" for title in gathered.rounds[-1].findings.topics)
            offer = f" {await say('topics')}\n{topics}" if topics else ""
            return Ending(Outcome.ANSWERED, await say("vague") + offer, "clarification")
        if notes & {FORGOTTEN, NOT_FORGOTTEN}:
            return Ending(Outcome.ANSWERED, await say("forgotten" if FORGOTTEN in notes else "not_forgotten"))
        if request.talk and not request.wants:
            return Ending(
                Outcome.ABSTAINED if request.talk == UNHELPFUL else Outcome.ANSWERED, await say(request.talk)
            )
        saves = gathered.steps(SAVE_MEMORY)
        if saves and len(saves) == len(gathered.steps()):
            return Ending(
                Outcome.ANSWERED, await say("saved" if any(each.succeeded for each in saves) else "not_saved")
            )
        if request.talk:  # the baseline searches even for small talk
            return Ending(Outcome.ANSWERED, await say(request.talk))
        searched = any(step.note != UNAVAILABLE for step in gathered.steps(SEARCH_KNOWLEDGE))
        return Ending(Outcome.ABSTAINED, await say("unknown"), lacks_an_article=searched)

    async def _of_action(self, context: Context, gathered: Gathered, tally: Tally, step: Step) -> Ending:
        opening, closing = [
            name and await self._say(name, context, gathered) for name in replies_for(step.note)
        ]
        outcome, awaits = outcome_of(step.note), awaited_by(step.note)
        if gathered.is_handed_over:
            closing, outcome, awaits = await self._handoff(context, gathered), Outcome.ESCALATED, None
        gap = "\n\n" if step.note == Progress.NEEDS_VALUES else " "  # before a list
        text = gap.join(filter(None, [opening, step.detail, closing]))
        said = "\n\n".join([*await self._misses(context, gathered, tally), text])
        return Ending(outcome, said, awaits, lacks_an_article=bool(tally.missed))

    async def _misses(self, context: Context, gathered: Gathered, tally: Tally) -> list[str]:
        return [
            (await self._say("partly", context, gathered)).replace("{question}", shorten(question, 200))
            for question in tally.missed
        ]

    async def _handoff(self, context: Context, gathered: Gathered) -> str:
        notice = self.profile.away_notice
        away = notice(now()) and notice(now(), await self._say("away", context, gathered))
        return f"{await self._say('handoff', context, gathered)} {away}".strip()

    async def _say(self, name: str, context: Context, gathered: Gathered) -> str:
        language = gathered.request.language
        return await self.phrasebook.say(context, name, language, is_native=language == gathered.language)


def _needed(gathered: Gathered, attempt: Attempt) -> float:
    """The strength that a passage needs to be quoted. It is higher if the model found no answer in it."""
    if attempt.has_no_answer or (attempt.rejected and not attempt.is_contradicted):
        return SURE
    return LIKELY if gathered.is_handed_over else ENOUGH
