"""Rewriting HTML so that its text is what a browser shows: less what is hidden, plus marks and numbers."""

import re

from bs4 import Tag
from bs4.element import PreformattedString

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
NO_TEXT = (
    *("head", "title", "script", "style", "noscript", "template", "svg", "img", "iframe", "object"),
    *("video", "audio", "canvas", "select", "textarea", "dialog"),
)
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all", re.IGNORECASE
)


def keep_visible(body: Tag) -> None:
    for comment in body.find_all(string=lambda text: isinstance(text, PreformattedString)):
        comment.extract()
    for tag in body.find_all(True):
        if tag.name in NO_TEXT or tag.has_attr("hidden") or _HIDING_STYLE.search(str(tag.get("style", ""))):
            tag.extract()
    _number_items(body)


def _number_items(body: Tag) -> None:
    for numbered in body.find_all("ol"):
        number = _whole(numbered.get("start"), 1)
        for item in numbered.find_all("li", recursive=False):
            number = _whole(item.get("value"), number)
            item["value"] = str(number)
            number += 1


def _whole(value: object, default: int) -> int:
    return int(str(value)) if re.fullmatch("[0-9]{1,9}", str(value)) else default
