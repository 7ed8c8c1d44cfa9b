"""The check of a draft. Code stops what is exact, the entailment model passes what it is sure of, and a chat
model rules on the rest.
"""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.answer.draft import Sentence, sentences_of
from agent.answer.entailment import Entailment
from agent.answer.judge import Case, Judge, ReplyKind, Standing
from agent.answer.replies import is_a_courtesy
from agent.events import Usage
from agent.language import speech
from agent.language.detection import ENGLISH, language_of
from agent.language.exact import missing_label, missing_part
from agent.language.markup import without_markup
from agent.sources import Sources
from stores.errors import ModelUnavailable
from stores.text import is_question, normalise, terms

ENTAILED = 0.9  # with no chat model to ask, likelier than not must do


@dataclass(frozen=True)
class Verdict:
    sentence: str
    lines: Sequence[int]  # that it rests on
    standing: Standing | None = None  # None while nobody has ruled
    reason: str = "nothing could confirm it"

    @property
    def passes(self) -> bool:
        return self.standing not in (None, "unsupported")


@dataclass(frozen=True)
class Report:
    verdicts: list[Verdict]
    kind: ReplyKind

    @property
    def faults(self) -> list[Verdict]:
        """What is known to be wrong, or else what is not known to be right."""
        failed = [each for each in self.verdicts if not each.passes]
        return [each for each in failed if each.standing] or failed


@dataclass(frozen=True)
class Checker:
    entailment: Entailment
    judge: Judge | None

    async def check(self, draft: str, case: Case, usage: Usage, *, in_full: bool = False) -> Report:
        """It stops at the first stage that finds a fault, unless `in_full`. Raises ModelUnavailable if the judge does."""
        sentences = sentences_of(draft, case.sources)
        verdicts = await to_thread(lambda: [_by_code(sentence, case) for sentence in sentences])
        if in_full or not any(each.standing == "unsupported" for each in verdicts):
            await self._by_entailment(verdicts, case.sources)
            if self.judge and (open_ := [n for n, each in enumerate(verdicts) if each.standing is None]):
                ruling = await self.judge.rule(
                    case, [(each.sentence, each.lines) for each in verdicts], open_, usage
                )
                for ruled in (each for each in ruling.sentences if each.number - 1 in open_):
                    verdicts[ruled.number - 1] = replace(
                        verdicts[ruled.number - 1], standing=ruled.verdict, reason=ruled.fault
                    )
                return Report(verdicts, ruling.reply)
        return Report(
            verdicts, "answers" if any(each.standing == "supported" for each in verdicts) else "small_talk"
        )

    async def _by_entailment(self, verdicts: list[Verdict], sources: Sources) -> None:
        """Once one sentence needs the judge, it can as well read the others."""
        for number, verdict in enumerate(verdicts):
            if verdict.standing is None and await self._is_entailed(verdict, sources):
                verdicts[number] = replace(verdict, standing="supported", reason="it follows from its lines")
            elif verdict.standing is None and self.judge:
                return

    async def _is_entailed(self, verdict: Verdict, sources: Sources) -> bool:
        claim, grouped = without_markup(verdict.sentence), sources.grouped(verdict.lines)
        if not _needs_only_its_lines(verdict, sources) or language_of(claim) not in (None, ENGLISH):
            return False
        excerpts = [source.excerpt(own) for source, own in grouped]
        if missing_part(claim, excerpts):
            return False
        premise = " ".join(without_markup(line) for each in excerpts for line in each.splitlines())
        try:
            return await self.entailment.support(premise, claim) >= (ENTAILED if self.judge else 0.5)
        except ModelUnavailable:
            if self.judge is None:
                raise
            return False


def _by_code(sentence: Sentence, case: Case) -> Verdict:
    sources, plain = case.sources, without_markup(sentence.text)
    verdict = Verdict(sentence.text, sentence.cited or sources.nearest(plain))
    read = [source for source, _ in sources.grouped(sentence.cited)] or sources.all()
    read += [source for source in sources.all() if not source.evidence.is_company_word]
    quotable = [
        case.today,
        *(text for source in read for text in (source.evidence.label, source.evidence.text)),
    ]
    quotable += [cited.link for source in read if (cited := source.evidence.citation) and cited.link]
    if missing := missing_part(sentence.text, quotable) or missing_label(sentence.text, quotable):
        where = "the lines that it cites" if sentence.cited else "any source"
        return replace(verdict, standing="unsupported", reason=f"{missing} is not in {where}")
    if not case.done and not is_question(plain) and _claims_a_deed(plain, sources):
        return replace(
            verdict, standing="unsupported", reason="it says that something was done, and nothing was"
        )
    if is_a_courtesy(plain):
        return replace(verdict, standing="states_nothing", reason="", lines=())
    same = [
        n for n in verdict.lines if normalise(sources.text(n)).rstrip(".:!") == normalise(plain).rstrip(".:!")
    ]
    if same and _needs_only_its_lines(exact := replace(verdict, lines=same[:1]), sources):
        return replace(exact, standing="supported", reason="a source says it in these words")
    return verdict


def _claims_a_deed(sentence: str, sources: Sources) -> bool:
    """An article cannot know what was done for this customer, though a look-up, a memory or a colleague may."""
    has_records = any(
        each.evidence.kind in ("result", "memory", "operator", "attachment") for each in sources.all()
    )
    return speech.claims_own_deed(sentence) or (speech.claims_done(sentence) and not has_records)


def _needs_only_its_lines(verdict: Verdict, sources: Sources) -> bool:
    """Not so for a "Yes", a question or a fragment, a deed, the customer's own word, or a page with a limit on it."""
    plain, cited = without_markup(verdict.sentence), [source for source, _ in sources.grouped(verdict.lines)]
    if (
        speech.opens_with_yes_or_no(plain)
        or is_question(plain)
        or len(terms(plain)) < 2
        or speech.claims_done(plain)
    ):
        return False
    return bool(cited) and all(
        source.evidence.is_company_word and not any(line.kind == "limit" for line in source.lines)
        for source in cited
    )
