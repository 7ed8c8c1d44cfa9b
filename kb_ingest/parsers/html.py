"""Web pages, without their navigation and banners."""

import re

from bs4 import BeautifulSoup, Tag

from kb_ingest.parsers.html_to_markdown import to_markdown
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.text import decode

NEVER_CONTENT = "script, style, noscript, template, svg, iframe, img, nav, dialog, select, [role=navigation], [role=search], [role=dialog]"
AROUND_CONTENT = "header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]"
_FURNITURE = re.compile(
    r"(?:^|[-_])(?:(?:cookies?|consent|gdpr)[-_]?(?:bar|banner|notice|consent|popup)|nav|navbar|menu|breadcrumbs?"
    r"|sidebar|footer|banner|skip-link)$|^(?:cookies?|consent)$",
    re.IGNORECASE,
)


def parse(content: bytes) -> Parsed:
    page = BeautifulSoup(decode(content), "lxml")
    fallback = page.title or page.h1  # a heading outside the content is most often the site's name
    body = page.select_one("main, [role=main]") or page.body or page
    for tag in body.select(NEVER_CONTENT):
        tag.extract()
    half = len(body.get_text()) / 2
    around = [
        tag for tag in body.select(AROUND_CONTENT) if body.name != "main" and not tag.find_parent("article")
    ]
    for tag in [*around, *body.find_all(_is_named_as_furniture)]:
        if tag in around or len(tag.get_text()) < half:  # a class such as "has-sidebar" may wrap the article
            tag.extract()
    heading = body.select_one("article h1") or body.h1 or fallback
    title = " ".join(heading.get_text().split()) if heading else None
    return Parsed([Part(to_markdown(body))], title)


def _is_named_as_furniture(tag: Tag) -> bool:
    names = [*tag.get_attribute_list("class"), *tag.get_attribute_list("id")]
    return tag.name in ("div", "ul", "ol", "section", "a") and any(
        _FURNITURE.search(name) for name in names if name
    )
