"""The interface of a channel: a place other than the chat in which customers write."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, Protocol

from agent.events import Reply
from stores.tables import Message, Ticket

Delivery = Callable[[], Awaitable[None]]


class Channel(Protocol):
    prefix: ClassVar[str]  # of its conversations' addresses
    is_an_inbox: ClassVar[bool]  # people work there, so a ticket is forwarded and does not stay with us

    async def is_with_people(self, address: str) -> bool:
        """Whether a person has taken the conversation there."""

    def deliveries(
        self, address: str, question: Message, reply: Reply, ticket: Ticket | None
    ) -> Sequence[Delivery]:
        """What to send for this reply, which may be empty, in order. `ticket` is one that now needs a person."""
