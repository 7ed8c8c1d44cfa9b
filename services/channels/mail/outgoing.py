"""Every mail that Frontdesk sends: the agent's answers, operators' replies, and new tickets to the team."""

from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from functools import partial
from typing import ClassVar

from markdown_it import MarkdownIt
from sqlalchemy import select

from agent.conversations.transcript import BY_MAIL, MAILTO, mail_address, messages_of
from agent.events import Reply
from agent.handoff.queue import read_case
from agent.handoff.tickets import may_quote
from services.access.addresses import confirmation_link
from services.channels.channel import Delivery
from services.channels.mail.letters import answered_by, confirmation, letter, subject_for
from services.channels.mail.origin import BY_A_PROGRAM, domain_of
from services.channels.mail.sign_in import SignIn
from services.channels.mail.smtp import send
from services.channels.mail.threads import our_id
from services.channels.mail.wording import topic_of
from services.channels.relay import TOO_MANY
from services.wiring import Desk
from stores.errors import InvalidInput, NotFound
from stores.tables import Conversation, Mail, Message, Ticket, new_id

MOST_REFERENCES = 10
# Seven bits need no 8BITMIME. A refolded Message-ID would be written as an encoded word, and lose its thread.
POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")
# A picture's address would be fetched by the reader's program.
MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


@dataclass(frozen=True)
class Thread:
    conversation: Conversation
    transcript: list[Message]
    received: list[Mail]  # up to the one that is being answered

    def message(self, message_id: str) -> Message:
        return next(each for each in self.transcript if each.id == message_id)


@dataclass(frozen=True)
class Email:
    desk: Desk
    sign_in: SignIn
    prefix: ClassVar[str] = MAILTO
    is_an_inbox: ClassVar[bool] = False

    async def is_with_people(self, address: str) -> bool:
        return False

    def deliveries(
        self, address: str, question: Message, reply: Reply, ticket: Ticket | None
    ) -> list[Delivery]:
        to = address.removeprefix(MAILTO)
        return [partial(to_thread, self._answer, to, question, str(reply.message_id))] if reply.text else []

    def mail_customer(self, ticket_id: str, message_id: str) -> None:
        ticket = read_case(self.desk.database, ticket_id).ticket
        thread = self._thread(ticket.customer_id, ticket.conversation_id)
        if not (to := mail_address(thread.conversation) or ticket.email):
            raise InvalidInput("The customer gave no address to reply to.")
        reply = thread.message(message_id)
        quotes = reply.role == "operator" or not thread.conversation.channel
        if not may_quote(ticket, thread.conversation):
            thread = Thread(thread.conversation, [], [])
        self._send_in_thread(thread, to, reply, answered_by(reply, thread.transcript) if quotes else [])

    def ask_to_confirm(self, ticket_id: str) -> None:
        """In fixed words, and their language."""
        case, title = read_case(self.desk.database, ticket_id), self.desk.profile.title
        if (to := case.ticket.email) and not case.ticket.email_is_confirmed:
            subject, text = confirmation(case.transcript, title, confirmation_link(self.desk, ticket_id, to))
            send(self.sign_in, self._mail(to, subject, text, [case.ticket.conversation_id, new_id()]))

    def mail_team(self, ticket_id: str) -> None:
        case, settings = read_case(self.desk.database, ticket_id), self.desk.settings
        ticket = case.ticket
        if ticket.reason in (TOO_MANY, BY_A_PROGRAM) and domain_of(ticket.email) in (
            "",
            domain_of(settings.email_to),
        ):
            return  # the team's own robot may be acknowledging each notice, and so causing the next
        link = f"{settings.public_url}/console/inbox/{ticket.conversation_id}"
        sections = {
            "Summary": [ticket.summary],
            "Tried": case.tried,
            "Remembered": [memory.text for memory in case.memories],
            "Transcript": [f"{message.role}: {message.content}" for message in case.transcript],
            "Reply": [link] if settings.public_url else [],
        }
        text = "\n\n".join("\n".join([title.upper(), *lines]) for title, lines in sections.items() if lines)
        subject = f"{case.customer.name.removeprefix(MAILTO)}: {ticket.reason}"
        send(self.sign_in, self._mail(str(settings.email_to), subject, text, [ticket.id]))

    def _answer(self, to: str, question: Message, message_id: str) -> None:
        """The question is not quoted, or a forged From could make us mail any text to anyone."""
        thread = self._thread(question.customer_id, question.conversation_id, question.client_id)
        self._send_in_thread(thread, to, thread.message(message_id), [])

    def _thread(self, customer_id: str, conversation_id: str, until: str | None = None) -> Thread:
        mails = select(Mail).where(Mail.conversation_id == conversation_id).order_by(Mail.created_at)
        with self.desk.database.customer(customer_id) as session:
            if not (conversation := session.get(Conversation, conversation_id)):
                raise NotFound("No such conversation.")
            received, transcript = list(session.scalars(mails)), messages_of(session, conversation_id)
        end = next((count for count, mail in enumerate(received, 1) if BY_MAIL + mail.id == until), None)
        return Thread(conversation, transcript, received[:end])

    def _send_in_thread(self, thread: Thread, to: str, reply: Message, asked: Sequence[str]) -> None:
        settings, title = self.desk.settings, self.desk.profile.title
        name, topic = next(((each.name, topic_of(each.subject)) for each in thread.received[-1:]), ("", ""))
        text = letter(reply, asked, name=name, title=title, may_reply=bool(settings.imap_url))
        subject = f"Re: {topic}" if topic else subject_for(thread.transcript, title)
        mail = self._mail(to, subject, text, [thread.conversation.id, reply.id])
        if reply.role == "assistant":
            mail.replace_header("Auto-Submitted", "auto-replied")
        else:  # or a help desk at the other end would ignore it
            del mail["Auto-Submitted"], mail["X-Auto-Response-Suppress"]
        mail.add_alternative(f'<div dir="auto">{MARKDOWN.render(text)}</div>', subtype="html")
        if theirs := [each.header_id for each in thread.received if each.header_id][-MOST_REFERENCES:]:
            mail.set_raw("In-Reply-To", theirs[-1])
        # Some relays replace our Message-ID, and a reply then finds its way by this.
        root = our_id(str(settings.email_from), thread.conversation.id)
        mail.set_raw("References", "\n ".join(theirs or [root]))
        send(self.sign_in, mail)

    def _mail(self, to: str, subject: str, text: str, ids: Sequence[str]) -> EmailMessage:
        mail, sender = EmailMessage(POLICY), str(self.desk.settings.email_from)
        user, _, domain = sender.partition("@")
        mail["From"] = Address(_one_line(self.desk.profile.title), user, domain)
        mail["To"], mail["Subject"], mail["Date"] = to, _one_line(subject), formatdate()
        mail.set_raw("Message-ID", our_id(sender, *ids))
        mail["Auto-Submitted"], mail["X-Auto-Response-Suppress"] = "auto-generated", "All"
        mail.set_content(text)
        return mail


def _one_line(text: str) -> str:
    # "=?" begins an encoded word, which could hold a line break.
    return " ".join(text.replace("=?", "= ?").split())
