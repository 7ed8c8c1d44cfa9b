"""Rewriting HTML so that its text is what a browser shows: less what is hidden, plus marks and numbers."""

import re

from bs4 import Tag
from bs4.element import PreformattedString

from kb_ingest.parsers.html_folds import unfold
from kb_ingest.parsers.html_hidden import hidden_tags
from kb_ingest.parsers.numbering import numeral

NO_TEXT = (
    *("title", "script", "style", "noscript", "template", "svg", "img", "iframe", "object"),
    *("video", "audio", "canvas", "select", "textarea", "dialog", "datalist", "noembed", "noframes"),
)
ICONS = ("img", "svg", "i", "span", "div", "input")
# By the last words of an icon's class, name or description.
MARKS = {
    "☑": re.compile(r"\bcheckbox-on\b"),
    "☐": re.compile(r"\bcheckbox-off\b"),
    "✓": re.compile(
        r"(?:^|[-_ (:/])(?:tick|check|check[-_]?mark)(?:[-_](?:circle|lg|icon|solid))?(?:$|[ ):.])"
    ),
    "✗": re.compile(
        r"(?:^|[-_ (:/])(?:cross|cross[-_]?mark|xmark|times)(?:[-_](?:circle|icon))?(?:$|[ ):.])"
        r"|\(error\)|emoticons/error\.|(?:^| ):x:"  # Confluence's names for it
    ),
}


def keep_visible(body: Tag) -> None:
    for comment in body.find_all(string=lambda text: isinstance(text, PreformattedString)):
        comment.extract()
    for tag in hidden_tags(body):
        tag.extract()
    for tag in body.find_all(ICONS):
        if mark := _mark(tag):
            tag.replace_with(f" {mark} ")
    for tag in [*body.find_all(NO_TEXT), *body.select("a.headerlink, a.hash-link, a.header-anchor")]:
        tag.extract()
    for task in body.select(".inline-task-list > li"):  # Confluence draws their boxes by CSS
        task.insert(0, "☑ " if "checked" in task.get_attribute_list("class") else "☐ ")
    unfold(body)
    _number_items(body)


def _mark(icon: Tag) -> str:
    """What a small picture says. In a table's cell it may be all that is said."""
    if icon.name == "input":
        is_box = icon.get("type") == "checkbox"
        return ("☑" if icon.has_attr("checked") else "☐") if is_box else ""
    if icon.name != "svg" and icon.contents and (icon.find(True) or icon.get_text().strip()):
        return ""
    described = (
        icon.get("alt") or icon.get("aria-label") or icon.get("title") or (icon.title and icon.title.string)
    )
    said = str(icon.get("data-emoji-fallback") or described or "").strip()
    if 0 < len(said) < 4 and not said.isascii():  # an emoji
        return said
    cell = icon.find_parent(["td", "th"])
    is_alone = cell is not None and next(cell.stripped_strings, "") in ("", icon.get_text().strip())
    names = [
        *icon.get_attribute_list("class"),
        icon.get("data-icon"),
        icon.get("data-emoji-shortname"),
        said if " " not in said else "",
    ]
    if is_alone or "emoticon" in names:
        names += [
            str(icon.get("src", ""))[-40:],
            icon.use and (icon.use.get("href") or icon.use.get("xlink:href")),
        ]
    names_text = " ".join(str(name).lower().replace("#", " ") for name in names if name)
    if icon.name != "div" or is_alone or "checkbox" in names_text:
        for mark, pattern in MARKS.items():
            if pattern.search(names_text):
                return mark
    return said if is_alone else ""


def _number_items(body: Tag) -> None:
    for numbered in body.find_all("ol"):
        items = numbered.find_all("li", recursive=False)
        step = -1 if numbered.has_attr("reversed") else 1
        number = _whole(numbered.get("start"), len(items) if step < 0 else 1)
        for item in items:
            number = _whole(item.get("value"), number)
            item.attrs.setdefault("data-label", f"{numeral(number, str(numbered.get('type')))}.")
            number += step


def _whole(value: object, default: int) -> int:
    return int(str(value)) if re.fullmatch("[0-9]{1,9}", str(value)) else default
