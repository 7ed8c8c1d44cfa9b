"""What is new in a reply. We know what was sent, so history is what matches it, however a program has quoted it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from stores.text import CJK, is_question, normalise, sentences, terms

FEWEST_WORDS = 10  # that match, in all; fewer may be a choice's title, or a line that they ask about
LONG_LINE = 4  # words, from which a match is no accident
LONGEST_INTRODUCTION = 10  # lines
MOST_LINES = 2000
_LINK = re.compile(r"<?(?:https?://|mailto:)[^\s>]*>?")  # programs and gateways rewrite these
_FIELD = re.compile(r"[\W_]{0,4}[^\W\d]+(?:[ -][^\W\d]+){0,2}\W{0,2} ?[:：]")  # such as "Sent:"
_A_MAIL = re.compile(r"@|\d[:.h]\d\d|\b20\d\d\b")  # an address, a time or a year
_POINTS_DOWN = re.compile(
    r"\b(?:below|inline|in (?:red|blue|bold|caps)|unten|abajo|dessous|sotto|hieronder|abaixo)\b|:$|以下"
)


@dataclass(frozen=True)
class Sent:
    """A thread's earlier mails."""

    ours: Sequence[str]
    theirs: Sequence[str]


def new_parts(text: str, sent: Sent) -> tuple[str, str] | None:
    """What stands above the history, and what was typed into it or under it. None if it quotes nothing of ours."""
    lines = text.splitlines()[:MOST_LINES]
    words = [_words(line) for line in lines]
    ours = _spaced([word for mail in sent.ours for word in _words(mail)])
    known = ours + _spaced([word for mail in sent.theirs for word in _words(mail)])
    matched = [_words_of_ours(line, ours) for line in lines]
    firm = [place for place, count in enumerate(matched) if count >= LONG_LINE]
    if not firm or sum(matched) < FEWEST_WORDS:
        return None
    first = firm[0]
    while first and (not words[first - 1] or _spaced(words[first - 1]) in ours):
        first -= 1  # to our greeting
    first = next(place for place in range(first, len(lines)) if words[place])
    start = _start_of_introduction(lines, first)
    above = "\n".join(lines[:start]).strip()
    typed = [line for line in lines[start:first] if is_question(line) and not _introduces(line)]
    last = max([firm[-1], *(place for place, own in enumerate(words) if own and _spaced(own) in known)])
    # Around our mail stand gateways' banners and footers too.
    takes_all = not _words(above) or bool(_POINTS_DOWN.search(normalise(above)))
    introductions = _introductions(lines, words, known, first)
    for place in range(first, len(lines)):
        is_ours = lines[place].lstrip().startswith(">") or place in introductions
        if (new := "" if is_ours else _unknown_part(lines[place], known)) and (
            takes_all or place < last or any(map(is_question, sentences(new)))
        ):
            typed.append(new)
    return above, "\n".join(typed)


def only_points_down(text: str) -> bool:
    """As "Please see my comments below" does."""
    return len(terms(text)) <= 4 and bool(_POINTS_DOWN.search(normalise(text))) and not is_question(text)


def _words_of_ours(line: str, ours: str) -> int:
    """All of its words, or those of the sentences that it begins with, since people also type at the end of our line."""
    if len(whole := _words(line)) > 1 and _spaced(whole) in ours:
        return len(whole)
    begun = sum(map(len, takewhile(lambda own: _spaced(own) in ours, map(_words, sentences(line)))))
    return begun if begun >= 2 * LONG_LINE else 0


def _start_of_introduction(lines: Sequence[str], first: int) -> int:
    """The lines with which a program introduces a quoted mail: its sender or time, and any fields and rule around those."""
    before = [place for place in range(first) if lines[place].strip()][-LONGEST_INTRODUCTION:]
    introducing = [place for place in before if _A_MAIL.search(lines[place]) and _introduces(lines[place])]
    ends_in_a_colon = [
        place
        for place in before[-1:]
        if lines[place].rstrip().endswith((":", "：")) and _A_MAIL.search(lines[place] + lines[place - 1])
    ]
    if not (found := introducing[-1:] or ends_in_a_colon):
        return first
    start = found[0]
    for place in reversed([each for each in before if each < start]):
        is_wrapped = place == start - 1 and bool(re.search(r"\d.*\d[:.h]\d\d|<$", lines[place].rstrip()))
        is_a_rule = bool(re.match(r"\W*[-_=—]{3}", lines[place]))
        is_a_field = (
            bool(_FIELD.match(lines[place]) and _FIELD.match(lines[start]))
            and start - place <= 2
            and not is_question(lines[place])
        )
        if not (is_wrapped or is_a_rule or is_a_field):
            break
        start = place
    return start


def _introduces(line: str) -> bool:
    return (
        bool(_FIELD.match(line))
        or line.rstrip(" -—_*").endswith((":", "：", ">"))
        or bool(re.match(r"\W*[-_—]{3}", line))
    )


def _introductions(lines: Sequence[str], words: Sequence[list[str]], known: str, first: int) -> set[int]:
    """Those of the older mails, further down."""
    found = set()
    for place in range(first, len(lines)):
        if words[place] and _spaced(words[place]) in known:
            continue
        around = [line for line in lines[max(place - 4, 0) : place + 5] if _FIELD.match(line)]
        is_a_field = bool(_FIELD.match(lines[place])) and len(around) > 2 and any(map(_A_MAIL.search, around))
        if is_a_field or ("@" in lines[place] and lines[place].rstrip().endswith((":", "："))):
            found.add(place)
    return found


def _unknown_part(line: str, known: str) -> str:
    """Without the sentences of it that were sent before."""
    kept = [each for each in sentences(line) if (own := _words(each)) and _spaced(own) not in known]
    return " ".join(kept) if _spaced(_words(line)) not in known else ""


def _words(text: str) -> list[str]:
    """Without a list's numbers, which a program may draw in its own way."""
    return re.findall(
        rf"[{CJK}]|[^\W_{CJK}]+", normalise(re.sub(r"(?m)^[\s>|]*\d+[.)]\s", "", _LINK.sub(" ", text)))
    )


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
