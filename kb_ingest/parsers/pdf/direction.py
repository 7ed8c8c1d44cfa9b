"""Right-to-left text. A PDF holds it as it is drawn, from left to right."""

import re
import unicodedata

_MIRRORED = str.maketrans("()[]{}<>", ")(][}{><")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def in_reading_order(drawn: str) -> str:
    """Hebrew and Arabic are turned round. Numbers and Latin words among them are not."""
    kinds = "".join(_direction(letter) for letter in drawn)
    if kinds.count("L") > kinds.count("R") * 2:  # a few such words in an English line
        spans = [(found.start(), found.end()) for found in re.finditer("R(?:[^L]*R)?", kinds)]
        for start, end in spans:
            drawn = drawn[:start] + in_reading_order(drawn[start:end]) + drawn[end:]
        return drawn
    runs = re.finditer(r"(L(?:[^R]*L)?(?:[ .]?N)*|T?N(?:[.]?N)*T?)|.", kinds)
    pieces = [
        drawn[run.start() : run.end()] if run[1] else drawn[run.start()].translate(_MIRRORED) for run in runs
    ]
    return "".join(reversed(pieces))


def _direction(letter: str) -> str:
    """Left, right, number, a number's terminator such as %, its separator, or neutral."""
    kinds = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "ET": "T", "CS": ".", "ES": "."}
    return kinds.get(unicodedata.bidirectional(letter), " ")
