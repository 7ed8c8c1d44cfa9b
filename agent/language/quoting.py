"""What a customer wrote now, without the e-mail history or the signature under it.

Every chat message passes through here too, so in doubt a line is the customer's own. mail-parser-reply supplies the
words of mail programs. Its own parser would cut "From: London, To: Paris", and slows down on long text.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from mailparser_reply.constants import GENERIC_MAIL_SEPARATOR, MAIL_LANGUAGES

from stores.text import is_question, terms

SIGNATURE = "\n-- \n"  # RFC 3676's mark
MOST_LINES, LONGEST_LINE = 100, 300  # limits of the search for the start of the history
COLONS = (":", "：")
_LANGUAGES = [each for each in MAIL_LANGUAGES.values() if "wrote_header" in each]
_WROTE = re.compile("|".join(each["wrote_header"] for each in _LANGUAGES))
_TWO_HEADERS = re.compile("|".join(each["from_header"] for each in _LANGUAGES))
_ADDRESS = re.compile(r"<[^<>@]*@[^<>]*>")
_OF_A_MAIL = re.compile(r"@|: \w{2,3}: ")  # an address, or a subject's "Re:"
_QUOTED = re.compile(r"\s*>+(?:\s|$)")  # and not ">5 days"


def new_text(message: str) -> str:
    """What is to be answered. A quotation is part of it if it stands alone, or the customer points at it."""
    own = own_text(message)
    is_bare = not own or (is_question(own) and len(terms(own)) <= 1)  # "What does this mean?"
    if is_bare or any(line.rstrip().endswith(COLONS) for line in own.splitlines()):  # "I get this error:"
        return message.partition(SIGNATURE)[0].rstrip() or message
    return own


def own_text(message: str) -> str:
    """Empty if the message is nothing but a quotation."""
    return split_history(message.partition(SIGNATURE)[0])[0]


def split_history(message: str) -> tuple[str, str]:
    """The customer's own lines, also those between and under quoted ones, and the history."""
    lines = message.strip().splitlines()
    unmarked = _unmarked_history(_head(lines), len(lines))
    own, history = list[str](), list[str]()
    for place, line in enumerate(lines):
        is_quoted = _QUOTED.match(line) or (place > unmarked.start and line.startswith(">"))
        (history if is_quoted or place in unmarked else own).append(line)
    return "\n".join(own).strip(), "\n".join(history).strip()


def forwarded_text(history: str) -> str:
    """The start of a forwarded mail, without its headers and quotation marks."""
    lines = [line.removeprefix(">").strip() for line in history.splitlines()[:MOST_LINES]]
    mail = dropwhile(lambda line: not _is_header(line), lines)
    return "\n".join(dropwhile(lambda line: not line or _is_header(line), mail))


def _head(lines: Sequence[str]) -> list[str]:
    return [line.replace("\xa0", " ").strip()[:LONGEST_LINE] for line in lines[:MOST_LINES]]


def _unmarked_history(lines: Sequence[str], end: int) -> range:
    """The lines of history that have no ">": all from where it starts, or only those that introduce it."""
    for place, line in enumerate(lines):
        if not line or line.startswith(">"):
            continue
        below = list(filter(None, lines[place + 1 :]))
        if _starts_a_mail(line, below):
            return range(place, end)
        if line.endswith(COLONS):
            start = place - 1 if place and _is_wrapped(lines[place - 1], line) else place
            introduction = " ".join(lines[start : place + 1])
            signs = _WROTE.match(introduction), _ADDRESS.search(introduction)
            if below and below[0].startswith(">") and any(signs):
                return range(start, place + 1)
            if all(signs):
                return range(start, end)
    return range(end, end)


def _starts_a_mail(line: str, below: Sequence[str]) -> bool:
    """A block of headers, as in a forward or Outlook's reply, or the rule above one."""
    if line.startswith(("---", "___")):
        return bool(re.match(GENERIC_MAIL_SEPARATOR, line)) or sum(map(_is_header, below[:2])) == 2
    headers = list(takewhile(_is_header, [line, *below[:3]]))
    return len(headers) >= (3 if any(map(_OF_A_MAIL.search, headers)) else 4)


def _is_wrapped(above: str, line: str) -> bool:
    """Whether "On Monday, Ann <ann@…> wrote:" begins on the line above."""
    both = f"{above} {line}"
    return "@" in both and not _WROTE.match(line) and bool(above.endswith("<") or _WROTE.match(both))


def _is_header(line: str) -> bool:
    return bool(_TWO_HEADERS.match(f"{line}\n{line}"))
