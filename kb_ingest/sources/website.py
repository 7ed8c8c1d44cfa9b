"""The pages under an address, or those that a sitemap lists."""

import hashlib
import mimetypes
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

import httpx
from defusedxml import ElementTree
from protego import Protego

from kb_ingest.limits import TOO_LARGE
from kb_ingest.parsers import FORMATS
from kb_ingest.parsers.parsed import warning
from kb_ingest.parsers.text import decode
from kb_ingest.sources.entry import Entry, Failure, Note, SourceError
from kb_ingest.sources.fetch import USER_AGENT, Fetched, Fetcher, OffLimits
from kb_ingest.sources.page_facts import PageFacts, page_facts, resolved
from kb_ingest.sources.style_sheets import StyleSheets
from stores.errors import Unreadable

MAX_PAGES = 5000
MAX_DELAY_SECONDS = 30
NO_PAGE = (401, 403, 404, 410)
TEXT = (".html", ".htm", ".txt", ".md", ".csv", ".tsv")
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2,4})?(?<!hc)(?<!kb)")
ASSETS = (
    ".css",
    ".js",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".svg",
    ".webp",
    ".ico",
    ".zip",
    ".mp4",
    ".exe",
    ".dmg",
)


def entries(location: str, fetcher: Fetcher, held: Sequence[str]) -> Iterator[Entry | Failure | Note]:
    """`held` are the addresses that the last crawl found."""
    site, asked = _Site(fetcher), httpx.URL(location).copy_with(fragment=None)
    page = fetcher.get(asked, site.robots_allow)  # it may well redirect, to www or to https
    if page.status != 200:
        raise SourceError(f"{location} answered with HTTP {page.status}.")
    site.keep_under(page.url, PurePosixPath("/") if _is_sitemap(page) else _root(asked, page))
    yield from _Crawl(site, page).entries(list(resolved(page.url, held)))


class _Crawl:
    def __init__(self, site: "_Site", first: Fetched) -> None:
        self._site, self._first, self._from_sitemap = site, first, _is_sitemap(first)
        self._seen, self._queue = {first.url}, deque[httpx.URL]()
        self._sitemaps: set[httpx.URL] = set()
        self._put_off: set[httpx.URL] = set()
        self._taken: set[object] = set()  # what tells each page from the others
        self._pages, self._heeds_noindex = 0, True
        self._passed_over: set[str] = set()
        self._missing: list[str] = []
        self._unlisted: list[str] = []
        self._sheets = StyleSheets(site.style_sheet)

    def entries(self, held: list[httpx.URL]) -> Iterator[Entry | Failure | Note]:
        yield from self._read(self._first)
        while self._queue:
            url = self._queue.popleft()
            try:
                page = self._site.get(url)
                if url in self._sitemaps and not _is_sitemap(page):
                    raise SourceError(f"It is no sitemap (HTTP {page.status}).")
            except SourceError as error:
                if url in self._sitemaps or not isinstance(error, OffLimits):
                    yield Failure(_name(url), str(error))
                    if url in self._sitemaps if self._from_sitemap else str(error) != TOO_LARGE:
                        self._follow(held)  # it may have led to any of them, so each answers for itself
                continue
            if page.status != 200:
                self._missing.append(f"{url} (HTTP {page.status})")
            elif page.url == url or page.url not in self._seen:
                self._seen.add(page.url)
                yield from self._read(page)
        yield from map(Note, warning("Linked or listed, but gone or not public", self._missing))
        yield from map(Note, warning("Left out, since the site marks them as noindex", self._unlisted))
        if self._pages < 2:
            why = f"Nothing more was found under {self._site.root}. Outside it, or closed by robots.txt, are"
            yield from map(Note, warning(why, sorted(self._passed_over)))

    def _read(self, page: Fetched) -> Iterator[Entry | Failure]:
        if _is_sitemap(page):
            links = list(resolved(page.url, _listed(page))) if self._from_sitemap else []
            if b"<sitemapindex" in page.content[:1000]:
                self._sitemaps.update(links)
            self._follow(links)
        elif _suffix(page) in FORMATS:
            content = _content(page)
            facts = page_facts(page.url, content) if _suffix(page) == ".html" else None
            self._follow(facts.links if facts and not self._from_sitemap else [])
            if self._is_unlisted(page, facts):
                self._unlisted.append(str(page.url))
                return
            if facts and self._waits_for_canonical(page.url, facts.canonical):
                return
            marks = facts.marks if facts else {hashlib.sha256(content).digest()}
            if not marks & self._taken:
                self._taken |= marks
                self._pages += 1
                try:
                    style = self._sheets.as_style(facts.sheets, facts.names) if facts else b""
                except SourceError as error:
                    yield Failure(_name(page.url), str(error))
                    return
                yield Entry(_name(page.url), content + style, str(page.url), _suffix(page))

    def _is_unlisted(self, page: Fetched, facts: PageFacts | None) -> bool:
        """A site that keeps even the given address from search engines, as an internal one does, means only those."""
        if page is self._first:
            self._heeds_noindex = not _says_noindex(page, facts)
        return self._heeds_noindex and _says_noindex(page, facts)

    def _follow(self, links: list[httpx.URL]) -> None:
        for link in (link for link in links if link not in self._seen):
            if self._site.allows(link):
                self._seen.add(link)
                self._queue.append(link)
            elif self._pages < 2 and (self._from_sitemap or link.host == self._first.url.host):
                self._passed_over.add(str(link))
        if len(self._seen) > MAX_PAGES:
            raise SourceError(f"The site has over {MAX_PAGES:,} pages; start from a narrower address.")

    def _waits_for_canonical(self, url: httpx.URL, canonical: httpx.URL) -> bool:
        """Puts a page off until its canonical address is read, so that the document is named after that."""
        if canonical == url or url in self._put_off:
            return False
        self._follow([] if self._from_sitemap else [canonical])
        if canonical not in self._queue:
            return False
        self._put_off.add(url)
        self._queue.append(url)
        return True


