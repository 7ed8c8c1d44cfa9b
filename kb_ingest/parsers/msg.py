"""E-mail, as Outlook saves it."""

from oxmsg import Message

from kb_ingest.parsers.mail import read_mail
from kb_ingest.parsers.parsed import Parsed


def parse(content: bytes) -> Parsed:
    message = Message.load(content)
    files = [(each.file_name or "attached item", each.file_bytes or b"") for each in message.attachments]
    body = message.html_body or message.body or ""
    return read_mail(message.subject, body, files, is_html=bool(message.html_body))
