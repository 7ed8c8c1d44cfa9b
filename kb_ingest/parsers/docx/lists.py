"""The numbers of Word's lists and headings, which the file does not store: Word counts as it draws."""

import re
from typing import Any

from kb_ingest.parsers.docx.styles import Styles, first_value, value_of
from kb_ingest.parsers.numbering import numeral
from kb_ingest.parsers.package import attribute

NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class Numbering:
    def __init__(self, parts: list[Any], styles: Styles) -> None:
        def by_id(name: str) -> dict[str | None, Any]:
            return {
                attribute(each, f"{name}Id"): each for part in parts for each in part.findall(f"{{*}}{name}")
            }

        self._styles, self._lists, self._kinds = styles, by_id("num"), by_id("abstractNum")
        self._counts: dict[str | None, dict[int, int]] = {}  # lists of one kind count on from each other
        self._begun: set[tuple[str | None, int]] = set()

    def next_label(self, paragraph: Any) -> str:
        """Such as "2.1" or "b)". Call it for each paragraph in turn."""
        layers = [layer.find("{*}numPr") for layer in self._styles.of_paragraph(paragraph)]
        list_id, depth = first_value(layers, "numId"), int(first_value(layers, "ilvl") or 0)
        kind_id = value_of(self._lists.get(list_id), "abstractNumId")
        if kind_id not in self._kinds or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:
            return ""
        levels = self._levels(self._kinds[kind_id], self._lists[list_id])
        counts = {each: count for each, count in self._counts.get(kind_id, {}).items() if each <= depth}
        counts[depth] = counts.get(depth, _start(levels.get(depth)) - 1) + 1
        for override in self._lists[list_id].findall("{*}lvlOverride"):
            restart = value_of(override, "startOverride")
            if restart and attribute(override, "ilvl") == str(depth) and (list_id, depth) not in self._begun:
                counts[depth] = int(restart)
        self._begun.add((list_id, depth))
        self._counts[kind_id] = counts

        def number(mark: re.Match[str]) -> str:
            level = levels.get(place := int(mark[1]) - 1)
            return numeral(
                counts.get(place, _start(level)), NUMERALS.get(value_of(level, "numFmt") or "", "1")
            )

        if depth not in levels or value_of(levels[depth], "numFmt") == "bullet":
            return ""
        return re.sub(r"%(\d)", number, attribute(levels[depth].find("{*}lvlText"), "val") or "").strip()

    def _levels(self, kind: Any, own: Any) -> dict[int, Any]:
        if link := value_of(kind, "numStyleLink"):
            kind = next((each for each in self._kinds.values() if value_of(each, "styleLink") == link), kind)
        levels = [*kind.findall("{*}lvl"), *own.findall("{*}lvlOverride/{*}lvl")]
        return {int(attribute(level, "ilvl") or 0): level for level in levels}


def _start(level: Any) -> int:
    return int(value_of(level, "start") or 1)
