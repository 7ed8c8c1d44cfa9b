"""Which parts of a page its reader cannot see. What a click would show is not hidden."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import soupsieve
import tinycss2
from bs4 import Tag

from kb_ingest.parsers.html_folds import panels

# As the common style sheets define them, since those are not fetched.
HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "hide", "invisible"}
_SHOWN_WHEN_WIDER = re.compile(r"d-(?:sm|md|lg|xl|xxl)-(?!none)|[\w-]+:(?:block|flex|grid|inline|table)")
_HIDES = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all)", re.IGNORECASE
)
# A style sheet uses these for animations and layout too, so they count only on the tag itself.
_HIDES_INLINE = re.compile(
    r"(?<![\w-])(?:opacity\s*:\s*0(?:\.0+)?\s*(?:[;!]|$)(?!.*transform)|color\s*:\s*transparent"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}|height\s*:\s*0(?:px)?\s*;.*overflow\s*:\s*hidden)",
    re.IGNORECASE,
)
_NO_SIZE = re.compile(r"font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)", re.IGNORECASE)
_SHOWS = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!\s|none)|visibility\s*:\s*visible)", re.IGNORECASE)


def hidden_tags(body: Tag) -> list[Tag]:
    opened = {id(panel) for _, panel in panels(body)}
    hidden = [*body.find_all(_hides_itself), *_hidden_by_rules(body)]
    # A page may hide itself whole until it has loaded.
    return [
        tag
        for tag in hidden
        if id(tag) not in opened and tag.get("role") != "tabpanel" and tag.name not in ("html", "body")
    ]


def _hides_itself(tag: Tag) -> bool:
    if not tag.attrs:
        return False
    classes, style = [name for name in tag.get_attribute_list("class") if name], str(tag.get("style", ""))
    return bool(
        tag.get("hidden", "until-found") != "until-found"
        or _HIDES.search(style)
        or _HIDES_INLINE.search(style[:1000])
        or (_NO_SIZE.search(style) and not tag.select_one("[style*=font-size]"))
        or (HIDING_CLASSES.intersection(classes) and not any(map(_SHOWN_WHEN_WIDER.match, classes)))
    )


def _hidden_by_rules(body: Tag) -> Iterator[Tag]:
    """By the page's own <style>. A class that another rule shows again is one that opens and closes."""
    css = "\n".join(style.get_text() for style in body.find_all("style") if style.get("media") != "print")
    rules = list(_rules(css))
    shown = {_subject(selector) for selector, declared, _ in rules if _SHOWS.search(declared)}
    hiding = {selector for selector, declared, always in rules if always and _HIDES.search(declared)}
    named = defaultdict(list)  # so that a thousand rules need not each search the page
    for tag in body.find_all(True) if hiding else ():
        for name in (f"#{tag.get('id')}", *(f".{each}" for each in tag.get_attribute_list("class"))):
            named[name].append(tag)
    for selector in hiding:
        if (subject := _subject(selector)) not in shown:
            with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):  # such as ::before
                is_named = subject.startswith((".", "#"))
                yield from soupsieve.filter(selector, named[subject]) if is_named else body.select(selector)


def _rules(css: str, *, always: bool = True) -> Iterator[tuple[str, str, bool]]:
    """Each selector, with what it declares and whether it holds on every screen."""
    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            for selector in tinycss2.serialize(rule.prelude).split(","):
                yield selector.strip(), tinycss2.serialize(rule.content), always
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "layer"):
            medium = tinycss2.serialize(rule.prelude).strip() if rule.lower_at_keyword == "media" else "all"
            if medium != "print":
                yield from _rules(
                    tinycss2.serialize(rule.content), always=always and medium in ("all", "screen")
                )


def _subject(selector: str) -> str:
    """The first class or id of what a selector styles: ".answer" for ".open > div.answer.on"."""
    last = re.split(r"[\s>+~]", selector)[-1]
    return name[0] if (name := re.search(r"[.#][\w-]+", re.split(r"[:\[]", last)[0])) else selector
