"""What a customer wrote now, without the e-mail history or the signature under it."""

from collections.abc import Sequence

import quotequail

from stores.text import is_question, terms

SIGNATURE = "\n-- \n"  # RFC 3676's mark
MOST_LINES, LONGEST_LINE = (
    100,
    300,
)  # in which the history's start is looked for; quotequail slows down on more


def split_history(message: str) -> tuple[str, str]:
    """The customer's own lines, also those between and under quoted ones, and the history."""
    lines = message.strip().splitlines()
    start, end = _introduction([line[:LONGEST_LINE] for line in lines[:MOST_LINES]]) or (
        len(lines),
        len(lines),
    )
    is_marked = any(map(_is_quoted, [*lines[start:end], next(filter(str.strip, lines[end:]), "")]))
    own, history = list[str](), list[str]()
    for place, line in enumerate(lines):
        is_history = _is_quoted(line) or start <= place < (end if is_marked else len(lines))
        (history if is_history else own).append(line)
    return "\n".join(own).strip(), "\n".join(history).strip()


def forwarded_text(history: str) -> str:
    """The start of a forwarded mail, without its headers and quotation marks."""
    head = "\n".join(line[:LONGEST_LINE] for line in history.splitlines()[:MOST_LINES])
    return str((quotequail.unwrap(head) or {}).get("text", ""))


def own_text(message: str) -> str:
    """Empty if the message is nothing but a quotation."""
    return split_history(message.partition(SIGNATURE)[0])[0]


def new_text(message: str) -> str:
    """What is to be answered. Above "What does this mean?", or alone, the quotation is the subject."""
    own = own_text(message)
    if own and not (is_question(own) and len(terms(own)) <= 1):
        return own
    return message.partition(SIGNATURE)[0].rstrip() or message


def _introduction(lines: Sequence[str]) -> tuple[int, int] | None:
    """Where the lines that introduce a history start and end."""
    text = "\n".join(lines)
    parts = quotequail.unwrap(text) or {}
    if parts.get("type") == "forward" and {"from", "subject"} <= parts.keys():  # Outlook's block of headers
        start = len(parts.get("text_top", "").splitlines())
        return start, start
    _, *history = quotequail.quote(text, quote_intro_line=True)
    if history:
        above, _ = quotequail.quote(text)
        return len(lines) - len(history[0][1].split("\n")), len(above[1].split("\n"))
    for place, line in enumerate(lines):  # "… <address> wrote:", in a language that quotequail lacks
        if (
            "@" in line
            and line.rstrip().endswith((":", "："))
            and any(map(_is_quoted, lines[place + 1 : place + 3]))
        ):
            return place, place + 1
    return None


def _is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")
