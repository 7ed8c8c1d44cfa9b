"""The ending of a turn: the answer, if there is one, and our own words for what was done or is missing."""

from dataclasses import dataclass

from agent.actions.progress import Progress, action_step
from agent.actions.telling import awaited_by, outcome_of, replies_for
from agent.answer.quote import Quoter, as_quotation
from agent.answer.replies import Phrasebook
from agent.context import Context
from agent.conversations.resolution import HELPED, MORE, THANKS, UNHELPFUL, VAGUE
from agent.endings import Answered, Asking, Declined, Ending, HandedOver
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE, Note, Result, Rounds, forgetting_in, ran
from agent.profile import Profile, Replies
from stores.tables import now

REPLIES = {Note.NEEDS_SIGN_IN: "sign_in", Note.NOT_FORGOTTEN: "not_forgotten"}


@dataclass(frozen=True)
class Sayer:
    quoter: Quoter
    phrasebook: Phrasebook
    profile: Profile

    async def say(self, context: Context, talk: str, rounds: Rounds, written: Ending | None) -> Ending:
        if action := action_step(ran(rounds)):
            return await self._of_action(context, rounds, action)
        if ran(rounds, ESCALATE):
            told = written or await self.quoter.quote(context, ran(rounds), only_if_sure=True)
            return await self.handed_over(context, told or Ending(), keeps_a_miss=True)
        if forgetting := forgetting_in(rounds):
            return await self._of_forgetting(context, forgetting, written or Ending())
        if written is None and talk in ("", MORE):
            written = await self.quoter.quote(context, ran(rounds), wants_more=talk == MORE)
        return written or await self._without_an_answer(context, talk, rounds)

    async def handed_over(self, context: Context, told: Ending, *, keeps_a_miss: bool = False) -> Ending:
        """Our notice follows, unless the reply has said it. A miss loses its offer of a person, who is now coming."""
        notice = "" if isinstance(told, HandedOver) else await self.phrasebook.say(context, "handoff")
        is_away = not context.turn.shows_away and self.profile.away_notice(now())
        away = self.profile.away_notice(now(), await self.phrasebook.say(context, "away")) if is_away else ""
        answer = told.answer if keeps_a_miss or not isinstance(told, Declined) else ""
        return HandedOver(
            answer, f"{notice} {away}".strip(), told.citations, lacks_an_article=told.lacks_an_article
        )

    async def _of_action(self, context: Context, rounds: Rounds, action: Result) -> Ending:
        """After the answer to any question that was asked beside it."""
        told = (
            await self.quoter.quote(context, ran(rounds[-1:], SEARCH_KNOWLEDGE), only_if_sure=True)
            or Ending()
        )
        opening, closing = [
            name and await self.phrasebook.say(context, name) for name in replies_for(action.note)
        ]
        kind: type[Ending] = next(
            each for each in (Answered, Declined, HandedOver) if each.outcome == outcome_of(action.note)
        )
        if awaits := awaited_by(action.note):
            kind = Asking
        if ran(rounds, ESCALATE):
            kind, awaits, closing = HandedOver, None, (await self.handed_over(context, Ending())).closing
        gap = "\n\n" if action.note == Progress.NEEDS_VALUES else " "  # before a list
        text = gap.join(filter(None, [opening, action.detail, closing]))
        return kind(told.text, text, told.citations, awaits=awaits, lacks_an_article=told.lacks_an_article)

    async def _of_forgetting(self, context: Context, result: Result, told: Ending) -> Ending:
        """The memory is named, so that the customer sees what goes."""
        lead = await self.phrasebook.say(context, "forgotten" if result.succeeded else "ask_to_forget")
        closing = as_quotation(lead, result.evidence[0].text)
        if result.succeeded:
            return Answered(told.answer, closing, told.citations, is_personal=True)
        return Asking(told.answer, closing, told.citations, awaits="confirmation")

    async def _without_an_answer(self, context: Context, talk: str, rounds: Rounds) -> Ending:
        results = ran(rounds)
        if talk == VAGUE:
            return await self.quoter.ask_back(context, ran(rounds, SEARCH_KNOWLEDGE))
        name = next((REPLIES[Note(each.note)] for each in results if each.note in REPLIES), None)
        if name is None and results and results == ran(rounds, SAVE_MEMORY):
            name = "saved" if any(each.succeeded for each in results) else "not_saved"
        talk = THANKS if talk == HELPED else talk
        name = name or (talk if talk in Replies.model_fields and talk != MORE else "unknown")
        text = await self.phrasebook.say(context, name)
        if name not in ("unknown", UNHELPFUL):
            return Answered(text)
        searched = any(each.note != Note.UNAVAILABLE for each in ran(rounds, SEARCH_KNOWLEDGE))
        return Declined(closing=text, lacks_an_article=searched and talk != MORE)
