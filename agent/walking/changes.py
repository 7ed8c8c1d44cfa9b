"""Which earlier answer a message changes, and to what."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.procedures.runs import Passed, Run, Status
from agent.walking.moves import ANSWER, Move, kind_of
from agent.walking.questions import Question
from agent.walking.understanding import Understanding, is_free
from stores.index import Index
from stores.text import terms

Earlier = tuple[Question, Passed]  # with its answer


@dataclass(frozen=True)
class Changes:
    understanding: Understanding
    run: Run
    index: Index

    async def named(self, text: str, *, is_meant: bool) -> list[Passed]:
        """Unless a change `is_meant`, an option must be named plainly: "the app works now" only shares a word with one.

        A date or an amount changes only the last question that asked for one.
        """
        changes: dict[str, Passed] = {}
        for question, answer in self._earlier():
            found = [] if question.step.type == "yes_no" else await self.understanding.by_code(text, question)
            others = [each for each in found if each.shown != answer.shown]
            if len(others) == 1 and (is_meant or self.understanding.is_plain(text, question, self.run.trail)):
                changes[question.step.into if question.options else others[0].shown] = others[0]
        return list(changes.values())

    async def vouched(self, text: str) -> list[Passed]:
        """Of a message that is no answer to the open question: other options that it names, and a model says it means."""
        questions = {question.number: question for question, _ in self._earlier() if question.options}
        return [
            each
            for each in await self.named(text, is_meant=True)
            if each.step in questions
            and await self.understanding.by_meaning(text, questions[each.step]) == each
        ]

    async def wanted(self, text: str, *, may_guess: bool) -> Move | None:
        """Of a message that asks for a change. An answer that it does not give is asked for again."""
        if changes := await self.named(text, is_meant=True):
            return Move(changes)
        earlier, said = self._earlier(), set(terms(text))
        named = [each for each in earlier if said & set(terms(each[0].step.into.replace("_", " ")))]
        for question, _ in named:
            if is_free(question) and (
                copied := await self.understanding.copied(text, question, self.run.trail)
            ):
                is_a_value = await kind_of(copied.shown, self.index, self.understanding) == ANSWER
                return Move([copied]) if is_a_value else Move(reopens=question.number)
        if meant := await self._by_meaning(text, named or earlier):
            return Move([meant])
        guesses = named or (earlier if may_guess else [])
        return Move(reopens=guesses[-1][0].number) if guesses else None

    async def _by_meaning(self, text: str, earlier: Sequence[Earlier]) -> Passed | None:
        others = {
            label: question
            for question, answer in reversed(earlier)
            for label in question.options
            if label != answer.shown and question.step.type != "yes_no"
        }
        if not (others and (interpreter := self.understanding.interpreter)):
            return None
        context = self.understanding.scene.context
        label = await interpreter.choose(context, "What would you like instead?", text, list(others))
        return others[label].chosen(label) if label else None

    def _earlier(self) -> list[Earlier]:
        """The questions that may be answered anew. What led to an action stands."""
        scene, run, found = self.understanding.scene, self.run, list[Earlier]()
        for place, passed in scene.standing(run.trail).items():
            step = scene.procedure.steps[passed.step]
            if step.action:
                found.clear()
            elif step.ask and (passed.step != run.step or run.status != Status.RUNNING):
                found.append((scene.question(passed.step, run.trail[:place]), passed))
        return found
