"""A capable model's draft goes out whole or not at all: one rewrite, and then the lines that it cited."""

from dataclasses import dataclass

from agent.answer.check import Checker, Report
from agent.answer.draft import sentences_of, without_marks
from agent.answer.judge import Case
from agent.answer.pick import MOST_CHOICES, Excerpt
from agent.answer.quote import Quoter
from agent.context import Context
from agent.endings import Answered, Asking, Declined, Ending, HandedOver
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE, Evidence, Rounds, evidence_of, ran
from agent.knowledge.lines import with_needs
from agent.llm.instructions import REWRITE, TOO_LONG
from agent.llm.prompt import Prompter, assistant, user
from agent.llm.written_calls import is_a_call
from agent.sources import Sources
from stores.errors import ModelUnavailable
from stores.tables import now

MOST_CHARACTERS = 6000


@dataclass(frozen=True)
class Writer:
    prompter: Prompter
    checker: Checker
    quoter: Quoter

    async def write(self, context: Context, draft: str, rounds: Rounds) -> Ending | None:
        """None if neither a draft nor lines of its choosing can be sent."""
        case, drafts = _case(context, rounds), [draft]
        try:
            while not is_a_call(draft):
                if len(draft) > MOST_CHARACTERS:
                    faults = TOO_LONG
                else:
                    with context.trace.timing("check"):
                        report = await self.checker.check(draft, case, context.usage)
                    _trace(context, report, case.sources)
                    if report.verdicts and not report.faults:
                        return _ending(without_marks(draft), report, case.sources, rounds)
                    faults = "\n".join(f"- “{each.sentence}”: {each.reason}" for each in report.faults)
                if len(drafts) > 1 or not faults:
                    break
                shown = [assistant(draft), user(REWRITE.format(faults=faults))]
                draft, _ = await self.prompter.reply(context, rounds, shown, tool_choice="none")
                drafts.append(draft)
        except ModelUnavailable as error:
            context.model_errors.append(str(error))
        return await self._cited_lines(context, drafts, case.sources)

    async def _cited_lines(self, context: Context, drafts: list[str], sources: Sources) -> Ending | None:
        for draft in reversed(drafts):
            cited = (n for sentence in sentences_of(draft[:MOST_CHARACTERS], sources) for n in sentence.cited)
            excerpts = [
                Excerpt(
                    source.evidence, frozenset(with_needs(source.lines, [n - source.first for n in own])), 0
                )
                for source, own in sources.grouped(cited)
                if source.evidence.kind not in ("customer", "operator")
            ]
            if excerpts:
                return await self.quoter.lines(context, excerpts[:MOST_CHOICES])
        return None


def _case(context: Context, rounds: Rounds) -> Case:
    """The results come first, so that their lines have the numbers that the model saw."""
    window = context.window
    evidence = [
        *window.earlier_results(),
        *evidence_of(rounds),
        *window.statements(),
        Evidence("customer", context.text),
    ]
    done = [f"{each.call.name}: {each.note}" for each in ran(rounds, ESCALATE, SAVE_MEMORY) if each.succeeded]
    return Case(context.text, Sources(evidence), window.said(), done, str(now().date()))


def _ending(text: str, report: Report, sources: Sources, rounds: Rounds) -> Ending:
    lines = [n for each in report.verdicts if each.standing == "supported" for n in each.lines]
    citations = sources.citations(lines)
    is_personal = any(not source.evidence.citation for source, _ in sources.grouped(lines))
    has_a_gap = report.kind in ("does_not_know", "answers_in_part") and bool(ran(rounds, SEARCH_KNOWLEDGE))
    if ran(rounds, ESCALATE) and any(each.standing == "tells_of_the_ticket" for each in report.verdicts):
        return HandedOver(text, citations=citations, lacks_an_article=has_a_gap)
    if report.kind == "asks_back":
        return Asking(text, citations=citations, awaits="clarification")
    kind = Declined if report.kind == "does_not_know" else Answered
    return kind(text, citations=citations, lacks_an_article=has_a_gap, is_personal=is_personal)


def _trace(context: Context, report: Report, sources: Sources) -> None:
    """An unsent sentence is left out if it could quote a memory, which may be deleted."""
    is_kept = not report.faults or not any(each.evidence.kind == "memory" for each in sources.all())
    for each in report.verdicts:
        text, reason = (each.sentence, each.reason) if is_kept else ("(not kept: it may repeat a memory)", "")
        standing = each.standing or "not judged"
        context.trace.add(
            "check", {"sentence": text, "standing": standing, "reason": reason, "sent": not report.faults}
        )
