"""A Zendesk Guide help centre. We ask anonymously, so Zendesk itself withholds what is not public."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

import httpx

from kb_ingest.sources.entry import Entry, SourceError
from kb_ingest.sources.fetch import Fetcher

MAX_PAGES = 500
LOCALE = r"[a-z]{2,3}(?:-\w+)*"


def entries(location: str, fetcher: Fetcher) -> Iterator[Entry]:
    centre = httpx.URL(location)
    url = centre.join(f"/api/v2/help_center/{_locale(centre, fetcher)}/articles.json?page[size]=100")
    for _ in range(MAX_PAGES):
        fetched = fetcher.get(url)
        try:
            page = json.loads(fetched.content)
            yield from [_entry(centre, article) for article in page["articles"] if _is_public(article)]
            if not page["meta"]["has_more"]:
                return
            url = httpx.URL(page["links"]["next"])
        except (ValueError, KeyError, TypeError, httpx.InvalidURL) as error:
            raise SourceError(
                f"{centre.host} gave no list of articles (HTTP {fetched.status}); is it a public help centre?"
            ) from error
    raise SourceError(f"The help centre has over {MAX_PAGES * 100:,} articles.")


def _locale(centre: httpx.URL, fetcher: Fetcher) -> str:
    """Zendesk requires one of anonymous callers: the one in the address, or else the help centre's default."""
    if found := re.match(rf"/hc/({LOCALE})(?:/|$)", centre.path):
        return found[1]
    listed = fetcher.get(centre.join("/api/v2/help_center/locales.json")).content.decode(errors="replace")
    return found[1] if (found := re.search(rf'"default_locale"\s*:\s*"({LOCALE})"', listed)) else "en-us"


def _is_public(article: dict[str, Any]) -> bool:
    return not (article["draft"] or article.get("user_segment_id") or article.get("user_segment_ids"))


def _entry(centre: httpx.URL, article: dict[str, Any]) -> Entry:
    html = f'<meta charset="utf-8"><main><h1>{escape(article["title"])}</h1>{article["body"] or ""}</main>'
    name = f"{centre.host}/hc/{article['locale']}/articles/{article['id']}"
    return Entry(name, html.encode(errors="replace"), article["html_url"], ".html")
