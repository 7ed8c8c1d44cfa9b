"""An action within a turn: ask for what is missing, ask for a yes, and then do it, once."""

import asyncio
from asyncio import to_thread
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any, TypeVar

from agent.actions.backend import Backend
from agent.actions.ledger import Ledger
from agent.actions.progress import Pending, Progress, pending_in
from agent.actions.questions import confirmation, list_of_missing
from agent.context import Context
from agent.conversations.transcript import Turn
from agent.customers.directory import Customers
from agent.endpoints import Action, Values
from agent.evidence import Call, Result
from agent.handoff.reasons import Reason
from stores.tables import ActionRecord, now

POLL_SECONDS = 0.2
REASONS: dict[str, Reason] = {  # for the results that need a person
    Progress.NEEDS_APPROVAL: Reason.NEEDS_APPROVAL,
    Progress.FAILED: Reason.ACTION_FAILED,
    Progress.UNKNOWN: Reason.ACTION_UNKNOWN,
}

Value = TypeVar("Value")

# The event loop keeps no reference to a task.
_running: set[asyncio.Task[Any]] = set()


class Performer:
    def __init__(
        self, customers: Customers, actions: Callable[[], Sequence[Action]], backend: Backend, ledger: Ledger
    ) -> None:
        self._actions = actions
        self.ledger = ledger
        self._customers = customers
        self._backend = backend

    @property
    def actions(self) -> dict[str, Action]:
        return {action.name: action for action in self._actions()}

    async def run(
        self, context: Context, name: str, given: Values, words: Mapping[str, str], consent: bool | None
    ) -> Result | ActionRecord:
        """Returns the record once the customer has confirmed, and until then a result that says what is needed."""
        turn, action, pending = context.turn, self.actions[name], pending_in(context.window)
        customer, call = await to_thread(self._customers.get, turn.customer_id), Call(name, given)
        if customer.anonymous:
            return Result(call, note=Progress.NEEDS_SIGN_IN)
        if action.missing(given) and consent is not False:
            return Result(call, note=Progress.NEEDS_VALUES, detail=list_of_missing(action, given))
        values = action.with_defaults(given)
        question = "" if consent is False else confirmation(action, values, customer.name, words)
        # If the profile has changed since, the customer has not seen this question.
        is_shown = pending is not None and pending.is_confirming and pending.step.detail == question
        if pending and (pending.step.call.name, pending.values) == (name, given):
            if is_shown and consent:
                await to_the_end(self._confirm(turn, pending, action, context.language))
            if record := await self._result(turn, pending):
                return record
        asking = Progress.NEEDS_YES_OR_NO if is_shown and not consent else Progress.NEEDS_CONFIRMATION
        progress = Progress.DECLINED if consent is False else asking
        await to_thread(self.ledger.note, turn, action.name, progress)
        return Result(call, note=progress, detail=question)

    async def send(self, record: ActionRecord) -> ActionRecord:
        """Makes the call. Only the caller that has just set the record to `sending` may do so."""
        customer = await to_thread(self._customers.get, record.customer_id)
        action = self.actions[record.name]
        result, message = await self._backend.send(action, record.arguments, customer.name, record.id)
        settled = await to_thread(self.ledger.settle, record, result, message)
        return settled or await to_thread(self.ledger.get, record.id)

    async def _confirm(self, turn: Turn, pending: Pending, action: Action, language: str) -> None:
        record = await to_thread(self.ledger.confirm, turn, pending, action, language)
        if record and record.status == Progress.SENDING:
            await self.send(record)

    async def _result(self, turn: Turn, pending: Pending) -> ActionRecord | None:
        """Waits for the result of a yes to this question, even if another process is sending it or has died."""
        while record := await to_thread(self.ledger.find, turn.customer_id, pending):
            if record.status != Progress.SENDING:
                return record
            if record.due_at and record.due_at > now():
                await asyncio.sleep(POLL_SECONDS)
            else:
                await to_thread(self.ledger.abandon, record)
        return None


def may_act(context: Context) -> bool:
    return context.turn.may_act and not context.window.by_mail


async def to_the_end(work: Coroutine[Any, Any, Value]) -> Value:
    """Shields the work from cancellation, so that a client that disconnects cannot cut a call short."""
    _running.add(task := asyncio.create_task(work))
    task.add_done_callback(_running.discard)
    return await asyncio.shield(task)


def as_result(record: ActionRecord) -> Result:
    call = Call(record.name, record.arguments)
    return Result(call, note=record.status, detail=record.message, succeeded=record.status == Progress.DONE)


def handoff_for(record: ActionRecord) -> tuple[Reason, str] | None:
    """The reason and the summary, if it needs a person."""
    if record.status not in REASONS:
        return None
    question = " ".join(record.question.split())
    summary = f"Issue: The customer confirmed: {question}\nStatus: {record.name} has the idempotency key {record.id}."
    return REASONS[record.status], summary
