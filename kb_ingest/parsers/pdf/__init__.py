"""PDFs: the words that can be seen, or recognised in a scan, laid out as headings, prose and tables."""

import re
from io import BytesIO

import pdfplumber
import pypdfium2
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import PdfminerException

from kb_ingest.parsers.parsed import Parsed, Part, warning
from kb_ingest.parsers.pdf import ocr
from kb_ingest.parsers.pdf.layout import Block, blocks_of
from kb_ingest.parsers.pdf.words import UNKNOWN, Word, seen_words, words_of
from kb_ingest.parsers.tables import markdown_table
from stores.errors import Unreadable

STAMP_CHARACTERS = 40
SOFT_BREAK = re.compile(r"\b(\w+)[-\u00ad]\n([a-z]\w*)")
WARNINGS = {
    "scan": "Scanned pages are not read without the OCR extra",
    "more scans": f"Scanned pages past the first {ocr.MAX_PAGES} are not read, so split the file",
    "recognised": "Read by OCR, so check the figures, on pages",
    "blank": "OCR found no text on pages",
    "unseen": "Text that cannot be seen is left out, on pages",
    "unknown": "A font does not say which letters it draws, so text is missing on pages",
    "picture": "Large pictures are not read, on pages",
}


def parse(content: bytes) -> Parsed:
    # pdfminer is quadratic in the length of a line, such as the zeros that end an unfinished download.
    if b"%PDF-" not in content:
        raise Unreadable("Damaged: this is not a PDF, whatever its name says. Save it anew.")
    content, pages = content.rstrip(b"\0"), []
    noted: dict[str, list[int]] = {key: [] for key in WARNINGS}
    try:
        with pdfplumber.open(BytesIO(content)) as pdf, pypdfium2.PdfDocument(content) as drawn:
            for page in pdf.pages:
                pages.append(_read(page, drawn[page.page_number - 1], noted))
                page.close()  # or every page stays in memory
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("Encrypted: save a copy without the password, and upload that.") from error
        raise error.args[0] from error  # such as a MemoryError, which has a message of its own
    if not any(pages) and noted["scan"]:
        raise Unreadable("Scanned with no text: install Frontdesk's OCR extra, or run the file through OCR.")
    if not any(pages) and noted["blank"]:
        raise Unreadable("Scanned with no text, and OCR found none. Scan it again, more sharply.")
    _carry_headers(pages)
    texts = [
        "\n\n".join(each if isinstance(each, str) else markdown_table(each) for each in page)
        for page in pages
    ]
    parts = [Part(text, number) for number, text in enumerate(_without_soft_breaks(texts), 1)]
    return Parsed(
        parts, warnings=[each for key, what in WARNINGS.items() for each in warning(what, noted[key])]
    )


def _read(page: Page, drawn: pypdfium2.PdfPage, noted: dict[str, list[int]]) -> list[Block]:
    number, written = page.page_number, words_of(page)
    words = seen_words(written, page, drawn)
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height)
    known = [word for word in words if word.text.strip(UNKNOWN)]
    # Scanners stamp their name or a page number on the picture, and that is not the page's text.
    is_scan = sum(len(word.text) + 1 for word in known) <= STAMP_CHARACTERS and pictured > 0.5
    is_drawn = not known and (pictured or words or len(page.curves) > STAMP_CHARACTERS)
    if is_scan or is_drawn:
        return blocks_of(_recognised(drawn, number, noted), [])
    happened = {
        "unseen": len(words) < len(written),
        "unknown": any(UNKNOWN in word.text and len(word.text) > 1 for word in words),
        "picture": 0.15 < pictured < 0.9,
    }
    for key in filter(happened.get, happened):
        noted[key].append(number)
    ruled = [table.cells for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    return blocks_of(known, ruled)


def _recognised(drawn: pypdfium2.PdfPage, number: int, noted: dict[str, list[int]]) -> list[Word]:
    if not ocr.is_installed() or len(noted["recognised"] + noted["blank"]) >= ocr.MAX_PAGES:
        noted["more scans" if ocr.is_installed() else "scan"].append(number)
        return []
    words = ocr.recognise(drawn)
    noted["recognised" if words else "blank"].append(number)
    return words


def _carry_headers(pages: list[list[Block]]) -> None:
    """A table that runs on to the next page has its header there too."""
    header: list[str] = []
    for page in pages:
        blocks = [
            block for block in page if not isinstance(block, str) or block.startswith("#") or len(block) > 80
        ]
        first = blocks[0] if blocks else ""
        if isinstance(first, list) and len(first[0]) == len(header) and re.search(r"\d", "".join(first[0])):
            first[:0] = [] if first[0] == header else [header]
        header = blocks[-1][0] if blocks and isinstance(blocks[-1], list) else []


def _without_soft_breaks(pages: list[str]) -> list[str]:
    hyphenated = set(re.findall(r"\b\w+-\w+", " ".join(pages).lower()))

    def rejoin(broken: re.Match[str]) -> str:
        """The hyphen stays if the document spells the word with one elsewhere."""
        return ("-" if f"{broken[1]}-{broken[2]}".lower() in hyphenated else "").join(broken.groups())

    return [SOFT_BREAK.sub(rejoin, page) for page in pages]
