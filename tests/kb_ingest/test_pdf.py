from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest
from fpdf import FPDF

from kb_ingest.parsers import parse
from kb_ingest.parsers.pdf import ocr
from kb_ingest.parsers.pdf.words import Word, line_text
from kb_ingest.sandbox import Sandbox
from stores.errors import Unreadable
from tests.kb_ingest.files import pdf
from tests.kb_ingest.reading import by_heading, read, text_of

PRICES = [
    ["Plan", "Setup", "Monthly"],
    ["Basic", "", "9.00"],
    ["Pro", "25.00", ""],
    ["Max", "50.00", "99.00"],
]
TABLE = "| Plan | Setup | Monthly |\n|---|---|---|\n| Basic | | 9.00 |\n| Pro | 25.00 | |\n| Max | 50.00 | 99.00 |"
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def page_of(*lines):
    document = FPDF()
    document.add_page()
    document.set_font("helvetica", size=11)
    for line in lines:
        write(document, line)
    return document


def write(document, text):
    document.multi_cell(0, text=text, new_x="LMARGIN", new_y="NEXT")


def text(document):
    return text_of("a.pdf", bytes(document.output()))


def with_a_scan(document, original, rotation=0):
    picture = pypdfium2.PdfDocument(bytes(original.output()))[0].render(scale=2, rotation=rotation).to_pil()
    document.add_page("L" if rotation else "P")
    document.image(picture, 0, 0, document.w, document.h)
    return bytes(document.output())


@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT"])
@pytest.mark.parametrize(
    "lines", ["ALL", "HORIZONTAL_LINES", "NONE", "MINIMAL", "INTERNAL", "NO_HORIZONTAL_LINES"]
)
def test_figures_stay_in_their_columns(lines, align):
    document = page_of("Our prices are per seat, and they include every tax that applies where you live.")
    with document.table(PRICES, borders_layout=lines, text_align=align):
        pass
    write(document, "Ask us.")
    assert text(document).endswith(f"you live.\n\n{TABLE}\n\nAsk us.")


@pytest.mark.parametrize("valign", ["TOP", "MIDDLE"])
def test_a_cell_of_several_lines_stays_one_cell(valign):
    long = "A plan for large teams that need it all"
    document = page_of()
    rows = [[long if cell == "Pro" else cell for cell in row] for row in PRICES]
    with document.table(rows, borders_layout="NONE", width=120, text_align="LEFT", v_align=valign):
        pass
    assert text(document) == TABLE.replace("Pro", long)


def test_a_table_keeps_its_header_on_the_next_page():
    document = page_of()
    for number, row in enumerate([PRICES[0], *PRICES[1:] * 15]):
        for cell in row:
            document.cell(40, 8, cell and f"{cell}{'' if number else ' fee'}")
        document.ln()
    parts = parse(".pdf", bytes(document.output())).parts
    assert [part.markdown.partition("\n")[0] for part in parts] == [
        "| Plan fee | Setup fee | Monthly fee |"
    ] * 2


def test_columns_of_prose_are_no_table():
    document = page_of()
    left, right = (
        "Send the parcel back to us within thirty days. " * 4,
        "We pay the money back to your card. " * 4,
    )
    for x, words in ((10, left), (110, right)):
        document.set_xy(x, 20)
        document.multi_cell(80, text=words, align="L")
    assert text(document).split() == (left + right).split()


def test_lines_above_typed_dashes_are_text():
    document = page_of("Refunds take 5 days.", "Returns are free.", "-" * 30, "Ask us.")
    assert by_heading("a.pdf", bytes(document.output())) == {
        "": "Refunds take 5 days.\nReturns are free.\n\nAsk us."
    }


def test_text_that_cannot_be_seen_is_left_out():
    document = page_of("Seen")
    document.text(10, 50, "Blacked out")
    document.rect(9, 45, 40, 8, "F")
    document.text(300, 50, "Beside the page")
    document.text_annotation(10, 90, "A comment")
    with document.local_context(text_mode="INVISIBLE"):
        document.text(10, 60, "Invisible")
    document.rect(9, 95, 40, 8, "F")
    document.set_text_color(255)
    document.text(10, 70, "White")
    document.text(10, 100, "On black")
    found = read("a.pdf", bytes(document.output()))
    assert found.sections[0].text == "Seen\n\nOn black"
    assert found.warnings == ["Text that cannot be seen is left out, on pages: 1."]


@pytest.mark.parametrize(
    ("drawn", "meant"),
    [
        ("םוי 14 ךות רזחה", "החזר תוך 14 יום"),
        (".(Visa Gold) סיטרכב 2.5% הלמע", "עמלה 2.5% בכרטיס (Visa Gold)."),
        ("اموي 30 لالخ عاجرإ", "إرجاع خلال 30 يوما"),
        ("Our shop is called בוט רקוב in Israel", "Our shop is called בוקר טוב in Israel"),
    ],
)
def test_hebrew_and_arabic_are_in_reading_order(drawn, meant):
    words = [Word(word, place * 20, 0, place * 20 + 15, 10, 10) for place, word in enumerate(drawn.split())]
    assert line_text(words) == line_text(words[::-1]) == meant


@pytest.mark.skipif(not FONT.exists(), reason="no font with Hebrew")
def test_a_hebrew_pdf():
    document = page_of()
    document.add_font("dejavu", fname=FONT)
    document.set_font("dejavu")
    document.text(10, 20, "םוי 14 ךות רזחה")
    assert text(document) == "החזר תוך 14 יום"


def test_without_ocr_the_scanned_pages_are_named(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    found = read("a.pdf", with_a_scan(page_of("Typed."), page_of("Scanned.")))
    assert found.warnings == ["Scanned pages are not read without the OCR extra: 2."]
    with pytest.raises(Unreadable, match="Scanned with no text: install"):
        parse(".pdf", pdf(("", "Scanned with ScanApp"), picture=True))


def test_ocr_reads_a_scan_that_lies_on_its_side_within_the_sandbox():
    original = page_of("Refunds take 5 days.", "")
    with original.table(PRICES, text_align="LEFT"):
        pass
    with closing(Sandbox(120, 1536)) as sandbox:
        parsed = sandbox.parse(".pdf", with_a_scan(page_of("Typed."), original, rotation=270))
    assert " ".join(parsed.parts[1].markdown.split()) == " ".join(f"Refunds take 5 days. {TABLE}".split())
    assert parsed.warnings == ["Read by OCR, so check the figures, on pages: 2."]
