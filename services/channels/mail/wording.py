"""A mail as a message in the transcript: what is to be answered, and under it what is only for people to read."""

import re
from collections.abc import Sequence
from functools import cache

from mailparser_reply.constants import MAIL_LANGUAGES
from mailparser_reply.parser import EmailMessage

from agent.knowledge.asks import refers_back
from agent.language.detection import ENGLISH, language_of
from agent.language.quoting import COLONS, SIGNATURE, forwarded_text, split_history
from services.channels.mail.content import Content
from services.channels.mail.history import Sent, new_parts, only_points_down
from stores.text import is_question, sentences, shorten, terms

LONGEST_HISTORY = 4000  # characters
SIGNATURE_LINES = 24  # blank ones too
FORMULA_WORDS, FORMULA_CHARACTERS = 4, 60  # the most in a salutation or a sign-off
BARE_TERMS = 2  # "See below" has no more
_PREFIXES = re.compile(r"^(?:(?:re|aw|sv|fwd?|wg|tr|rv) ?: ?)+", re.IGNORECASE)
_OF_A_PROGRAM = re.compile(
    r"(?:Sent (?:with|using|from)|Get|Gesendet mit|Envoyé avec) [\w ]{0,20}(?:Mail|Outlook)\b.{0,40}$"
)
_FORWARD = re.compile(r"(?:fwd?|wg|tr|rv) ?:", re.IGNORECASE)


def topic_of(subject: str) -> str:
    return _PREFIXES.sub("", subject)


def message_of(
    subject: str, content: Content, sent: Sent, *, is_first: bool, left_out: Sequence[str]
) -> tuple[str, str]:
    """What the customer asks, which may be nothing, and the whole message."""
    if parts := new_parts(content.text, sent):
        (own, typed), history = parts, ""
    else:
        (own, history), typed = split_history(content.text), ""
    is_forward = bool(content.enclosed or _FORWARD.match(subject))
    above, _, last = own.rpartition("\n")
    if is_forward and history and last.endswith(COLONS) and _is_a_formula(last):  # "Begin forwarded message:"
        own = above
    asked, signature = _split_signature(_without_salutation(own))
    if typed:
        typed, under = _split_signature(typed)
        asked, signature = (
            typed if only_points_down(asked) else f"{asked}\n\n{typed}".strip(),
            signature or under,
        )
    if is_forward and not parts and len(terms(asked)) <= BARE_TERMS:
        theirs, _ = split_history(content.enclosed or forwarded_text(history))
        asked = f"{asked}\n\n{_split_signature(_without_salutation(theirs))[0]}".strip()
    topic = topic_of(subject) if is_first else ""
    # Above a file and no text, a subject is only the file's caption.
    if topic and (_needs_the_subject(asked, topic) if asked else not content.files):
        asked = f"{topic}\n\n{asked}".strip()
    # A reply's history is in the transcript already.
    is_news = is_first or is_forward or asked.endswith(COLONS)
    quotation = shorten(content.enclosed or history, LONGEST_HISTORY) if is_news else ""
    notes = [
        signature,
        f"Subject: {topic}" if topic not in asked else "",
        f"Left in the mailbox: {', '.join(left_out)}" if left_out else "",
    ]
    quoted = "\n".join(line if line.startswith(">") else f"> {line}" for line in quotation.splitlines())
    body, footer = f"{asked}\n\n{quoted}".strip(), "\n".join(filter(None, notes))
    return asked, f"{body}\n{SIGNATURE}{footer}" if body and footer else body or footer


def _needs_the_subject(asked: str, topic: str) -> bool:
    """Most subjects, such as "Question", would only blur the search."""
    if topic in asked:
        return False
    if not _asks(asked):
        return is_question(topic)
    return len(terms(asked)) <= BARE_TERMS + 1 and refers_back(asked)


def _without_salutation(text: str) -> str:
    """A short first line that ends in a comma is a salutation, unless its sentence goes on in the next line."""
    first, _, rest = text.partition("\n")
    stands_alone = len(first.split()) == 1 or not rest.partition("\n")[0].strip()
    is_salutation = first.strip().endswith(",") and _is_a_formula(first) and not re.search(r"\d", first)
    return rest.strip() if is_salutation and stands_alone and rest.strip() else text


def _split_signature(text: str) -> tuple[str, str]:
    """A sign-off with a question under it does not start the signature, so that a postscript is answered."""
    lines = [line.rstrip() for line in text.splitlines()]
    language = language_of(text)
    sign_off = _sign_off(language if language in MAIL_LANGUAGES else ENGLISH)
    for place, line in enumerate(lines):
        if line == "--":
            return "\n".join(lines[:place]).strip(), "\n".join(lines[place + 1 :]).strip()
        is_near_the_end = place >= max(len(lines) - SIGNATURE_LINES, 1)
        signs_off = _OF_A_PROGRAM.match(line) or (_is_a_formula(line) and sign_off.search(f"\n{line}\n"))
        if is_near_the_end and signs_off:
            signature = "\n".join(filter(None, lines[place:]))
            if not _asks(signature):
                return "\n".join(lines[:place]).strip(), signature
    return "\n".join(lines), ""


def _is_a_formula(line: str) -> bool:
    return len(line) <= FORMULA_CHARACTERS and len(line.split()) <= FORMULA_WORDS


def _asks(text: str) -> bool:
    return any(map(is_question, sentences(text)))


@cache
def _sign_off(language: str) -> re.Pattern[str]:
    """Only the library's pattern is used: its parser cuts at any "Thanks," and is slow on long text."""
    return re.compile(EmailMessage("", [language], keep_hyphen_lists=True).SIGNATURE_REGEX)
