"""Every mail that Frontdesk sends: the agent's answers, operators' replies, and notices to the team."""

from collections.abc import Sequence
from dataclasses import dataclass
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate
from functools import partial
from typing import ClassVar

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from agent.conversations.transcript import BY_MAIL, MAILTO, mail_address, messages_of
from agent.customers.names import display_name
from agent.events import Reply
from agent.handoff.notices import EMAIL_TEAM, MOVED, OPENED, OVERDUE
from agent.handoff.queue import read_case
from agent.handoff.satisfaction import SCORES
from agent.handoff.tickets import may_quote
from services.access.links import confirmation_link, rating_link
from services.channels.channel import Delivery
from services.channels.mail.letters import answered_by, confirmation, letter, request_for_a_score, subject_for
from services.channels.mail.origin import BY_A_PROGRAM, domain_of
from services.channels.mail.sign_in import SignIn
from services.channels.mail.smtp import send
from services.channels.mail.threads import our_id
from services.channels.mail.wording import topic_of
from services.channels.relay import TOO_MANY
from services.web.markdown import as_html
from services.wiring import Desk
from stores.audiences import Attributes, brand_of
from stores.errors import InvalidInput, NotFound
from stores.tables import Conversation, Mail, Message, Ticket, new_id

MOST_REFERENCES = 10
LEADS = {OPENED: "", MOVED: "Moved to you: ", OVERDUE: "Overdue: "}
# Seven bits need no 8BITMIME. A refolded Message-ID would be written as an encoded word, and lose its thread.
POLICY = policy.SMTP.clone(cte_type="7bit", refold_source="none")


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
        return (
            [partial(run_in_threadpool, self._answer, to, question, str(reply.message_id))]
            if reply.text
            else []
        )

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
        case = read_case(self.desk.database, ticket_id)
        if (to := case.ticket.email) and not case.ticket.email_is_confirmed:
            sender = sender_of(self.desk, case.attributes)
            subject, text = confirmation(
                case.transcript, sender.display_name, confirmation_link(self.desk, ticket_id, to)
            )
            send(self.sign_in, _mail(sender, to, subject, text, [case.ticket.conversation_id, new_id()]))

    def ask_for_a_score(self, ticket_id: str) -> None:
        """Not of an address whose owner may never have written to us."""
        case = read_case(self.desk.database, ticket_id)
        ticket, profile = case.ticket, self.desk.steering.profile(brand_of(case.attributes))
        thread, link = (
            self._thread(ticket.customer_id, ticket.conversation_id),
            rating_link(self.desk, ticket_id),
        )
        if (
            profile.ask_satisfaction
            and ticket.email
            and not ticket.satisfaction
            and may_quote(ticket, thread.conversation)
        ):
            subject, text = request_for_a_score(
                case.transcript, profile, {score: f"{link}?score={score}" for score in SCORES}
            )
            mail = _mail(
                sender_of(self.desk, case.attributes),
                ticket.email,
                subject,
                text,
                [ticket.conversation_id, ticket.id],
            )
            mail.add_alternative(f'<div dir="auto">{as_html(text, is_typed=True)}</div>', subtype="html")
            send(self.sign_in, mail)

    def mail_team(self, ticket_id: str, event: str = OPENED, notice: str = "") -> None:
        case, settings = read_case(self.desk.database, ticket_id), self.desk.settings
        ticket = case.ticket
        with self.desk.database.no_customer() as session:
            to = self.desk.notices.addresses(session, ticket, event).get(EMAIL_TEAM)
        # The team's own robot may be acknowledging each notice, and so causing the next.
        if not to or (
            ticket.reason in (TOO_MANY, BY_A_PROGRAM) and domain_of(ticket.email) in ("", domain_of(to))
        ):
            return
        link = f"{settings.public_url}/console/inbox/{ticket.conversation_id}"
        sections = {
            "Summary": [ticket.summary],
            "Tried": case.tried,
            "Remembered": [memory.text for memory in case.memories],
            "Transcript": [f"{message.role}: {message.content}" for message in case.transcript],
            "Reply": [link] if settings.public_url else [],
        }
        text = "\n\n".join("\n".join([title.upper(), *lines]) for title, lines in sections.items() if lines)
        subject = f"{LEADS[event]}{display_name(case.customer)}: {ticket.reason}"
        send(
            self.sign_in,
            _mail(sender_of(self.desk, {}), to, subject, text, [ticket.id if event == OPENED else notice]),
        )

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
        settings, sender = self.desk.settings, sender_of(self.desk, thread.conversation.attributes)
        title = sender.display_name
        name, topic = next(((each.name, topic_of(each.subject)) for each in thread.received[-1:]), ("", ""))
        text = letter(reply, asked, name=name, title=title, may_reply=bool(settings.imap_url))
        subject = f"Re: {topic}" if topic else subject_for(thread.transcript, title)
        mail = _mail(sender, to, subject, text, [thread.conversation.id, reply.id])
        if reply.role == "assistant":
            mail.replace_header("Auto-Submitted", "auto-replied")
        else:  # or a help desk at the other end would ignore it
            del mail["Auto-Submitted"], mail["X-Auto-Response-Suppress"]
        mail.add_alternative(
            f'<div dir="auto">{as_html(text, is_typed=reply.is_typed)}</div>', subtype="html"
        )
        if theirs := [each.header_id for each in thread.received if each.header_id][-MOST_REFERENCES:]:
            mail.set_raw("In-Reply-To", theirs[-1])
        # Some relays replace our Message-ID, and a reply then finds its way by this.
        root = our_id(sender.addr_spec, thread.conversation.id)
        mail.set_raw("References", "\n ".join(theirs or [root]))
        send(self.sign_in, mail)


def sender_of(desk: Desk, attributes: Attributes) -> Address:
    """Our own name and address, for a customer of that brand."""
    profile = desk.steering.profile(name := brand_of(attributes))
    brand = profile.brands.get(name or "")
    user, _, domain = ((brand and brand.email) or str(desk.settings.email_from)).partition("@")
    return Address(_one_line(profile.title), user, domain)


def _mail(sender: Address, to: str, subject: str, text: str, ids: Sequence[str]) -> EmailMessage:
    mail = EmailMessage(POLICY)
    mail["From"], mail["To"], mail["Subject"], mail["Date"] = sender, to, _one_line(subject), formatdate()
    mail.set_raw("Message-ID", our_id(sender.addr_spec, *ids))
    mail["Auto-Submitted"], mail["X-Auto-Response-Suppress"] = "auto-generated", "All"
    mail.set_content(text)
    return mail


def _one_line(text: str) -> str:
    # "=?" begins an encoded word, which could hold a line break.
    return " ".join(text.replace("=?", "= ?").split())
