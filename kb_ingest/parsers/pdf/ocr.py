"""Reading a scanned page, if the `ocr` extra is installed. Its models come with it."""

from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

import pypdfium2

from kb_ingest.parsers.pdf.words import Word

MAX_PAGES = 15  # of one file, so that it stays within the time for parsing
PIXELS = 1500  # along a page's longer side
SURE = 0.85
LEGIBLE = 0.5


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def recognise(page: pypdfium2.PdfPage) -> list[Word]:
    """Each stretch of a line as one word. The models give no font sizes, so none is a heading."""
    tries = []
    for rotation in (0, 90, 270, 180):  # a page may have gone through the scanner any way round
        found = _engine()(page.render(scale=PIXELS / max(page.get_size()), rotation=rotation).to_pil())
        if not found.txts:
            return []
        tries.append(found)
        if _sureness(found) > SURE:
            break
    best = max(tries, key=_sureness)
    size = float(median(box[3, 1] - box[0, 1] for box in best.boxes)) * 0.8
    words = []
    for text, box, score in zip(best.txts, best.boxes, best.scores, strict=True):
        left, right, middle = map(float, (box[:, 0].min(), box[:, 0].max(), box[:, 1].mean()))
        if score > LEGIBLE and text.strip():
            words.append(
                Word(text, left + size / 4, middle - size / 2, right - size / 4, middle + size / 2, size)
            )
    return words


def _sureness(found: Any) -> float:
    """The mean confidence per character. Lines that are not horizontal count as zero."""
    lines = zip(found.txts, found.boxes, found.scores, strict=True)
    sure = sum(
        len(text) * score for text, box, score in lines if box[1, 0] - box[0, 0] > box[3, 1] - box[0, 1]
    )
    return float(sure / max(sum(map(len, found.txts)), 1))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Each further thread takes its share of the sandbox's memory.
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(
        params={"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0, **threads}
    )
