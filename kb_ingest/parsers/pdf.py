"""PDFs: text in the order it was written, which follows columns; ruled tables; headings by their size."""

import re
from collections import Counter
from io import BytesIO
from itertools import groupby
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.tables import markdown_table
from stores.errors import Unreadable

HEADING_RATIO = 1.2
STAMP_CHARACTERS = 40
SOFT_BREAK = re.compile(r"\b(\w+)[-\u00ad]\n([a-z]\w*)")


def parse(content: bytes) -> Parsed:
    # pdfminer is quadratic in the length of a line, such as the zeros that end an unfinished download.
    if b"%PDF-" not in content:
        raise Unreadable("Damaged: this is not a PDF, whatever its name says. Save it anew.")
    try:
        with pdfplumber.open(BytesIO(content.rstrip(b"\0")), unicode_norm="NFKC") as pdf:
            pages, scanned = [], True
            for page in pdf.pages:
                pages.append(_read(page))
                scanned = scanned and _is_scan(page, pages[-1])
                page.close()  # or every page stays in memory
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("Encrypted: save a copy without the password, and upload that.") from error
        raise error.args[0] from error  # such as a MemoryError, which has a message of its own
    if scanned:
        raise Unreadable("Scanned with no text: run it through OCR, such as ocrmypdf, and upload the result.")
    hyphenated = set(re.findall(r"\b\w+-\w+", " ".join(pages).lower()))

    def rejoin(broken: re.Match[str]) -> str:
        """The hyphen stays if the document spells the word with one elsewhere."""
        return ("-" if f"{broken[1]}-{broken[2]}".lower() in hyphenated else "").join(broken.groups())

    return Parsed([Part(SOFT_BREAK.sub(rejoin, page), number) for number, page in enumerate(pages, 1)])


def _is_scan(page: Page, text: str) -> bool:
    """Scanners stamp their name or a page number on the picture, and that is not the page's text."""
    pictured = sum(image["width"] * image["height"] for image in page.images) > page.width * page.height / 2
    return len(text.strip()) <= (STAMP_CHARACTERS if pictured else 0)


def _read(page: Page) -> str:
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    unplaced = {table.bbox: markdown_table(table.extract()) for table in tables}
    words = page.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15)
    usual_size = (
        max(sizes, key=sizes.__getitem__) if (sizes := Counter(round(c["size"]) for c in page.chars)) else 0
    )

    def cell_of(word: dict[str, Any]) -> Any:
        x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
        return next((t.bbox for t in tables for a, b, c, d in t.cells if a <= x <= c and b <= y <= d), None)

    blocks = []
    for box, run in groupby(words, cell_of):
        blocks.append(unplaced.pop(box, "") if box else _prose(list(run), usual_size))
    return "\n\n".join(blocks)


def _prose(words: list[dict[str, Any]], usual_size: float) -> str:
    lines: list[list[dict[str, Any]]] = []
    for word in words:
        if lines and abs(word["bottom"] - lines[-1][-1]["bottom"]) < word["height"] / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    text, bottom = "", 0.0
    for line in lines:
        content = " ".join(word["text"] for word in line)
        is_heading = min(word["chars"][0]["size"] for word in line) >= usual_size * HEADING_RATIO
        gap = "\n\n" if line[0]["top"] - bottom > line[0]["height"] * 0.8 else "\n"
        # A line that happens to start with "#" is not a heading.
        text += f"\n\n## {content}\n" if is_heading else gap + re.sub("^#", r"\\#", content)
        bottom = line[0]["bottom"]
    return text
