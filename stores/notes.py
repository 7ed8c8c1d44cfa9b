"""Notes that limit a page or a section, such as "Business plan only". Every excerpt of it must bring them."""

import re

from stores.text import count_words

MOST_WORDS = 40
_LIMIT = re.compile(
    r"\b(?:(?i:only|deprecated|discontinued|retired|legacy|beta|experimental|no longer|applies to"
    r"|available (?:on|in|to|for|with))\b|[A-Z]\w+ (?i:plan|tier|edition)s?\b|(?i:plan|tier|edition)s?:)"
)
# A quotation, a box under its label, or a paragraph that is all in bold or italics.
_SET_APART = re.compile(r"(?s)>.*|\*\*[^*\n]+\*\*[:\s].+|(\*{1,3})[^*]+\1|(?:Note|Important|Warning): .+")
# A plain sentence must say so outright.
_OUTRIGHT = re.compile(
    r"(?i)[^.!?\n|]*\b(?:only available|available only|(?:is|are) deprecated"
    r"|(?:available (?:on|in|to|for|with)|requires?) (?:\w+,? ){1,5}(?:plan|tier|edition)s?)\b[^.!?\n]*\."
)


def limits(text: str) -> bool:
    return count_words(text) <= MOST_WORDS and bool(_LIMIT.search(text))


def is_a_limit(block: str) -> bool:
    is_prose = block[:1].isalpha()
    return limits(block) and bool(_SET_APART.fullmatch(block) or (is_prose and _OUTRIGHT.fullmatch(block)))


def opening_limits(text: str) -> list[str]:
    """Those at the top of a section. One further down is about the paragraph beside it."""
    blocks = re.split(r"(?<!\*\*)\n\n", text.partition("\n\n#")[0], maxsplit=3)[:3]
    return [block for block in blocks if is_a_limit(block)]
