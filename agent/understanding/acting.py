"""Reading a message as a request for an action, or as the answer to what we asked about one.

These are the parts that need no model, so `tools` and `guided` share them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.actions.perform import may_act
from agent.actions.progress import Pending, Progress, last_steps, pending_in
from agent.actions.values import is_valid
from agent.context import Context
from agent.customers.directory import Customers
from agent.endpoints import Action, Endpoint, Lookup, Values
from agent.language.detection import language_of
from agent.request import ActionRequest, LookUp, Question, Request, Want, handoff
from agent.understanding.classifying import Classifying, Reading, task
from agent.understanding.consent import Consent
from agent.understanding.gate import QUESTION, TASK
from agent.understanding.shortlist import Candidate
from stores.text import is_question, terms

RECENT_MESSAGES = 4
STUCK = "The assistant asked twice, and got no answer that it could use."


@dataclass(frozen=True)
class Acting:
    classifying: Classifying
    customers: Customers

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        """By their tools' names."""
        profile = self.classifying.profile
        return {each.tool: each for each in (*profile.lookups, *profile.actions)}

    @cached_property
    def consent(self) -> Consent:
        return Consent(self.classifying.profile)

    def pending(self, context: Context) -> tuple[Endpoint, Pending] | None:
        pending = pending_in(context.window)
        endpoint = self.endpoints.get(pending.step.call.name) if pending else None
        return (endpoint, pending) if endpoint and pending and _may_call(context, endpoint) else None

    def plain_answer(self, context: Context, guess: Request) -> Request | None:
        """A plain yes or no. It is read from the whole message, and by code alone."""
        text = context.turn.text
        if (asked := self.pending(context)) is None:
            last = next(iter(last_steps(context.window)), None)
            is_a_double_click = last and last.note == Progress.DONE and self.consent.read(text)
            return Request([], self.language(context, guess), talk="remark") if is_a_double_click else None
        (endpoint, pending), language = asked, self.language(context, guess)
        consent = self.consent.read(text, [*endpoint.name.split("_"), *map(str, pending.values.values())])
        if consent is False:
            return self.declined(endpoint, pending, language)
        if consent and pending.is_confirming:
            return Request([ActionRequest(name=endpoint.name, values=pending.values, consent=True)], language)
        return None

    def declined(self, endpoint: Endpoint, pending: Pending, language: str) -> Request:
        if isinstance(endpoint, Action):
            return Request(
                [ActionRequest(name=endpoint.name, values=pending.values, consent=False)], language
            )
        return Request([], language, talk="remark")

    def candidates(self, reading: Reading) -> list[Candidate]:
        """Of the sentence that is most like an action."""
        lists = [
            self.classifying.gate.shortlist.candidates(text, is_an_order=intent.name == TASK)
            for text, intent in [(reading.text, reading.whole), *reading.parts.items()]
        ]
        return max(filter(None, lists), key=lambda found: found[0].likeness, default=[])

    def is_barred(self, context: Context, endpoint: Endpoint) -> bool:
        """Whether the call will not be made, whatever its values."""
        is_for_visitors = isinstance(endpoint, Lookup) and endpoint.for_visitors
        is_a_visitor = self.customers.get(context.turn.customer_id).anonymous
        return not _may_call(context, endpoint) or (is_a_visitor and not is_for_visitors)

    def wants(self, context: Context, endpoint: Endpoint, values: Values) -> list[Want]:
        """The call; or a person, if it may not be made here or its values do not go together."""
        is_hopeless = not endpoint.missing(values) and not is_valid(
            endpoint.parameters, endpoint.with_defaults(values)
        )
        if is_hopeless or not _may_call(context, endpoint):
            return by_a_person(context)
        kind = ActionRequest if isinstance(endpoint, Action) else LookUp
        return [kind(name=endpoint.name, values=values)]

    def request(
        self, context: Context, reading: Reading | None, endpoint: Endpoint, values: Values, language: str
    ) -> Request:
        """With the questions that the message asks beside it."""
        asked, pending = self.pending(context) or (None, None)
        if pending and pending.is_repeated and (asked, pending.values) == (endpoint, values):
            return Request([handoff(STUCK)], language)
        wants = self.wants(context, endpoint, values)
        beside = self._questions_beside(reading) if reading and len(wants) == 1 else []
        return Request([*beside, *wants], language)

    def _questions_beside(self, reading: Reading) -> Sequence[Question]:
        shortlist = self.classifying.gate.shortlist
        return [
            Question(query=part)
            for part, intent in reading.parts.items()
            if intent.name == QUESTION
            and is_question(part)
            and len(terms(part)) > 1
            and not shortlist.candidates(part, is_an_order=False)
        ]

    def language(self, context: Context, guess: Request) -> str:
        """A yes, a number or an address tells nothing of it."""
        said = [content for role, content in context.window.said() if role == "user"][-RECENT_MESSAGES:]
        return language_of(" ".join(text[:250] for text in said)) or guess.language


def _may_call(context: Context, endpoint: Endpoint) -> bool:
    return may_act(context) if isinstance(endpoint, Action) else not context.window.by_mail


def by_a_person(context: Context) -> list[Want]:
    """As for any order that only staff can carry out: how to do it oneself, and a ticket."""
    return [Question(query=context.text), task(context)]
