"""The rules of a style sheet that hide something, or show it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import tinycss2

HIDES = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all)", re.IGNORECASE
)
_SHOWS = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!\s|none)|visibility\s*:\s*visible)", re.IGNORECASE)
DEEPEST = 10


@dataclass(frozen=True)
class Rule:
    selector: str
    hides: bool  # on every screen; or else it shows, on some

    @cached_property
    def subject(self) -> str:
        """The first class or id of what it styles: ".answer" for ".open > div.answer.on"."""
        last = re.split(r"[\s>+~]", self.selector)[-1]
        return name[0] if (name := re.search(r"[.#][\w-]+", re.split(r"[:\[]", last)[0])) else self.selector


def display_rules(sheet: Iterable[Any], *, always: bool = True, depth: int = 0) -> Iterator[Rule]:
    for rule in sheet:
        if rule.type == "qualified-rule":
            declared = tinycss2.serialize(rule.content)
            if (hides := always and bool(HIDES.search(declared))) or _SHOWS.search(declared):
                selectors = re.split(r",(?![^()]*\))", tinycss2.serialize(rule.prelude))
                yield from (Rule(" ".join(selector.split()), hides) for selector in selectors)
        elif rule.type == "at-rule" and rule.content and rule.lower_at_keyword in ("media", "layer"):
            medium = tinycss2.serialize(rule.prelude).strip() if rule.lower_at_keyword == "media" else "all"
            if medium != "print" and depth < DEEPEST:
                inner = tinycss2.parse_rule_list(rule.content, skip_comments=True)
                yield from display_rules(
                    inner, always=always and medium in ("all", "screen"), depth=depth + 1
                )
