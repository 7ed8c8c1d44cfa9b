"""What is new in a reply. We know what was sent, so history is what matches it, however a program has quoted it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stores.text import is_question, normalise, sentences, terms

FEWEST_BYTES = 40  # that match, in all; fewer may be a choice's title, or a line that they ask about
FIRM = 16  # bytes, from which a match is no accident
MOST_LINES, LONGEST_LINE = 2000, 300
_LINK = re.compile(r"<?(?:https?://|mailto:)[^\s>]*>?")  # programs and gateways rewrite these
_MARKS = re.compile(r"(?:\s*+[A-Z]{0,3}>)++\s*|\s*\|(?!.*\|$)[\s|]*")
_FIELD = re.compile(r"[\W_]{0,4}[^\W\d]+(?:[ -][^\W\d]+){0,2}\W{0,2} ?[:：|]")  # such as "Sent:"
_RULE = re.compile(r"\W*[-_=—]{3}")
_WHEN = re.compile(r"\d[:.h]\d\d|\b20\d\d\b")
_POINTS_DOWN = re.compile(
    r"\b(?:below|inline|in (?:red|blue|bold|caps)|unten|abajo|dessous|sotto|hieronder|abaixo)\b|:$|以下"
)
# Gateways put banners and footers around a mail, which speak of the mail itself.
_OF_A_GATEWAY = re.compile(r"(?i)\b(?:this e-?mail|the sender|confidential|diese e-mail|ce courriel)\b")


@dataclass(frozen=True)
class Sent:
    """A thread's earlier mails, and the address from which ours came."""

    ours: Sequence[str]
    theirs: Sequence[str]
    address: str


def new_parts(text: str, sent: Sent) -> tuple[str, str] | None:
    """What stands above the history, and what was typed into it or under it. None if it quotes nothing of ours."""
    lines = list(_lines(text, sent))[:MOST_LINES]
    ours = "|".join(map(_letters, sent.ours))
    matched = [
        sum(
            size
            for own in map(_letters, sentences(_bare(line)))
            if (size := len(own.encode())) >= FIRM and own in ours
        )
        for line in lines
    ]
    if sum(matched) < FEWEST_BYTES:
        return None
    firm = [place for place, letters in enumerate(matched) if letters]
    introductions = {
        place for place in _introductions(lines, sent.address) if (_letters(lines[place]) or "\n") not in ours
    }
    start = _start(lines, firm, introductions, ours)
    first = next(place for place in firm if place >= start)
    above = "\n".join(lines[:start]).strip()
    points_down = not terms(above) or above.endswith(",") or bool(_POINTS_DOWN.search(normalise(above)))
    is_marked = all(_MARKS.match(lines[place]) for place in firm if place >= start)  # ours has quotations too
    new = _new_sentences(lines, "|".join(["", ours, *map(_letters, sent.theirs), ""]))
    last = max(
        place for place, line in enumerate(lines) if _letters(line) and (not new[place] or matched[place])
    )
    typed = []
    for place in range(start, len(lines)):
        if place in introductions or (not first <= place <= last and _OF_A_GATEWAY.search(lines[place])):
            continue
        if is_marked and place > first and not _MARKS.match(lines[place]):
            typed.append(lines[place])
        elif any(map(is_question, new[place])) or (
            place >= first and (points_down or (place <= last and not is_marked))
        ):
            typed.append(" ".join(new[place]))
    return above, "\n".join(filter(str.strip, typed))


def only_points_down(text: str) -> bool:
    """As "Please see my comments below" does."""
    return len(terms(text)) <= 4 and bool(_POINTS_DOWN.search(normalise(text))) and not is_question(text)


def _lines(text: str, sent: Sent) -> Iterator[str]:
    """Some programs run the quoted mail into one line, with its introduction."""
    for line in text.splitlines()[:MOST_LINES]:
        if len(line) > LONGEST_LINE and _RULE.match(line):
            for link in {link for mail in sent.ours for link in _LINK.findall(mail)}:
                line = line.replace(link, " ")
            yield from sentences(line)
        else:
            yield line


def _start(lines: Sequence[str], firm: Sequence[int], introductions: set[int], ours: str) -> int:
    """At the first introduction, since a line of ours above it was pasted there. Or else at our greeting."""
    if introductions and min(introductions) < firm[-1]:
        return min(introductions)
    start = firm[0]
    while start and _letters(lines[start - 1]) in ours:
        start -= 1
    return start


def _introductions(lines: Sequence[str], address: str) -> set[int]:
    """The lines with which programs introduce quoted mails: a block of fields, or a line that says who wrote when."""
    found: set[int] = set()
    bare = [_bare(line).strip() for line in lines]
    for place, line in enumerate(bare):
        before = bare[place - 1] if place else ""
        names_us = address in line.lower()
        if _FIELD.match(line) and not _FIELD.match(before):
            end = next((each for each in range(place, len(bare)) if not _is_a_field(bare[each])), len(bare))
            block = " ".join(bare[place:end])
            if end - place > 1 and (address in block.lower() or (end - place > 3 and _WHEN.search(block))):
                has_a_heading = bool(_MARKS.match(lines[place - 1]) and _WHEN.search(before))
                found.update(range(place - has_a_heading, end))
        if names_us and (_RULE.match(line) or line.endswith(">") or _FIELD.match(line)):
            found.add(place)
        elif line.rstrip("*_").endswith((":", "：")):
            below = next(filter(str.strip, lines[place + 1 : place + 3]), "")
            is_wrapped = bool(_WHEN.search(before) and not _WHEN.search(line) and "@" in before + line)
            opens_a_quotation = (
                _MARKS.match(below) and not _MARKS.match(lines[place]) and len(line.split()) < 6
            )
            if (
                names_us
                or is_wrapped
                or opens_a_quotation
                or (_WHEN.search(line) and re.search("[@,]", line))
            ):
                found.update(range(place - is_wrapped, place + 1))
    rules = {place for place, line in enumerate(lines) if _RULE.match(line)}
    return found | {place for place in rules if {place + 1, place + 2} & found}


def _is_a_field(line: str) -> bool:
    return bool(_FIELD.match(line) or re.fullmatch(r"[|: -]{5,}", line))


def _new_sentences(lines: Sequence[str], known: str) -> list[list[str]]:
    """For each line. A short sentence, such as "Yes", is old only beside its old neighbour."""
    said = [
        (place, sentence, own)
        for place, line in enumerate(lines)
        for sentence in sentences(_bare(line))
        if (own := _letters(sentence))
    ]
    around = ["\n", *(own for _, _, own in said), "\n"]
    new: list[list[str]] = [[] for _ in lines]
    for number, (place, sentence, own) in enumerate(said):
        forms = (
            [own]
            if len(own.encode()) >= FIRM
            else [around[number] + own, own + around[number + 2], f"|{own}|"]
        )
        if not any(form in known for form in forms):
            new[place].append(sentence)
    return new


def _bare(line: str) -> str:
    return line[marks.end() :] if (marks := _MARKS.match(line)) else line


def _letters(text: str) -> str:
    """Without spaces, links and a list's numbers, which each program draws in its own way."""
    unnumbered = re.sub(r"(?m)^[\s>|]*\d+[.)](?:\s|$)", "", _LINK.sub(" ", text))
    return re.sub(r"[\W_]", "", normalise(unnumbered))
