"""PowerPoint decks. A slide counts as a page. Notes, comments and all that is hidden are left out."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation

from kb_ingest.parsers.drawings import graphic_html, is_hidden, table_html, text_html
from kb_ingest.parsers.html_to_markdown import markdown_of
from kb_ingest.parsers.package import Package, attribute
from kb_ingest.parsers.parsed import Parsed, Part, warning

ON_EVERY_SLIDE = ("sldNum", "dt")
UNREAD = ("{*}pic", "{*}oleObj", "{*}AlternateContent")  # the last holds equations and newer charts


def parse(content: bytes) -> Parsed:
    deck, package = Presentation(BytesIO(content)), Package(content)
    # python-pptx renames the slides' parts when it first lists them.
    names = {
        each.target_part: each.target_part.partname[1:]
        for each in deck.part.rels.values()
        if not each.is_external
    }
    parts, unread = [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            continue
        shapes = list(_in_reading_order(shape for shape in slide.shapes if _is_on_slide(shape, deck)))
        title = next((shape for shape in shapes if shape == slide.shapes.title), None)
        targets = package.targets(names[slide.part])
        body = "".join(_html(shape.element, package, targets) for shape in shapes if shape is not title)
        heading = markdown_of(_html(title.element, package, targets)) if title else ""
        parts.append(Part(f"# {' '.join(heading.split())}\n\n{markdown_of(body)}", number))
        unread += [number for _ in slide.shapes.element.iter(*UNREAD)]
    return Parsed(parts, warnings=warning("Pictures and embedded objects are not read, on slides", unread))


def _is_on_slide(shape: Any, deck: Any) -> bool:
    """Authors park what they do not want shown beside the slide."""
    if None in (shape.left, shape.top, shape.width, shape.height, deck.slide_width):
        return True
    across = -shape.width <= shape.left < deck.slide_width
    return bool(across and -shape.height <= shape.top < deck.slide_height)


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _in_reading_order(shape.shapes)
        elif not is_hidden(shape.element):
            yield shape


def _html(shape: Any, package: Package, targets: dict[str, str]) -> str:
    if attribute(shape.find("*/*/{*}ph"), "type") in ON_EVERY_SLIDE:
        return ""
    return "".join(
        [text_html(body, targets) for body in shape.findall("{*}txBody")]
        + [table_html(table, targets) for table in shape.iter("{*}tbl")]
        + [graphic_html(shape, package, targets)]
    )
