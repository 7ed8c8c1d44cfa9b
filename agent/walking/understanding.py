"""The answer to one question, in a reply to it or in what was said before it was asked. Code reads first."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass

from agent.actions.values import MAX_CHARACTERS, matches_of, references_in
from agent.procedures.expressions import is_only_equality
from agent.procedures.runs import Passed
from agent.walking.interpreter import Interpreter
from agent.walking.literal import answers_in, is_marked, unlisted_in
from agent.walking.questions import Question, Scene
from stores.text import normalise, shorten, terms

SHORT, PLAIN_VALUE = 6, 3  # words
MOST_CLAUSES = 2
_POINTS_BACK = re.compile(r"(?i)\b(?:it|that|this|them)\b")
_PAUSE = re.compile(
    r"[,.;:!?](?:\s+|$)(?:(?:and|but|so|because)\s+)?|\s+(?:-|and|but|so|because|as|since)\s+"
)
_BECAUSE = re.compile(
    r"(?i)\s(?:weil|denn|porque|ya que|parce que|car|perch[eé]|omdat|want(?= (?:het|hij|ze|de|ik) )|pois)\s"
)
# In any request, so they answer nothing.
_FILLERS = frozenset(
    terms(
        "hi hello hey thanks thank want like need get make start help order item something one sorry wrong meant actually instead ok okay fine pls"
    )
)


@dataclass(frozen=True)
class Understanding:
    scene: Scene
    interpreter: Interpreter | None

    async def by_code(self, text: str, question: Question) -> list[Passed]:
        found = await to_thread(answers_in, text, question, self.scene.today, self.scene.context.language)
        return found if len(found) == 1 else self._implied(text, question) or found

    def _implied(self, text: str, question: Question) -> list[Passed]:
        """The option whose own branch asks for a pattern that is there: an error's code says that there is one."""
        return [
            question.chosen(label)
            for step in self.scene.procedure.steps
            for value, label in question.step.options.items()
            if step.pattern
            and is_only_equality(step.when, question.step.into, value)
            and matches_of(step.pattern.pattern, text)
        ]

    async def by_meaning(self, text: str, question: Question) -> Passed | None:
        """Of a reply that names no option."""
        if is_free(question):
            return None if self._names_only_an_option(text) else _as_written(question, text)
        if not (self.interpreter and question.options):
            return None
        read = self.interpreter.yes_or_no if question.step.type == "yes_no" else self.interpreter.choose
        label = await read(self.scene.context, question.text, text, list(question.options))
        return question.chosen(label) if label else None

    async def already_given(
        self, said: Sequence[str], question: Question, taken: Sequence[Passed]
    ) -> Passed | None:
        """`taken` are the answers so far, whose words cannot serve twice. In doubt, the customer is asked."""
        if question.step.type == "yes_no":
            return None
        # A short reply is about the question that it answers, and a model would find anything in it.
        texts = [
            *said[:1],
            *(each for each in said[1:] if not is_free(question) or len(each.split()) > SHORT),
        ]
        for text in reversed(texts):
            if found := await self._given_in(text, question, taken):
                return found
        return None

    async def pointed_at(self, text: str, question: Question) -> Passed | None:
        """The row that "it" is, after "Where is order 4471?"."""
        earlier = [words for role, words in self.scene.context.window.said()[-2:] if role == "user"]
        if not (question.step.choose_from and _POINTS_BACK.search(text)) or references_in(text):
            return None
        codes = " ".join(code for words in earlier for code in references_in(words))
        found = [] if await self.by_code(text, question) else await self.by_code(codes, question)
        return found[0] if len(found) == 1 else None

    async def copied(self, text: str, question: Question, taken: Sequence[Passed]) -> Passed | None:
        """Free text, from among other words."""
        if not (self.interpreter and self._news(text, taken)):
            return None
        scene = self.scene
        words = await self.interpreter.copy(
            scene.context, scene.procedure.description, question.step.into, text
        )
        if not (words and (news := self._news(words, taken))):
            return None
        if len(news) < len(set(terms(words)) & set(terms(" ".join(each.shown for each in taken)))):
            return None  # it only describes the row that they chose
        # A small model cuts "it hums loudly" down to "loudly". What has a figure, such as an address, is exact.
        clause = next((each for each in _PAUSE.split(text) if words in each), words)
        is_whole = self._request().difference(_FILLERS).intersection(terms(clause)) or any(
            map(str.isdigit, words)
        )
        return _as_written(question, words if is_whole else clause)

    async def _given_in(self, text: str, question: Question, taken: Sequence[Passed]) -> Passed | None:
        if is_free(question):
            copied = await self._reason_in(text, question, taken)
            is_a_scrap = copied and copied.shown.isalpha() and copied.shown.islower()  # such as "sadly"
            is_the_request = copied and (self._request() - _FILLERS) & set(terms(copied.shown))
            return None if is_a_scrap or is_the_request else copied
        found = await self.by_code(text, question)
        if found and question.step.type in ("number", "amount") and not is_marked(text, question):
            copied = await self.copied(text, question, taken) if len(text.split()) > 1 else None
            found = await self.by_code(copied.shown, question) if copied else []
        if question.step.options:
            if found and found == self._implied(text, question):
                return found[0]
            named = await self._option_given_in(text, question, taken)
            return named or await self._option_meant_in(text, question, taken)
        if len(found) != 1 or unlisted_in(text, question):
            return None
        if question.step.choose_from:
            return found[0]
        # "It broke on Monday" gives the reason, and not the day for the courier.
        is_spent = any(each.value == " ".join(text.split()) for each in taken) and not any(
            self._option_words() & set(terms(clause)) and len(self._news(clause, [])) < PLAIN_VALUE
            for clause in _PAUSE.split(text)
        )
        return None if is_spent or any(each.value == found[0].value for each in taken) else found[0]

    async def _reason_in(self, text: str, question: Question, taken: Sequence[Passed]) -> Passed | None:
        """In another language, only a "because" tells the request itself from a reason for it."""
        if not self.scene.context.is_foreign:
            return await self.copied(text, question, taken)
        _, *after = _BECAUSE.split(text, 1)
        copied = await self.copied(text, question, taken) if after else None
        is_the_reason = copied and set(terms(copied.shown)) & set(terms(after[0]))
        return _as_written(question, _PAUSE.split(after[0])[0]) if is_the_reason else None

    async def _option_given_in(self, text: str, question: Question, taken: Sequence[Passed]) -> Passed | None:
        """In a clause that is about it. "I want a refund" is only the request, and "cheaper in another store" no credit."""
        given = []
        for clause in _PAUSE.split(text):
            found, words = await self.by_code(clause, question), set(terms(clause))
            if not any(words.intersection(terms(each.shown)) - self._request() for each in found):
                continue
            if len(found) == 1 and (self.is_plain(clause, question, taken) or self._verbs() & words):
                given.append(found[0])
            elif (meant := await self.by_meaning(clause, question)) in found:  # "to my credit card" names two
                given.append(meant)
        return given[0] if len({each.shown for each in given}) == 1 else None

    async def _option_meant_in(self, text: str, question: Question, taken: Sequence[Passed]) -> Passed | None:
        """As in "refund my Visa". Each vote takes a moment, so only clauses that touch on the question are read."""
        if not (self.interpreter and _PAUSE.search(text.rstrip(".!?"))):
            return None
        context, own = self.scene.context, set(terms(" ".join([question.text, *question.options])))
        clauses = [
            each
            for each in _PAUSE.split(text)
            if len(each.split()) > 2
            and self._news(each, taken)
            and (context.is_foreign or own & set(terms(each)))
        ]
        for clause in clauses[-MOST_CLAUSES:]:
            labels = list(question.options)
            if label := await self.interpreter.choose(
                context, question.text, clause, labels, was_asked=False
            ):
                return question.chosen(label)
        return None

    def is_plain(self, text: str, question: Question, taken: Sequence[Passed]) -> bool:
        """Whether it does little but give an answer to this question."""
        if question.step.choose_from and references_in(text):
            return True
        if not question.options:
            return len(self._news(text, taken)) <= PLAIN_VALUE
        own = set(terms(" ".join(question.options)))
        rows = [each for each in taken if self.scene.procedure.steps[each.step].choose_from]
        return any(
            len(self._news(clause, rows) - own) < len(own.intersection(terms(clause)))
            for clause in _PAUSE.split(text)
        )

    def takes_back(self, text: str) -> bool:
        """As "I don't want to return it any more" does: the request itself, negated."""
        unwanted = re.search(r"(?:n't|not|no longer) (?:want|need|wish) to (\w+)", normalise(text))
        return unwanted is not None and not self._verbs().isdisjoint(terms(unwanted[1]))

    def _names_only_an_option(self, text: str) -> bool:
        """Then it answers a question that is still to come."""
        known = self._option_words()
        clauses = [{word for word in terms(each) if not word.isdigit()} for each in _PAUSE.split(text)]
        is_mostly_known = [len(each - known - _FILLERS) < len(each & known) for each in clauses if each]
        return bool(is_mostly_known) and all(is_mostly_known)

    def _verbs(self) -> set[str]:
        """What the procedure does, going by its name."""
        return set(terms(self.scene.procedure.name.partition("_")[0]))

    def _option_words(self) -> set[str]:
        return {
            word for step in self.scene.procedure.steps for word in terms(" ".join(step.options.values()))
        }

    def _request(self) -> set[str]:
        """The words in which the procedure is asked for. An example may also give a value, so not all of theirs."""
        procedure = self.scene.procedure
        return set(terms(f"{procedure.name.replace('_', ' ')} {procedure.description}")) | _FILLERS

    def _news(self, text: str, taken: Sequence[Passed]) -> set[str]:
        """Its words that neither ask for the procedure nor name an option."""
        known = " ".join([*(each.shown for each in taken), *references_in(text)])
        return set(terms(text)) - set(terms(known)) - self._option_words() - self._request()


def is_free(question: Question) -> bool:
    step = question.step
    return step.type == "text" and not (step.options or step.choose_from or step.pattern)


def _as_written(question: Question, text: str) -> Passed:
    words = shorten(" ".join(text.split()), MAX_CHARACTERS)
    return question.answered(words, words)
