"""Actions that end outside a turn: by an operator's decision, or after their process has stopped."""

from asyncio import to_thread
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from agent.actions.perform import Performer, as_result, handoff_for, to_the_end
from agent.actions.progress import Progress
from agent.actions.telling import outcome_of, replies_for
from agent.answer.replies import fixed_reply
from agent.conversations.transcript import Transcripts, Turn
from agent.handoff.tickets import Tickets
from agent.procedures.runs import Status
from agent.profile import Profile
from stores.audiences import brand_of
from stores.errors import Conflict, NotFound
from stores.tables import ActionRecord, Message

LAPSED = "lapsed"  # it waited for approval, and its ticket ended


@dataclass(frozen=True)
class Listed:
    record: ActionRecord
    status: str


@dataclass(frozen=True)
class Settling:
    performer: Performer
    transcripts: Transcripts
    tickets: Tickets
    profile: Callable[[str | None], Profile]  # of a brand

    def newest(self, conversation_id: str | None = None, limit: int = 20) -> list[Listed]:
        return [
            Listed(
                record, LAPSED if record.status == Progress.NEEDS_APPROVAL and not is_open else record.status
            )
            for record, is_open in self.performer.ledger.newest(conversation_id, limit)
        ]

    async def approve(self, record_id: str, operator: str) -> ActionRecord:
        """Send it, and tell the customer what came of it."""
        return await to_the_end(self._approve(record_id, operator))

    def reject(self, record_id: str, operator: str) -> ActionRecord:
        """The ticket stays open, so that the operator can say why."""
        ledger = self.performer.ledger
        record = ledger.decide(ledger.get(record_id), operator, None)
        self._tell_of_decision(record)
        return record

    def sweep(self) -> None:
        """Reports the results that a dead process or a disconnected client left untold. Nothing is sent again."""
        ledger = self.performer.ledger
        for record in ledger.due():
            with suppress(NotFound):  # it has been erased meanwhile
                abandoned = ledger.abandon(record)
                if not record.decided_by:
                    self._answer_the_yes(ledger.get(record.id))
                elif abandoned:
                    self._tell_of_decision(abandoned)
                ledger.close(record)

    async def _approve(self, record_id: str, operator: str) -> ActionRecord:
        ledger = self.performer.ledger
        record = await to_thread(ledger.get, record_id)
        if (action := self.performer.actions.get(record.name)) is None or action.missing(record.arguments):
            raise Conflict(f"The profile's action {record.name} has changed since the customer confirmed it.")
        record = await self.performer.send(await to_thread(ledger.decide, record, operator, action))
        await to_thread(self._tell_of_decision, record)
        return record

    def _tell_of_decision(self, record: ActionRecord) -> None:
        """The ticket is resolved by a success, unless the customer has written since."""
        _, later = self._from_the_yes(record)
        ticket_id, text = str(record.ticket_id), self._words(record, offers_a_person=False)
        with suppress(Conflict):  # a colleague has ended the ticket meanwhile
            self.tickets.reply(ticket_id, str(record.decided_by), text)
            if record.status == Progress.DONE and not any(message.role == "user" for message in later):
                self.tickets.resolve(ticket_id, text)

    def _answer_the_yes(self, record: ActionRecord) -> None:
        turn, later = self._from_the_yes(record)
        steps = (step for message in later for steps in message.rounds for step in steps)
        told = ((step["call"]["name"], step["note"]) for step in steps)
        if (record.name, record.status) in told or record.decided_by:
            return
        if handoff := handoff_for(record):
            self.performer.ledger.link(record, self.tickets.open(turn, *handoff).id)
        self.transcripts.end_procedure(turn, Status.STOPPED)  # or its question would be put again
        self.transcripts.reply(
            turn,
            self._words(record, offers_a_person=True),
            opened_ticket=True,  # so it is stored even if a person has stepped in
            outcome=outcome_of(record.status),
            rounds=[[as_result(record).stored([])]],
        )

    def _from_the_yes(self, record: ActionRecord) -> tuple[Turn, list[Message]]:
        """The turn that confirmed it, and the messages since."""
        _, messages, _ = self.transcripts.read(record.customer_id, record.conversation_id)
        [yes] = [message for message in messages if message.id == record.message_id]
        turn = Turn(record.customer_id, record.conversation_id, yes.id, yes.position, yes.content)
        return turn, [message for message in messages if message.position > yes.position]

    def _words(self, record: ActionRecord, *, offers_a_person: bool) -> str:
        profile = self.profile(
            brand_of(self.transcripts.attributes(record.customer_id, record.conversation_id))
        )
        opening, closing = (
            fixed_reply(profile, name, record.language) if name else "" for name in replies_for(record.status)
        )
        return " ".join(filter(None, [opening, record.message, closing if offers_a_person else ""]))
