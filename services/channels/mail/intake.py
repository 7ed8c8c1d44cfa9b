"""One new mail: stored in its conversation, for the agent to answer or for a person. Each step can be repeated."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta

from sqlalchemy import func, select

from agent.conversations.attachments import MAX_ATTACHMENT_BYTES
from agent.conversations.transcript import (
    BY_MAIL,
    MAX_MESSAGE_CHARACTERS,
    append,
    find_conversation,
    messages_of,
)
from agent.handoff.reasons import NO_SUMMARY
from agent.language.quoting import own_text
from agent.language.secrets import masked
from services.channels.mail.content import Content, read_content
from services.channels.mail.headers import Headers
from services.channels.mail.history import Sent
from services.channels.mail.letters import letter
from services.channels.mail.origin import origin_of
from services.channels.mail.outgoing import sender_of
from services.channels.mail.threads import file_mail
from services.channels.mail.wording import message_of
from services.channels.relay import MOST_MAILS_A_DAY, TOO_MANY, WITHOUT_TEXT, turn_of
from services.wiring import Desk
from stores.errors import InvalidInput, Unreadable
from stores.tables import Conversation, Mail, Message
from stores.text import shorten

ASIDE_CHARACTERS = 500  # further down, a bounce quotes the conversation


def take_in(desk: Desk, digest: str, headers: Headers, fetch: Callable[[], bytes]) -> bool:
    """False for a mail that is set aside."""
    try:
        content, problem = read_content(fetch(), desk.sandbox), None
    except Unreadable as error:
        content, problem = Content("", "", []), f"This e-mail can only be read in the mailbox. {error}"
    brands = {
        each.email.lower(): name for name, each in desk.profile_file.profile().brands.items() if each.email
    }
    origin = origin_of(headers, content.text, desk.settings, brands)
    brand = next((brands[each] for each in headers.recipients if each in brands), None)
    mail, conversation = file_mail(desk, digest, headers, origin, brand)
    if mail.set_aside:
        _set_aside(desk, mail, content)
        return False
    left_out = _attach(desk, mail, content.files)
    stored = _stored_message(desk, mail)
    position = stored.position if stored else conversation.last_position + 1
    is_first = bool(conversation.channel) and position == 1
    asked, text = message_of(
        mail.subject,
        content,
        _sent_before(desk, mail, conversation, position),
        is_first=is_first,
        left_out=left_out,
    )
    reason = (
        TOO_MANY
        if _is_one_too_many(desk, mail)
        else origin.for_people or problem or _why_a_person(mail, conversation, asked)
    )
    whole = "\n\n".join(filter(None, [content.text.strip(), content.enclosed.strip()]))
    turn = (
        turn_of(stored)
        if stored
        else desk.transcripts.receive(
            mail.customer_id,
            shorten(text, MAX_MESSAGE_CHARACTERS) or WITHOUT_TEXT,
            conversation_id=conversation.id,
            client_id=BY_MAIL + mail.id,
            channel=None if reason else conversation.channel,
            original=whole if whole not in text else None,
        )
    )
    if reason:
        ticket = desk.tickets.open(turn, reason, NO_SUMMARY)
        if mail.address and not ticket.email:
            desk.tickets.leave_address(ticket.id, mail.address, is_confirmed=False)
        desk.transcripts.leave_to_people(turn)
    return True


def _set_aside(desk: Desk, mail: Mail, content: Content) -> None:
    """As a conversation with no ticket, which an operator can take over. It counts as nothing, and teaches nothing."""
    text = f"{mail.subject}\n\n{shorten(own_text(content.text), ASIDE_CHARACTERS)}".strip() or WITHOUT_TEXT
    with desk.database.locked_customer(mail.customer_id) as session:
        if not (conversation := find_conversation(session, mail.conversation_id)).last_position:
            append(session, conversation, "user", masked(text), client_id=BY_MAIL + mail.id, resent=True)


def _sent_before(desk: Desk, mail: Mail, conversation: Conversation, position: int) -> Sent:
    sender = sender_of(desk, conversation.attributes)
    with desk.database.customer(mail.customer_id) as session:
        earlier = [each for each in messages_of(session, mail.conversation_id) if each.position < position]
    asked = [each for each in earlier if each.role == "user"]
    return Sent(
        [
            letter(each, [""], name=name, title=sender.display_name, may_reply=True)
            for each in earlier
            if each.role != "user"
            for name in dict.fromkeys([mail.name, ""])
        ],
        [text for each in asked for text in (each.original, each.content) if text],
        sender.addr_spec.lower(),
    )


def _why_a_person(mail: Mail, conversation: Conversation, asked: str) -> str | None:
    if not conversation.channel:  # a chat may hold private data, and a From address proves nothing
        return "The customer replied by e-mail."
    if not mail.address:
        return "This e-mail has no address to reply to."
    if not asked:
        return "This e-mail has no text of its own."
    if len(asked) > MAX_MESSAGE_CHARACTERS:
        return "This e-mail is too long, and its end is only in the mailbox."
    return None


def _is_one_too_many(desk: Desk, mail: Mail) -> bool:
    """ann+1@ and ann+2@ count as one sender."""
    local, _, domain = mail.address.partition("@")
    user = local.partition("+")[0]
    tagged = Mail.address.startswith(f"{user}+", autoescape=True) & Mail.address.endswith(
        f"@{domain}", autoescape=True
    )
    recent = select(func.count(Mail.id)).where(
        (Mail.address == f"{user}@{domain}") | tagged,
        Mail.created_at > mail.created_at - timedelta(days=1),
        Mail.set_aside.is_(None),
    )
    with desk.database.staff() as session:
        return session.scalars(recent).one() > MOST_MAILS_A_DAY


def _attach(desk: Desk, mail: Mail, files: Sequence[tuple[str, bytes]]) -> list[str]:
    """Returns the names of those that a conversation cannot hold."""
    held = desk.attachments.of(mail.customer_id, mail.conversation_id)
    done = Counter(each.name for each in held if each.created_at >= mail.created_at)
    left_out = []
    for name, content in files:
        if done[name]:
            done[name] -= 1
        elif len(content) > MAX_ATTACHMENT_BYTES:
            left_out.append(name)
        else:
            try:
                desk.attachments.add(mail.customer_id, mail.conversation_id, name, content)
            except InvalidInput:
                left_out.append(name)
    return left_out


def _stored_message(desk: Desk, mail: Mail) -> Message | None:
    with desk.database.customer(mail.customer_id) as session:
        return session.scalar(select(Message).where(Message.client_id == BY_MAIL + mail.id))
