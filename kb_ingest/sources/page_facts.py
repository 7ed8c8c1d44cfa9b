"""What the crawler needs to know of a page. It is read as a stream, since this runs outside the sandbox."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import httpx
from lxml import etree

from kb_ingest.sources.fetch import USER_AGENT

MAX_LINKS = 20_000
_TRACKING = re.compile(r"utm_\w+|gclid|fbclid|msclkid|mc_[ce]id|_ga|_gl")
_NAMES_THE_PAGE = ("title", "h1", "h2", "h3")


@dataclass(frozen=True)
class PageFacts:
    links: list[httpx.URL]
    canonical: httpx.URL
    marks: set[object]  # two addresses that share one are the same page
    sheets: list[httpx.URL]
    names: set[str]  # its classes and ids, as selectors
    robots: str  # what it tells crawlers


def page_facts(url: httpx.URL, content: bytes) -> PageFacts:
    parser = etree.HTMLParser(target=(page := _Page()))
    parser.feed(content or b" ")
    parser.close()
    base = next(resolved(url, page.bases), url)
    canonical = next(resolved(base, page.canonicals), url)
    # Some sites give every page the same canonical address, so that alone proves nothing.
    marks: set[object] = {
        page.text.digest(),
        (canonical, page.headings.digest()) if page.has_headings else url,
    }
    return PageFacts(
        list(resolved(base, page.links)),
        canonical,
        marks,
        list(resolved(base, page.sheets)),
        page.names,
        page.robots,
    )


def resolved(base: httpx.URL, links: Iterable[str]) -> Iterator[httpx.URL]:
    for link in links:
        with suppress(httpx.InvalidURL, ValueError):
            if (url := base.join(link.strip().partition("#")[0])).scheme in ("http", "https"):
                for name in filter(_TRACKING.fullmatch, list(url.params)):
                    url = url.copy_remove_param(name)
                yield url


class _Page:
    """lxml calls these methods."""

    def __init__(self) -> None:
        self.links: dict[str, None] = {}
        self.bases: list[str] = []
        self.canonicals: list[str] = []
        self.sheets: list[str] = []
        self.names: set[str] = set()
        self.robots = ""
        self.text, self.headings, self.has_headings = hashlib.sha256(), hashlib.sha256(), False
        self._within = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("script", "style", *_NAMES_THE_PAGE):
            self._within = tag
        self.names |= {
            f"#{attributes.get('id')}",
            *(f".{name}" for name in attributes.get("class", "").split()),
        }
        if tag == "meta" and attributes.get("name", "").lower() in ("robots", USER_AGENT.lower()):
            self.robots += f" {attributes.get('content', '')[:200]}"
        if address := attributes.get("href"):
            if tag == "a" and len(self.links) < MAX_LINKS:
                self.links[address] = None
            elif tag == "base":
                self.bases.append(address)
            elif tag == "link" and attributes.get("rel") == "canonical":
                self.canonicals.append(address)
            elif tag == "link" and attributes.get("rel", "").lower() == "stylesheet":
                self.sheets += [address] if attributes.get("media", "all") in ("", "all", "screen") else []

    def end(self, tag: str) -> None:
        if tag == self._within:
            self._within = ""

    def data(self, text: str) -> None:
        letters = "".join(text.split()).encode()
        if self._within not in ("script", "style"):
            self.text.update(letters)
        if self._within in _NAMES_THE_PAGE and letters:
            self.headings.update(letters)
            self.has_headings = True

    def close(self) -> None:
        pass
