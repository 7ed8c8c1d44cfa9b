"""Reading a message as a request for an action, or as the answer to what we asked about one.

These are the parts that need no model, so `tools` and `guided` share them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.actions.perform import may_act
from agent.actions.progress import Pending, Progress, last_steps, pending_in
from agent.actions.values import ignores_a_reference, is_valid
from agent.context import Context
from agent.customers.directory import Customers
from agent.endpoints import Action, Endpoint, Lookup, Offer, Values
from agent.evidence import LOOK_UP
from agent.handoff.reasons import Reason
from agent.plan.consent import Consent
from agent.plan.gate import QUESTION, TASK, Gate
from agent.plan.reading import FOR_A_PERSON, Reading
from agent.plan.shortlist import Candidate
from agent.plan.wishes import Wish, Wishes
from agent.profile import Profile
from agent.steps import Plan, Step
from agent.tools.act import Act
from agent.tools.escalate import Escalate, task_for_staff
from agent.tools.look_up import LookUp
from agent.tools.search import Search
from stores.text import is_question, terms


@dataclass(frozen=True)
class Acting:
    gate: Gate
    profile: Profile
    customers: Customers

    @cached_property
    def offers(self) -> dict[str, Offer]:
        """By their tools' names."""
        return {each.tool: each for each in self.profile.offers}

    @cached_property
    def consent(self) -> Consent:
        return Consent(self.profile)

    def pending(self, context: Context) -> tuple[Endpoint, Pending] | None:
        pending = pending_in(context.window)
        endpoint = self.offers.get(pending.step.call.name) if pending else None
        is_callable = isinstance(endpoint, Endpoint) and _may_call(context, endpoint)
        return (endpoint, pending) if isinstance(endpoint, Endpoint) and pending and is_callable else None

    def plain_answer(self, context: Context) -> Plan | None:
        """A plain yes or no. It is read from the whole message, and by code alone."""
        text = context.turn.text
        if (asked := self.pending(context)) is None:
            last = next(iter(last_steps(context.window)), None)
            is_a_double_click = last and last.note == Progress.DONE and self.consent.read(text)
            return Plan(talk="remark") if is_a_double_click else None
        endpoint, pending = asked
        consent = self.consent.read(text, [*endpoint.name.split("_"), *map(str, pending.values.values())])
        if consent is False:
            return self.declined(endpoint, pending)
        is_too_faint = pending.is_repeated and self.consent.only_acknowledges(text)
        if consent and pending.is_confirming and not is_too_faint:
            return Plan([Act(name=endpoint.name, values=pending.values, consent=True)])
        return None

    def is_a_yes_and_more(self, context: Context) -> bool:
        return bool(self.pending(context)) and self.consent.opens_with_yes(context.text)

    def declined(self, endpoint: Endpoint, pending: Pending) -> Plan:
        if isinstance(endpoint, Action):
            return Plan([Act(name=endpoint.name, values=pending.values, consent=False)])
        return Plan(talk="remark")

    def candidates(self, reading: Reading) -> list[Candidate]:
        """Of the sentence that is most like an action."""
        lists = [
            self.gate.shortlist.candidates(text, is_an_order=intent.name == TASK)
            for text, intent in [(reading.text, reading.whole), *reading.parts.items()]
        ]
        return max(filter(None, lists), key=lambda found: found[0].likeness, default=[])

    def wish(self, context: Context, reading: Reading) -> Wish | None:
        """For a procedure, unless the message is rather for a person, an action or an answer to our question."""
        if not self.profile.procedures or not FOR_A_PERSON.keys().isdisjoint(reading.names):
            return None
        if (wish := Wishes(self.gate, self.profile).likeliest(reading)) is None or wish.is_sure:
            return wish
        rivals = [each for each in self.candidates(reading) if each.is_close or not wish.is_worded_alike]
        is_outdone = any(each.likeness > wish.likeness for each in rivals)
        is_a_look_up = reading.whole.name.startswith(LOOK_UP)
        return None if is_outdone or is_a_look_up or self.pending(context) else wish

    def is_barred(self, context: Context, endpoint: Endpoint) -> bool:
        """Whether the call will not be made, whatever its values."""
        is_for_visitors = isinstance(endpoint, Lookup) and endpoint.for_visitors
        is_a_visitor = self.customers.get(context.turn.customer_id).anonymous
        return not _may_call(context, endpoint) or (is_a_visitor and not is_for_visitors)

    def steps(self, context: Context, endpoint: Endpoint, values: Values) -> list[Step]:
        """The call; or a person, if it may not be made here, its values do not go together, or it is for another thing."""
        is_hopeless = not endpoint.missing(values) and (
            not is_valid(endpoint.parameters, endpoint.with_defaults(values))
            or (isinstance(endpoint, Action) and ignores_a_reference(context, values))
        )
        if is_hopeless or not _may_call(context, endpoint):
            return by_a_person(context)
        kind = Act if isinstance(endpoint, Action) else LookUp
        return [kind(name=endpoint.name, values=values)]

    def plan(self, context: Context, reading: Reading, endpoint: Offer, values: Values) -> Plan:
        """With the questions that the message asks beside it."""
        if not isinstance(endpoint, Endpoint):
            is_for_staff = context.turn.is_draft
            return (
                Plan(by_a_person(context))
                if is_for_staff
                else Plan(self._questions_beside(reading), procedure=endpoint.name)
            )
        asked, pending = self.pending(context) or (None, None)
        if pending and pending.is_repeated and (asked, pending.values) == (endpoint, values):
            return Plan([Escalate(reason=Reason.STUCK)])
        steps = self.steps(context, endpoint, values)
        return Plan([*(self._questions_beside(reading) if len(steps) == 1 else []), *steps])

    def _questions_beside(self, reading: Reading) -> Sequence[Search]:
        shortlist = self.gate.shortlist
        return [
            Search(query=part)
            for part, intent in reading.parts.items()
            if intent.name == QUESTION
            and is_question(part)
            and len(terms(part)) > 1
            and not shortlist.candidates(part, is_an_order=False)
        ]


def _may_call(context: Context, endpoint: Endpoint) -> bool:
    return may_act(context) if isinstance(endpoint, Action) else not context.window.by_mail


def by_a_person(context: Context) -> list[Step]:
    """As for any order that only staff can carry out: how to do it oneself, and a ticket."""
    return [Search(query=context.text), task_for_staff(context.text)]
