"""Whose mail it is, and which conversation it belongs to.

A sender is never the signed-in customer of the same name. One whom DMARC vouches for is a customer of their own,
and so has memories. Any other is a new customer in each thread, of whom nothing is known.
"""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.conversations.transcript import MAILTO, mail_address, start_conversation
from agent.customers.names import SENDER, thread_name
from agent.language.secrets import masked
from services.channels.mail.headers import Headers
from services.channels.mail.origin import Origin
from services.wiring import Desk
from stores.audiences import BRAND
from stores.sql import Database
from stores.tables import Conversation, Customer, Mail, Ticket
from stores.text import shorten


def file_mail(
    desk: Desk, digest: str, headers: Headers, origin: Origin, brand: str | None
) -> tuple[Mail, Conversation]:
    """Safe to repeat. One that is set aside disturbs no thread."""
    address, is_proven = origin.customer.address, origin.is_proven
    with desk.database.staff() as session:
        if mail := session.get(Mail, digest):
            return mail, session.get_one(Conversation, mail.conversation_id)
        conversation = None if origin.set_aside else _continued(session, headers.references, origin)
    name = SENDER + address if is_proven else thread_name(address, digest)
    customer_id = (
        conversation.customer_id if conversation else desk.customers.find_or_add(name, anonymous=True)
    )
    if not conversation:
        desk.customers.describe(customer_id, left_address=address)
    with desk.database.locked_customer(customer_id) as session:
        if not conversation:
            conversation = start_conversation(session, customer_id)
            conversation.channel, conversation.attributes = MAILTO + address, {BRAND: brand} if brand else {}
        mail = Mail(
            id=digest,
            customer_id=customer_id,
            conversation_id=conversation.id,
            address=address,
            name=masked(shorten(origin.customer.name, 100)),
            subject=masked(shorten(headers.subject, 300)),
            header_id=headers.own_id,
            set_aside=origin.set_aside,
        )
        session.add(mail)
    return mail, conversation


def customers_at(database: Database, address: str) -> list[Customer]:
    """Every customer that mail from this address has made."""
    named = Customer.name.startswith(SENDER) & (Customer.left_address == address.lower())
    with database.staff() as session:
        return list(
            session.scalars(select(Customer).where(Customer.anonymous, named).order_by(Customer.created_at))
        )


def our_id(sender: str, *ids: str) -> str:
    """A Message-ID that is the same on a retry. In mail to a customer, the first id is the conversation's."""
    return f"<{'.'.join(ids)}@{sender.partition('@')[2]}>"


def _conversations_in(references: Iterable[str]) -> list[str]:
    return [each[1:].partition("@")[0].partition(".")[0] for each in references]


def _continued(session: Session, references: list[str], origin: Origin) -> Conversation | None:
    """Anyone can name a thread in a header, so it counts only from the address that its replies go to."""
    if not (address := origin.customer.address):
        return None
    theirs = select(Mail.conversation_id).where(
        Mail.address == address, Mail.header_id.in_(references), Mail.set_aside.is_(None)
    )
    ids = [*session.scalars(theirs), *_conversations_in(references)]
    named = select(Conversation).where(Conversation.id.in_(ids)).order_by(Conversation.updated_at.desc())
    for conversation in session.scalars(named).all():
        customer = session.get_one(Customer, conversation.customer_id)
        needs_proof = customer.name == conversation.channel
        if _reply_address(session, conversation) == address and (origin.is_proven or not needs_proof):
            return conversation
    return None


def _reply_address(session: Session, conversation: Conversation) -> str | None:
    """For a chat, it is the address that the customer left last."""
    if conversation.channel:
        return mail_address(conversation)
    left = select(Ticket.email).where(Ticket.conversation_id == conversation.id, Ticket.email.is_not(None))
    return (session.scalar(left.order_by(Ticket.created_at.desc()).limit(1)) or "").lower()
