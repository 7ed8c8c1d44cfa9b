"""The `guided` and `simple` strategies. The gate goes first, and the model is asked when that is not enough."""

from asyncio import to_thread
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from agent.context import Context
from agent.gathered import Gathered
from agent.knowledge.find import Finder
from agent.knowledge.query import refers_back
from agent.language.detection import NAMES
from agent.llm.models import as_format, read_shape
from agent.llm.prompt import Prompter, user
from agent.request import (
    ASKED_FOR_A_PERSON,
    VAGUE,
    Handoff,
    Note,
    Question,
    Recollection,
    Request,
    handoff,
)
from agent.understanding.classifying import (
    MOST_QUESTIONS,
    VAGUE_TERMS,
    Classifying,
    Reading,
    task,
)
from agent.understanding.gate import POSSIBLE
from agent.understanding.guided_actions import GuidedActions
from agent.writing.draft import Tally
from agent.writing.translation import Translator
from stores.errors import Unavailable
from stores.text import UNSTORABLE, shorten, terms

PLAIN_WORDS, PLAIN_STRENGTH = 25, 0.6
LONGEST_TRANSLATED = 600  # characters
SECONDED = 0.15  # the gate's score from which it does not object to the model's reading
# This follows the message. In the system message it would cost nothing, but a 3B model then answers in JSON too.
READ = """Restate the message above as JSON.
language: the ISO code of its language.
questions: what they want to know, as one short question in {language} (two if they ask two things), in a help \
article's words, with the subject named. Add nothing.
intent: question, task (an order to do something for them), person (they want a human), forget (a fact about them), \
vague (no subject) or chat.
Example: {{"language":"it","questions":["How do I track my order?"],"intent":"question"}}"""


class Restated(BaseModel):
    language: str = Field(pattern="^[a-z]{2}$")
    questions: list[str] = Field(max_length=MOST_QUESTIONS)
    intent: Literal["question", "task", "person", "forget", "vague", "chat"]


@dataclass(frozen=True)
class Guided:
    classifying: Classifying
    finder: Finder
    prompter: Prompter | None  # None without a model that can read a message
    actions: GuidedActions

    async def understand(self, context: Context) -> Request:
        with context.trace.timing("gate"):
            reading, request = await to_thread(self.classifying.understand, context)
        if about_an_action := await self.actions.read(context, reading, request):
            return about_an_action
        with context.trace.timing("gate"):
            is_settled = not self.prompter or await to_thread(self._is_settled, context, reading, request)
        if self.prompter and not is_settled:
            with context.trace.timing("understand"):
                request = await self._translate(self.prompter, context, request) or await self._ask(
                    self.prompter, context, reading, request
                )
            if about_an_action := await self.actions.read_translated(context, request):
                return about_an_action
        return await to_thread(self._or_ask_back, context, await self.actions.with_values(context, request))

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> None:
        return None

    def _is_settled(self, context: Context, reading: Reading, request: Request) -> bool:
        """Short and plain, with a sure search; or plainly no question at all."""
        questions, is_native = request.all(Question), self.finder.speaks(request.language)
        if not questions:
            return (
                is_native or reading.whole.is_sure or bool(self.classifying.binding_handoff(context, reading))
            )
        # The gate is the better judge of an order, and a question about a file is searched with its lines.
        if is_native and (request.all(Handoff) or context.window.attachments):
            return True
        is_follow_up = context.window.has_a_subject() and refers_back(context.text)
        if is_follow_up or not is_native or len(context.text.split()) > PLAIN_WORDS:
            return False
        return all(self.finder.strength(context, question.query) >= PLAIN_STRENGTH for question in questions)

    async def _translate(self, prompter: Prompter, context: Context, guess: Request) -> Request | None:
        """A first message in another language is translated, and the gate reads that. Asked to restate it in one
        go, a small model often stays in the customer's language.
        """
        ours = (await to_thread(self.finder.knowledge.vocabulary)).language
        if guess.language == ours or context.window.has_a_subject() or len(context.text) > LONGEST_TRANSLATED:
            return None
        translation = await Translator(prompter).translate(context, context.text, ours)
        return (
            (await to_thread(self.classifying.understand, context, translation))[1] if translation else None
        )

    async def _ask(self, prompter: Prompter, context: Context, reading: Reading, guess: Request) -> Request:
        ours = await to_thread(self.finder.knowledge.vocabulary)
        last = [user(prompter.question(context)), user(READ.format(language=NAMES[ours.language]))]
        try:
            reply = await prompter.text(context, last, response_format=as_format(Restated))
            restated = read_shape(reply, Restated)
        except Unavailable:
            return guess
        context.trace.note(restated={"language": restated.language, "intent": restated.intent})
        return self._weigh(context, reading, guess, restated)

    def _weigh(self, context: Context, reading: Reading, guess: Request, restated: Restated) -> Request:
        """A small model often mistakes the intent, and adds details of its own. So where the gate can read the
        message, it must second anything but a search, and the customer's own question is the one answered.
        """
        language = reading.language or (restated.language if restated.language in NAMES else guess.language)
        texts = [shorten(UNSTORABLE.sub("", text).strip(), 300) for text in restated.questions]
        texts = [text for text in dict.fromkeys(texts) if terms(text)]
        scores = [each.scores.get(restated.intent, 0) for each in (reading.whole, *reading.parts.values())]
        is_foreign, is_seconded = not self.finder.speaks(language), max(scores) >= SECONDED
        questions = [Question(query=text) for text in texts if is_foreign] or guess.all(Question)
        rewordings = [] if is_foreign else texts
        match restated.intent:
            case "person" if is_foreign or is_seconded:
                return Request([handoff(ASKED_FOR_A_PERSON)], language)
            case "task" if max(scores) >= (SECONDED if is_foreign else POSSIBLE):
                return Request([*questions[:1], task(context)], language, rewordings)
            case "forget" if is_foreign and is_seconded:
                return Request([Note(memory=" ".join(texts) or context.text, forget=True)], language)
            case "vague" if (is_foreign or is_seconded) and _may_ask_back(context):
                return Request([], language, talk=VAGUE)
            case "chat" if is_foreign and (guess.talk or not texts):
                return Request([], language, talk=guess.talk or "remark")
        others = [want for want in guess.wants if not isinstance(want, Question)]
        if is_foreign:
            others = [want for want in others if not isinstance(want, Handoff)]
        wants = [*(questions or [Question(query=context.text)]), *others]
        return Request(wants, language, rewordings, is_upset=guess.is_upset)

    def _or_ask_back(self, context: Context, request: Request) -> Request:
        """A lone word that names no article could be about any of those that have it."""
        if len(request.wants) != 1 or not request.all(Question) or not _may_ask_back(context):
            return request
        if len(context.text.split()) > 1 or not self.finder.is_ambiguous(context.text):
            return request
        return replace(request, wants=[], talk=VAGUE)


def _may_ask_back(context: Context) -> bool:
    window = context.window
    return (
        not (window.has_a_subject() or window.was_asked_back())
        and len(terms(context.text)) <= 2 * VAGUE_TERMS
    )


@dataclass(frozen=True)
class Simple:
    """The baseline: both stores are searched for every message."""

    classifying: Classifying

    async def understand(self, context: Context) -> Request:
        _, request = await to_thread(self.classifying.understand, context)
        if request.all(Handoff):
            return replace(request, wants=request.all(Handoff))
        return replace(request, wants=[Question(query=context.text), Recollection(query=context.text)])

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> None:
        return None
