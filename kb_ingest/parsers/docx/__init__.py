"""Word documents. Mammoth reads them, once their XML says what Word would show."""

import re
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup
from lxml import etree

from kb_ingest.parsers.docx.lists import Numbering
from kb_ingest.parsers.docx.styles import Styles, value_of
from kb_ingest.parsers.docx.visible import keep_visible, new_run
from kb_ingest.parsers.drawings import graphic_html
from kb_ingest.parsers.html_to_markdown import as_text, to_markdown
from kb_ingest.parsers.package import Package, attribute
from kb_ingest.parsers.parsed import Parsed, Part, warning

STYLE_MAP = "p[style-name='Title'] => h1:fresh\n" + "\n".join(
    f"p[style-name='toc {n}'] => !" for n in "12345"
)
UNREAD = {
    "{*}pic": "pictures",
    "{*}imagedata": "pictures",
    "{*}OLEObject": "objects",
    "{*}altChunk": "objects",
}
PAGE_NUMBER_CHARACTERS = 20  # as in "Page 1 of 3"
_PAGE_FIELD = re.compile(rb'(?:instr="|instrText[^>]*>)\s*PAGE')
# Private characters carry through Mammoth what it has no element for.
LABEL, GRAPHIC = "\U000f0000", "\U000f0001"


def parse(content: bytes) -> Parsed:
    package = Package(content)
    [main] = package.targets("", "officeDocument").values()

    def related(*kinds: str) -> dict[str, Any]:
        return {name: package.xml(name) for kind in kinds for name in package.targets(main, kind).values()}

    body, notes = package.xml(main), related("footnotes", "endnotes")
    styles = Styles(list(related("styles").values()))
    for part in (body, *notes.values()):
        keep_visible(part, styles)
    _write_numbers(body, Numbering(list(related("numbering").values()), styles))
    graphics = _mark_graphics(body, package, package.targets(main))
    rewritten = _rewritten(package, {main: body, **notes})
    html = mammoth.convert_to_html(rewritten, style_map=STYLE_MAP, convert_image=lambda _: []).value
    page = BeautifulSoup(re.sub(rf"{GRAPHIC}(\d+)", lambda mark: graphics[int(mark[1])], html), "lxml")
    _place_numbers(page)
    _place_notes(page)
    parts = [Part(to_markdown(page)), Part(_margins(body, package, main, styles))]
    unread = (kind for tag, kind in UNREAD.items() if body.find(f".//{tag}") is not None)
    return Parsed(parts, warnings=warning("Not read", unread))


def _write_numbers(body: Any, numbering: Numbering) -> None:
    for paragraph in body.iter("{*}p"):
        if label := numbering.next_label(paragraph):
            paragraph.insert(1, new_run(paragraph, f"{LABEL}{label}{LABEL}"))


def _mark_graphics(body: Any, package: Package, targets: dict[str, str]) -> list[str]:
    graphics: list[str] = []
    for drawing in body.findall(".//{*}r/{*}drawing"):
        if html := graphic_html(drawing, package, targets):
            drawing.getparent().addnext(new_run(drawing, f"{GRAPHIC}{len(graphics)} "))
            graphics.append(html)
    return graphics


def _rewritten(package: Package, changed: dict[str, Any]) -> BytesIO:
    with ZipFile(buffer := BytesIO(), "w") as copy:
        for name in package.namelist():
            if name in changed:
                copy.writestr(name, etree.tostring(changed[name]))
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, package.read(name))
    return buffer


def _place_numbers(page: BeautifulSoup) -> None:
    for text in page.find_all(string=re.compile(f"^{LABEL}.*{LABEL}")):
        _, label, rest = str(text).split(LABEL, 2)
        if text.parent and text.parent.name == "li":
            text.parent["data-label"] = label
            text.replace_with(rest)
        else:
            text.replace_with(f"{label} {rest}")


def _place_notes(page: BeautifulSoup) -> None:
    """A footnote goes under its paragraph or table, so that the two are quoted together."""
    notes = {f"#{note['id']}": note for note in page.select("li[id^=footnote-], li[id^=endnote-]")}
    for reference in reversed(page.select("a[id^=footnote-ref], a[id^=endnote-ref]")):
        blocks = [parent for parent in reference.parents if parent.parent is page.body]
        if (note := notes.get(str(reference["href"]))) and blocks and note.parent is not blocks[0]:
            for way_back in note.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
                way_back.extract()
            (note.p or note).insert(0, f"{reference.get_text()} ")
            note.name = "div"
            blocks[0].insert_after(note.extract())
        reference.unwrap()


def _margins(body: Any, package: Package, main: str, styles: Styles) -> str:
    """Each line of the headers and footers, once. A file may keep some that no page shows."""
    settings = [package.xml(name) for name in package.targets(main, "settings").values()]
    has_even = any(each.find("{*}evenAndOddHeaders") is not None for each in settings)
    targets, lines = package.targets(main), []
    for reference in body.iter("{*}headerReference", "{*}footerReference"):
        has_first = value_of(reference.getparent(), "titlePg") not in (None, "0", "false")
        if {"first": has_first, "even": has_even}.get(attribute(reference, "type") or "", True):
            keep_visible(margin := package.xml(targets[attribute(reference, "id") or ""]), styles)
            for paragraph in margin.iter("{*}p"):
                pieces = (
                    each for run in paragraph.iter("{*}r") for each in run.iterchildren("{*}t", "{*}tab")
                )
                line = " ".join("".join(piece.text or " " for piece in pieces).split())
                if len(line) > PAGE_NUMBER_CHARACTERS or not _PAGE_FIELD.search(etree.tostring(paragraph)):
                    lines.append(as_text(line))
    return "\n\n".join(["#", *dict.fromkeys(lines)])
