"""What the agent bot asks of Chatwoot: to post a reply or a note, and to open a conversation."""

import re
from asyncio import to_thread
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import httpx

from agent.conversations.transcript import WITH_PEOPLE, find_conversation
from agent.events import Reply
from agent.handoff.queue import read_case
from agent.handoff.records import find_ticket
from services.channels.channel import Delivery
from services.channels.relay import end_as_forwarded
from services.wiring import Desk
from stores.errors import InvalidInput, Unavailable
from stores.tables import Message, Ticket
from stores.tls import trusted

PENDING = "pending"  # the status of a conversation that is the bot's
OPEN = "toggle_status", {"status": "open"}
FINAL_REFUSALS = (400, 413, 422)


@dataclass(frozen=True)
class Chatwoot:
    desk: Desk
    prefix: ClassVar[str] = "accounts/"
    is_an_inbox: ClassVar[bool] = True

    async def is_with_people(self, address: str) -> bool:
        """An older Chatwoot does not let a bot ask, and then only its webhooks tell."""
        response = await self._request("GET", address)
        return response.is_success and response.json().get("status", PENDING) != PENDING

    def deliveries(
        self, address: str, question: Message, reply: Reply, ticket: Ticket | None
    ) -> list[Delivery]:
        sources = dict.fromkeys(each.link or each.title for each in reply.citations)
        text = reply.text + "".join(f"\n\nSource: {each}" for each in sources)
        steps: list[Delivery] = [partial(self._post, address, *_message(text))] if text else []
        if ticket:
            steps += [partial(self._leave_a_note, address, ticket), partial(self._post, address, *OPEN)]
        return steps

    async def forward(self, ticket_id: str) -> None:
        """After a reply has failed for good. Until this works, the ticket waits in our own inbox."""
        if address := await to_thread(self._address_if_waiting, ticket_id):
            if not await self.is_with_people(address):
                await self._post(address, *OPEN)
            await to_thread(end_as_forwarded, self.desk, ticket_id)

    async def _leave_a_note(self, address: str, ticket: Ticket) -> None:
        draft = (await to_thread(read_case, self.desk.database, ticket.id)).suggestion
        note = f"{ticket.reason}\n\n{ticket.summary}" + (f"\n\nSuggested reply:\n{draft}" if draft else "")
        await self._post(address, *_message(note, private=True))

    def _address_if_waiting(self, ticket_id: str) -> str | None:
        with self.desk.database.staff() as session:
            ticket = find_ticket(session, ticket_id)
            conversation = find_conversation(session, ticket.conversation_id)
        return conversation.channel if ticket.status in WITH_PEOPLE else None

    async def _post(self, address: str, action: str, body: dict[str, Any]) -> None:
        response = await self._request("POST", f"{address}/{action}", body)
        if not response.is_success:
            kind = InvalidInput if response.status_code in FINAL_REFUSALS else Unavailable
            raise kind(f"Chatwoot answered with HTTP {response.status_code}.")

    async def _request(self, method: str, path: str, body: dict[str, Any] | None = None) -> httpx.Response:
        settings = self.desk.settings
        # nginx drops the spelling with underscores.
        headers = {"Api-Access-Token": str(settings.chatwoot_token)}
        try:
            async with httpx.AsyncClient(verify=trusted(), timeout=10) as client:
                return await client.request(
                    method, f"{settings.chatwoot_url}/api/v1/{path}", json=body, headers=headers
                )
        except httpx.HTTPError as error:
            raise Unavailable(f"Chatwoot did not answer ({type(error).__name__}).") from error


def _message(text: str, *, private: bool = False) -> tuple[str, dict[str, Any]]:
    # Chatwoot would run Liquid tags and mentions; a zero-width space leaves them as text.
    content = re.sub(r"\{(?=[{%])|mention(?=://)", "\\g<0>\u200b", text)
    return "messages", {"content": content, "message_type": "outgoing", "private": private}
