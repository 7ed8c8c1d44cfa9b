"""PowerPoint decks. A slide counts as a page. Speaker notes and hidden slides are left out."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation

from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.tables import markdown_table


def parse(content: bytes) -> Parsed:
    parts = []
    for number, slide in enumerate(Presentation(BytesIO(content)).slides, 1):
        if slide.element.get("show") == "0":
            continue
        title = slide.shapes.title
        heading = " ".join(title.text.split()) if title is not None else ""
        body = _texts(shape for shape in slide.shapes if title is None or shape != title)
        parts.append(Part("\n\n".join([f"# {heading}", *body]), number))
    return Parsed(parts)


def _texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _texts(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield markdown_table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif shape.has_text_frame:
            yield shape.text_frame.text
