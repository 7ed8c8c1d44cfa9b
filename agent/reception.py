"""Who answers a message, whatever its channel: the agent, a person with the agent's draft, or the agent late."""

from asyncio import to_thread
from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace

from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS, Turn, active_ticket
from agent.conversations.window import load_window
from agent.endings import Declined, Ending
from agent.events import Citation, Event, Reply, Usage
from agent.handoff.pause import Pause
from agent.handoff.queue import read_case
from agent.handoff.reasons import NO_SUMMARY, Reason
from agent.handoff.rollout import Rollout
from agent.handoff.suggestions import keep_suggestion
from agent.handoff.tickets import Tickets
from agent.handoff.waiting import MOST_MESSAGES, waiting_messages
from agent.language.quoting import new_text
from agent.llm.models import ToolsRefused
from agent.plan.gate import SMALL_TALK, Gate
from agent.plan.reading import MOST_SENTENCES
from agent.replying import Agent
from agent.turn import Finished
from stores.errors import Conflict, Unavailable
from stores.tables import Message
from stores.text import is_question, sentences

PERSON = "person"
NO_MATTER = (*SMALL_TALK, PERSON)  # the gate's intents that leave nothing to answer

Asked = tuple[Message, str]  # with as much of its text as is to be answered


@dataclass(frozen=True)
class Reception:
    agent: Agent
    tickets: Tickets
    pause: Pause
    rollout: Rollout
    gate: Callable[[], Gate]  # as it is after the latest steering

    async def answer(self, turn: Turn) -> AsyncGenerator[Event]:
        paused, is_ours = await to_thread(
            lambda: (self.pause.reason(), self.rollout.includes(turn.customer_id))
        )
        if not is_ours:
            ticket_id = await to_thread(self._leave_to_people, turn)
            if ticket_id and not (paused or turn.handoff_reason):
                with suppress(Unavailable, Conflict):  # the ticket stands without a draft
                    await self.suggest(ticket_id)
        turn = replace(turn, handoff_reason=turn.handoff_reason or paused)
        async with aclosing(self.agent.answer(turn)) as events:
            async for event in events:
                yield event

    async def suggest(self, ticket_id: str, *, looking_back: bool = False) -> None:
        """Draft a reply to what the customer waits on, or else, `looking_back`, to the last thing they asked."""
        database = self.agent.database
        case = await to_thread(read_case, database, ticket_id)
        waiting = waiting_messages(case.transcript, case.ticket)
        asked = await to_thread(self._matters, waiting, NO_MATTER)
        if looking_back and not asked:
            said = [message for message in case.transcript if message.role == "user"]
            asked = (await to_thread(self._matters, said[-MOST_MESSAGES:], NO_MATTER))[-1:]
        if not (asked := asked or await to_thread(self._matters, waiting)):
            raise Conflict("The customer has asked nothing yet.")
        first, _ = asked[0]
        turn = replace(_as_turn(asked, first, first.position), may_act=False, is_draft=True)
        try:
            ending, usage = await self._draft(turn)
        except ToolsRefused:  # from now on the loop does without
            ending, usage = await self._draft(turn)
        await to_thread(
            keep_suggestion, database, ticket_id, case.transcript[-1].position, *_suggested(ending), usage
        )

    async def answer_late(self, ticket_id: str, first: int, position: int, resumed: bool) -> None:
        """Answer the messages from `first` to `position` as one. A hand-back overrules a wish for a person."""
        transcript = (await to_thread(read_case, self.agent.database, ticket_id)).transcript
        waiting = [each for each in transcript if each.role == "user" and first <= each.position <= position]
        overruled = () if resumed else (PERSON,)
        asked = await to_thread(self._matters, waiting, (*SMALL_TALK, *overruled))
        we_asked = any(each.awaits for each in transcript if each.position == first - 1)
        if not asked and (resumed or we_asked):  # then even a "Hello" or a "Yes" waits for its reply
            asked = await to_thread(self._matters, waiting, overruled)
        turn = _as_turn(asked, waiting[-1], position)
        if not asked or _is_overtaken(transcript, position):
            await to_thread(self.agent.transcripts.hold, turn, None)
            return
        await to_thread(self._take_back_from_people, turn)
        [reply] = [event async for event in self.answer(turn) if isinstance(event, Reply)]
        await to_thread(self.tickets.mail_late_answer, ticket_id, reply.message_id)

    def as_one_turn(self, messages: Sequence[Message]) -> Turn:
        """Of messages that came in quick succession. The reply takes the last one's place."""
        last = messages[-1]
        asked = self._matters(messages, SMALL_TALK) if messages[1:] else []
        return _as_turn(asked or [(last, last.content)], last, last.position)

    async def _draft(self, turn: Turn) -> tuple[Ending, Usage]:
        loop, context = await self.agent.begin(turn, await to_thread(load_window, self.agent.database, turn))
        [ending] = [event.ending async for event in loop.run(context) if isinstance(event, Finished)]
        return ending, context.usage

    def _leave_to_people(self, turn: Turn) -> str | None:
        """Returns the ticket, unless the message was resent and has been dealt with."""
        window = load_window(self.agent.database, turn)
        if not (window.stored_reply or window.with_people):
            self.tickets.open(turn, turn.handoff_reason or Reason.ONLY_DRAFTS, NO_SUMMARY)
        if self.agent.transcripts.leave_to_people(turn):
            return None
        with self.agent.database.customer(turn.customer_id) as session:
            ticket = active_ticket(session, turn.conversation_id)
        return ticket.id if ticket else None

    def _take_back_from_people(self, turn: Turn) -> None:
        with self.agent.database.locked_customer(turn.customer_id) as session:
            session.get_one(Message, turn.message_id).left_to_people = False

    def _matters(self, messages: Sequence[Message], skipped: Collection[str] = ()) -> list[Asked]:
        """A message with one of the skipped intents counts only for any other question that it holds."""
        gate = self.gate()

        def counts(text: str) -> bool:
            return gate.intent(text).name not in skipped

        def matter(text: str) -> str:
            parts = sentences(text)[:MOST_SENTENCES]
            wants_a_person = PERSON in skipped and any(gate.intent(part).name == PERSON for part in parts)
            if counts(text) and not wants_a_person:
                return text
            return " ".join(part for part in parts if is_question(part) and counts(part))

        return [(message, text) for message in messages if (text := matter(new_text(message.content)))]


def _suggested(ending: Ending) -> tuple[str, Sequence[Citation]]:
    """Without the offer or the news of a person, who is the one to send it. In doubt, they get the likeliest lines."""
    if ending.awaits == "choice":
        best = ending.choices[0]
        return best.lines, [Citation(best.document, best.title, best.lines)]
    return ("", []) if isinstance(ending, Declined) else (ending.answer, ending.citations)


def _is_overtaken(transcript: Sequence[Message], position: int) -> bool:
    """Whether the customer wrote again while the answer was queued, and has had more than small talk for it."""
    return any(each.position > position + 1 and each.role != "user" and not each.talk for each in transcript)


def _as_turn(asked: Sequence[Asked], message: Message, position: int) -> Turn:
    texts = tuple(dict.fromkeys(text[: MAX_MESSAGE_CHARACTERS // len(asked)] for _, text in asked))
    ids = message.customer_id, message.conversation_id, message.id
    return Turn(*ids, position, "\n".join(texts), messages=texts if texts[1:] else ())
