"""Web pages, without their navigation and banners."""

import re

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector

from kb_ingest.limits import SHELL
from kb_ingest.parsers.front_matter import DRAFT, is_draft, split_front_matter
from kb_ingest.parsers.html_to_markdown import visible_to_markdown
from kb_ingest.parsers.html_visible import keep_visible
from kb_ingest.parsers.parsed import Parsed, Part, warning
from kb_ingest.parsers.templates import LEFT_OUT, Template
from kb_ingest.parsers.text import decode
from stores.errors import Unreadable

NEVER_CONTENT = "nav, [role=navigation], [role=search], [role=dialog], [role=menu]"
AROUND_CONTENT = "header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]"
CONFLUENCE_CONTENT = "#main-content.wiki-content"
SHELL_WORDS = 30
_TAG = re.compile(r"\{%[^%]{1,2000}%\}")
_WAITING = re.compile(r"\bloading\b(?! [a-z]+ [a-z])|javascript|please wait", re.IGNORECASE)
_FURNITURE = re.compile(
    r"(?:^|[-_])(?:(?:cookies?|consent|gdpr)[-_]?(?:bar|banner|notice|consent|popup)|nav|navbar|menu|breadcrumbs?"
    r"|sidebar|footer|banner|skip-link)$|^(?:cookies?|consent)$",
    re.IGNORECASE,
)


def parse(content: bytes) -> Parsed:
    settings, source = split_front_matter(
        decode(content, EncodingDetector.find_declared_encoding(content, is_html=True))
    )
    if is_draft(settings):
        raise Unreadable(DRAFT)
    # Front matter shows that it is a site's source, and not the page that the site builds of it.
    template = Template(source, settings) if settings else None
    page = BeautifulSoup(_TAG.sub("", template.text) if template else source, "lxml")
    named = page.title.get_text() if page.title else ""
    has_script = page.script is not None
    mounts = page.select("#root, #app, #__next, #__nuxt, app-root")
    frames = [
        str(frame["src"])[:200] for frame in page.select("main iframe[src], article iframe[src], frame[src]")
    ]
    keep_visible(page)
    if body := page.select_one(CONFLUENCE_CONTENT):
        title = named.split(" : ", 1)[-1]  # after the name of its space
    else:
        outer = page.h1.get_text() if page.h1 else ""  # outside the content, most often the site's name
        body = _content(page)
        heading = body.select_one("article h1") or body.h1
        title = heading.get_text() if heading else named or outer
    text = visible_to_markdown(body)
    is_unfilled = not text or _WAITING.search(text) or any(not mount.get_text().strip() for mount in mounts)
    if has_script and is_unfilled and len(text.split()) <= SHELL_WORDS:
        raise Unreadable(SHELL)
    left_out = [*template.left_out, *re.findall(r"\{%-?\s*(include \S+)", template.text)] if template else []
    warnings = warning("Embedded pages are not read", frames) + warning(LEFT_OUT, sorted(left_out))
    return Parsed([Part(text)], " ".join(title.split()) or settings.get("title"), warnings)


def _content(page: BeautifulSoup) -> Tag:
    body = page.select_one("main, [role=main]") or page  # lxml may put the first of the content in <head>
    for tag in body.select(NEVER_CONTENT):
        tag.extract()
    half = len(body.get_text()) / 2
    for tag in body.select(AROUND_CONTENT) if body.name != "main" else ():
        if not tag.find_parent(["article", "section"]):
            tag.extract()
    for tag in body.find_all(_is_named_as_furniture):
        if len(tag.get_text()) < half:  # a class such as "has-sidebar" may wrap the article
            tag.extract()
    return body


def _is_named_as_furniture(tag: Tag) -> bool:
    names = [*tag.get_attribute_list("class"), *tag.get_attribute_list("id")]
    return tag.name in ("div", "ul", "ol", "section", "a") and any(
        _FURNITURE.search(name) for name in names if name
    )