def _says_noindex(page: Fetched, facts: PageFacts | None) -> bool:
    """A header may be for one crawler, as in "googlebot: noindex"."""
    headers = [re.sub(rf"(?i)^{USER_AGENT}:", "", each) for each in page.headers.get_list("x-robots-tag")]
    told = [
        facts.robots if facts else "",
        *(each for each in headers if not re.match(r"[\w-]*bot[\w-]*:", each.lower())),
    ]
    return bool(re.search(r"(?i)\b(?:noindex|(?<!:)(?<!: )none)\b", " ".join(told)))


def _root(asked: httpx.URL, landing: Fetched) -> PurePosixPath:
    """The folder to keep to, when the address that was asked for may have redirected."""
    wanted, reached = _folder(asked), _folder(landing.url)
    if reached.is_relative_to(wanted):
        # A redirect to a language's folder narrows the crawl. One to a home page does not.
        in_a_language = (each for each in (reached, *reached.parents) if _LANGUAGE.fullmatch(each.name))
        return next((each for each in in_a_language if each.is_relative_to(wanted)), wanted)
    links = page_facts(landing.url, _content(landing)).links if _suffix(landing) == ".html" else []
    leads_deeper = any(reached in PurePosixPath(link.path).parents for link in links)
    return reached if leads_deeper or len(reached.parts) < 3 else reached.parent


def _folder(url: httpx.URL) -> PurePosixPath:
    path = PurePosixPath(url.path)
    is_file = path.suffix[1:].isalpha() and not url.path.endswith("/")  # /help/v1.2 is a folder
    return path.parent if is_file else path


class _Site:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules: dict[httpx.URL, Protego] = {}

    def keep_under(self, start: httpx.URL, root: PurePosixPath) -> None:
        self._host, self.root = start.netloc, root

    def allows(self, url: httpx.URL) -> bool:
        inside = url.netloc == self._host and PurePosixPath(url.path).is_relative_to(self.root)
        return inside and not url.path.lower().endswith(ASSETS) and self.robots_allow(url)

    def robots_allow(self, url: httpx.URL) -> bool:
        return bool(self._robots(url).can_fetch(str(url), USER_AGENT))

    def get(self, url: httpx.URL) -> Fetched:
        time.sleep(min(self._robots(url).crawl_delay(USER_AGENT) or 0, MAX_DELAY_SECONDS))
        page = self._fetcher.get(url, self.allows)
        if page.status not in (200, *NO_PAGE):
            raise SourceError(f"It answered with HTTP {page.status}.")
        return page

    def style_sheet(self, url: httpx.URL) -> bytes:
        """Empty if it is gone, on another host, or closed by robots.txt."""
        with suppress(OffLimits):
            sheet = self._fetcher.get(url, lambda each: each.netloc == self._host and self.robots_allow(each))
            if sheet.status not in (200, *NO_PAGE):
                raise SourceError(f"It answered with HTTP {sheet.status}.")
            return sheet.content if sheet.status == 200 else b""
        return b""

    def _robots(self, url: httpx.URL) -> Protego:
        address = url.join("/robots.txt")
        if address not in self._rules:
            found = self._fetcher.get(address)
            if found.status >= 500:
                raise SourceError(
                    f"{address} answered with HTTP {found.status}, so the site's rules are unknown."
                )
            self._rules[address] = Protego.parse(
                found.content.decode("utf-8-sig", "replace") if found.status == 200 else ""
            )
        return self._rules[address]


def _name(url: httpx.URL) -> str:
    return str(url).partition("://")[2].rstrip("/")


def _suffix(page: Fetched) -> str:
    media_type = page.headers.get("content-type", "").partition(";")[0].strip()
    by_type = ".html" if media_type == "application/xhtml+xml" else mimetypes.guess_extension(media_type)
    return (
        by_type
        if by_type in (".html", ".pdf")
        else PurePosixPath(page.url.path).suffix.lower() or by_type or ""
    )


def _content(page: Fetched) -> bytes:
    """Only the bytes are stored, so text whose charset is in the header is marked as what it is."""
    charset = httpx.Response(
        200, headers={"content-type": page.headers.get("content-type", "")}
    ).charset_encoding
    if charset and _suffix(page) in TEXT and not page.content.isascii():
        with suppress(Unreadable):  # the parser will say so
            return decode(page.content, charset).encode("utf-8-sig")
    return page.content


def _is_sitemap(page: Fetched) -> bool:
    return b"<urlset" in page.content[:1000] or b"<sitemapindex" in page.content[:1000]


def _listed(sitemap: Fetched) -> list[str]:
    try:
        return [
            place.text or "" for place in ElementTree.fromstring(sitemap.content.strip()).iterfind("*/{*}loc")
        ]
    except (ElementTree.ParseError, ValueError) as error:
        raise SourceError(f"The sitemap {sitemap.url} is not valid XML.") from error
