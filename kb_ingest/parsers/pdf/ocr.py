"""Reading a scanned page, if the `ocr` extra is installed. Its models come with it."""

from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

import pypdfium2

from kb_ingest.parsers.pdf.words import Word

MAX_PAGES = 15  # of one file, so that it stays within the time for parsing
PIXELS = 1500  # along a page's longer side


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def recognise(page: pypdfium2.PdfPage) -> list[Word]:
    """Each stretch of a line as one word. The models give no font sizes, so none is a heading."""
    found = _engine()(page.render(scale=PIXELS / max(page.get_size())).to_pil())
    if not found.txts:
        return []
    boxes = [(box[:, 0].min(), box[:, 1].mean(), box[:, 0].max(), box[3, 1] - box[0, 1]) for box in found.boxes]
    size = float(median(height for *_, height in boxes)) * 0.8
    return [
        Word(text, float(left) + size / 2, float(middle) - size / 2, float(right) - size / 2, float(middle) + size / 2, size)
        for text, (left, middle, right, _) in zip(found.txts, boxes, strict=True)
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Each further thread takes its share of the sandbox's memory.
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "critical", **threads})
