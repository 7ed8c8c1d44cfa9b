"""Which parts of a page its reader cannot see. What a click would show is not hidden."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import soupsieve
import tinycss2
from bs4 import Tag

from kb_ingest.parsers.css import HIDES, display_rules
from kb_ingest.parsers.html_folds import panels

# As the common style sheets define them, for a page that comes without them.
HIDING_CLASSES = {"hidden", "d-none", "is-hidden", "hide", "invisible"}
_SHOWN_WHEN_WIDER = re.compile(r"d-(?:sm|md|lg|xl|xxl)-(?!none)|[\w-]+:(?:block|flex|grid|inline|table)")
# A style sheet uses these for animations and layout too, so they count only on the tag itself.
_HIDES_INLINE = re.compile(
    r"(?<![\w-])(?:opacity\s*:\s*0(?:\.0+)?\s*(?:[;!]|$)(?!.*transform)|color\s*:\s*transparent"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4}|height\s*:\s*0(?:px)?\s*;.*overflow\s*:\s*hidden)",
    re.IGNORECASE,
)
_NO_SIZE = re.compile(r"font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)", re.IGNORECASE)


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
        or HIDES.search(style)
        or _HIDES_INLINE.search(style[:1000])
        or (_NO_SIZE.search(style) and not tag.select_one("[style*=font-size]"))
        or (HIDING_CLASSES.intersection(classes) and not any(map(_SHOWN_WHEN_WIDER.match, classes)))
    )


def _hidden_by_rules(body: Tag) -> Iterator[Tag]:
    """By the page's own <style>. A class that another rule shows again is one that opens and closes."""
    css = "\n".join(style.get_text() for style in body.find_all("style") if style.get("media") != "print")
    rules = set(display_rules(tinycss2.parse_stylesheet(css, skip_comments=True)))
    shown = {rule.subject for rule in rules if not rule.hides}
    hiding = [rule for rule in rules if rule.hides and rule.subject not in shown]
    named = defaultdict(list)  # so that a thousand rules need not each search the page
    for tag in body.find_all(True) if hiding else ():
        for name in (f"#{tag.get('id')}", *(f".{each}" for each in tag.get_attribute_list("class"))):
            named[name].append(tag)
    for rule in hiding:
        with suppress(soupsieve.SelectorSyntaxError, NotImplementedError):  # such as ::before
            is_named = rule.subject.startswith((".", "#"))
            yield from (
                soupsieve.filter(rule.selector, named[rule.subject])
                if is_named
                else body.select(rule.selector)
            )
