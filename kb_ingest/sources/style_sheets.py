"""What a page's linked style sheets hide. Those rules are stored with the page, for the parser to apply."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

import httpx
import tinycss2

from kb_ingest.parsers.css import Rule, display_rules
from kb_ingest.sources.entry import SourceError
from kb_ingest.sources.page_facts import resolved

MOST_SHEETS = 30  # of one page, with those that they import
LARGEST_SHEET = 5 * 2**20


class StyleSheets:
    def __init__(self, fetch: Callable[[httpx.URL], bytes]) -> None:
        self._fetch = fetch
        self._read: dict[httpx.URL, tuple[list[Rule], list[httpx.URL]] | SourceError] = {}

    def as_style(self, sheets: Sequence[httpx.URL], names: Collection[str]) -> bytes:
        """Only the rules for the page's own classes and ids. Raises SourceError if a sheet is not to be had just now."""
        rules = [
            rule for rule in self._rules(sheets) if rule.subject in names or rule.subject[:1] not in ".#"
        ]
        if not any(rule.hides for rule in rules):
            return b""
        css = "".join(f"{rule.selector}{{display:{'none' if rule.hides else 'block'}}}" for rule in rules)
        in_ascii = re.sub(r"[^ -;=-~]", lambda character: f"\\{ord(character[0]):x} ", css)
        return f"<style>{in_ascii}</style>".encode()

    def _rules(self, sheets: Sequence[httpx.URL]) -> Iterator[Rule]:
        wanted = list(sheets[:MOST_SHEETS])
        for url in wanted:
            if url not in self._read:
                try:
                    self._read[url] = self._parse(url)
                except SourceError as error:
                    self._read[url] = SourceError(f"What it shows depends on {url}. {error}")
            if isinstance(read := self._read[url], SourceError):
                raise read
            yield from read[0]
            wanted += [each for each in read[1] if each not in wanted][: MOST_SHEETS - len(wanted)]

    def _parse(self, url: httpx.URL) -> tuple[list[Rule], list[httpx.URL]]:
        sheet, _ = tinycss2.parse_stylesheet_bytes(self._fetch(url)[:LARGEST_SHEET], skip_comments=True)
        imports = [
            tinycss2.serialize(each.prelude)
            for each in sheet
            if getattr(each, "lower_at_keyword", "") == "import"
        ]
        addresses = [
            re.sub(r"^url\(|[\"')]", "", each.strip()) for each in imports if not each.endswith("print")
        ]
        return list(display_rules(sheet)), list(resolved(url, addresses))
