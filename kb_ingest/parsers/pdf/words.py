"""A page's words, with their places."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pypdfium2
from pdfplumber.page import Page

from kb_ingest.parsers.drawings import from_symbol_font
from kb_ingest.parsers.pdf.direction import in_reading_order, is_right_to_left
from kb_ingest.parsers.tables import markdown_link

DRAWN_PIXELS = 1200  # along a page's longer side
LEAST_CONTRAST = 12  # of 255
UNKNOWN = "\ufffd"
DINGBATS = {"3": "✓", "4": "✓", "7": "✗", "8": "✗", "l": "•", "n": "•"}


@dataclass(frozen=True)
class Word:
    text: str  # from left to right, as it is drawn
    left: float
    top: float
    right: float
    bottom: float
    size: float
    is_drawable: bool = True  # on a machine with no fonts of its own
    address: str = ""


def words_of(page: Page) -> list[Word]:
    """In the order they were written, which follows columns."""
    words, links = [], [link for link in page.hyperlinks if link["uri"]]
    runs_upwards = sum(char["matrix"][1] for char in page.chars if not char["upright"]) > 0
    rotated = {"char_dir_rotated": "btt" if runs_upwards else "ttb", "line_dir_rotated": "ltr"}
    for found in page.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15, **rotated):
        chars = found["chars"]
        x, y = (found["x0"] + found["x1"]) / 2, (found["top"] + found["bottom"]) / 2
        under = (each for each in links if each["x0"] < x < each["x1"] and each["top"] < y < each["bottom"])
        is_drawable = "+" in str(chars[0]["fontname"]) or max(found["text"], default="") < "\u0100"
        box = found["x0"], found["top"], found["x1"], found["bottom"]
        size = chars[0]["size"] if found["upright"] else 0
        words.append(
            Word(_spelled(chars), *box, size, is_drawable, next((each["uri"] for each in under), ""))
        )
    return [word for word in words if word.text.strip()]


def _spelled(chars: list[dict[str, Any]]) -> str:
    if not any(is_right_to_left(char["text"]) for char in chars):
        return "".join(map(_letters, chars))
    chars = sorted(chars, key=lambda char: char["x0"])
    text, right = "", chars[0]["x1"]
    for char in chars:
        # A ligature's letters are stored in reading order, and will be turned round with the rest.
        text += (" " if char["x0"] - right > char["size"] * 0.15 else "") + _letters(char)[::-1]
        right = max(right, char["x1"])
    return text


def _letters(char: dict[str, Any]) -> str:
    text, font = str(char["text"]), str(char["fontname"])
    if text.startswith("(cid:"):
        return UNKNOWN
    if "Wingdings" in font:
        text = from_symbol_font(text)
    elif "ZapfDingbats" in font:
        text = DINGBATS.get(text, text)
    if "\ufb00" <= text <= "\ufeff":  # ligatures, and Arabic's joined forms
        return unicodedata.normalize("NFKC", text)
    return "•" if "\uf000" <= text <= "\uf0ff" else text


def seen_words(words: list[Word], page: Page, drawn: pypdfium2.PdfPage) -> list[Word]:
    """Where the drawn page is one flat colour, a word is white on white, covered up or switched off."""
    if not words:
        return []
    scale = DRAWN_PIXELS / max(drawn.get_size())
    picture = drawn.render(scale=scale, grayscale=True).to_pil()
    left, top = page.cropbox[:2]

    def is_seen(word: Word) -> bool:
        across, down = (word.right - word.left) / 10, (word.bottom - word.top) / 4
        x0, x1 = (round((x - left) * scale) for x in (word.left + across, word.right - across))
        y0, y1 = (round((y - top) * scale) for y in (word.top + down, word.bottom - down))
        if x1 < 0 or y1 < 0 or x0 >= picture.width or y0 >= picture.height:
            return False
        box = max(x0, 0), max(y0, 0), min(x1 + 1, picture.width), min(y1 + 1, picture.height)
        darkest, lightest = picture.crop(box).getextrema()
        return bool(lightest - darkest >= LEAST_CONTRAST or not word.is_drawable)

    # Punctuation is kept untested, since a full stop has no ink in the middle of its box.
    return [word for word in words if not any(map(str.isalnum, word.text)) or is_seen(word)]


def line_text(words: Sequence[Word]) -> str:
    """The words of one line, in reading order."""
    if any(is_right_to_left(word.text) for word in words):
        ordered = sorted(words, key=lambda word: word.left)
        gaps = [" " if b.left - a.right > b.size * 0.15 else "" for a, b in pairwise(ordered)]
        return in_reading_order(
            "".join(gap + word.text for gap, word in zip(["", *gaps], ordered, strict=True))
        )
    runs = (
        (address, " ".join(word.text for word in run))
        for address, run in groupby(words, lambda word: word.address)
    )
    return " ".join(
        markdown_link(text, address) if address and text not in address else text for address, text in runs
    )
