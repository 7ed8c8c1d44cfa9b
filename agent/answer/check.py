"""The check of a draft. Code settles what is exact, and a judge rules on the rest."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.answer.draft import Sentence, sentences_of
from agent.answer.entailment import Entailment
from agent.answer.judge import Case, Judge, ReplyKind, Standing
from agent.answer.replies import is_a_courtesy
from agent.events import Usage
from agent.language import speech
from agent.language.claims import read_claim
from agent.language.detection import ENGLISH, language_of
from agent.language.exact import missing_label, missing_part
from agent.language.markup import without_markup
from agent.sources import Sources
from stores.text import is_question, normalise, terms

ENTAILED = 0.9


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
    judge: Judge | Entailment  # the second only outside a turn, where there is no capable model

    async def check(self, draft: str, case: Case, usage: Usage, *, in_full: bool = False) -> Report:
        """It stops if code finds a fault, unless `in_full`. Raises ModelUnavailable if the judge does."""
        sentences = sentences_of(draft, case.sources)
        verdicts = await to_thread(lambda: [_by_code(sentence, case) for sentence in sentences])
        open_ = [n for n, each in enumerate(verdicts) if each.standing is None]
        if open_ and (in_full or not any(each.standing == "unsupported" for each in verdicts)):
            if isinstance(self.judge, Judge):
                return await _ruled(self.judge, verdicts, open_, case, usage)
            for n in open_:
                if await _is_entailed(self.judge, verdicts[n], case.sources):
                    verdicts[n] = replace(
                        verdicts[n], standing="supported", reason="it follows from its lines"
                    )
        states_something = any(each.standing == "supported" for each in verdicts)
        return Report(verdicts, "answers" if states_something else "small_talk")


async def _ruled(judge: Judge, verdicts: list[Verdict], open_: list[int], case: Case, usage: Usage) -> Report:
    ruling = await judge.rule(case, [(each.sentence, each.lines) for each in verdicts], open_, usage)
    ruled = {each.number - 1: each for each in ruling.sentences if each.number - 1 in open_}
    verdicts = [
        replace(each, standing=ruled[n].verdict, reason=ruled[n].fault) if n in ruled else each
        for n, each in enumerate(verdicts)
    ]
    return Report(verdicts, ruling.reply)


async def _is_entailed(entailment: Entailment, verdict: Verdict, sources: Sources) -> bool:
    claim = without_markup(verdict.sentence)
    excerpts = [source.excerpt(own) for source, own in sources.grouped(verdict.lines)]
    if not _needs_only_its_lines(verdict, sources) or language_of(claim) not in (None, ENGLISH):
        return False
    premise = " ".join(without_markup(line) for each in excerpts for line in each.splitlines())
    return not missing_part(claim, excerpts) and await entailment.support(premise, claim) >= ENTAILED


def _by_code(sentence: Sentence, case: Case) -> Verdict:
    sources, plain = case.sources, without_markup(sentence.text)
    verdict = Verdict(sentence.text, sentence.cited or sources.nearest(plain))
    read = [source for source, _ in sources.grouped(sentence.cited)] or sources.all()
    read += [source for source in sources.all() if not source.evidence.is_company_word]
    quotable = [
        _as_far_as_named(case.today, plain),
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


def _as_far_as_named(today: str, sentence: str) -> str:
    """Only the year, unless the sentence has a date. Or "press it 2 times" would pass on the 2nd."""
    return today if any(each.kind == "date" for each in read_claim(sentence).figures) else today[:4]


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
