import json

import pytest

from kb_ingest.chunks import CHUNK_TOKENS
from kb_ingest.parsers import parse
from stores.errors import Unreadable
from tests.kb_ingest.files import FEES, pdf, slides, word, workbook
from tests.kb_ingest.reading import count, pieces, text_of

RULE = "Send it back within 30 days of delivery."
TABLE = "| Region | Fee |\n|---|---|\n| Europe | 5 euros |\n| Asia | 9 euros |"
HTML_TABLE = "<table>" + "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in FEES) + "</table>"
PAIR = {"question": "Can I return it?", "answer": RULE}


@pytest.mark.parametrize(
    ("name", "content", "title", "section", "page"),
    [
        ("a.md", f"# Returns\n\n## Rules\n\n{RULE}\n\n{TABLE}", "Returns", "Rules", None),
        ("a.md", f"--- \ntitle: Returns \n\ntags: x\n--- \n{RULE}\n\n{TABLE}", "Returns", "", None),
        ("our-returns.txt", f"{RULE}\n\n{TABLE}", "our returns", "", None),
        ("a.html", f"<h1>Returns</h1><h2>Rules</h2><p>{RULE}</p>{HTML_TABLE}", "Returns", "Rules", None),
        ("a.pdf", pdf(("", "Welcome."), ("Rules", RULE), table=FEES), "a", "Rules", 2),
        ("a.docx", word("Returns", "Rules", RULE, FEES), "Returns", "Rules", None),
        ("a.pptx", slides(("Returns", "Welcome."), ("Rules", RULE), table=FEES), "Returns", "Rules", 2),
        ("fees.xlsx", workbook(Sheet1=[["x", "y"], [1, 2]], Rules=[[RULE], *FEES]), "fees", "Rules", None),
        ("fees.csv", f"# {RULE}\n\n" + "\n".join(map(";".join, FEES)), "fees", "", None),
        ("fees.tsv", f"{RULE}\n" + "\n".join(map("\t".join, FEES)), "fees", "", None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_table_keeps_its_caption_and_its_place(name, content, title, section, page):
    last = pieces(name, content)[-1]
    assert (last.title, last.section, last.page, last.text) == (title, section, page, f"{RULE}\n\n{TABLE}")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"Question,Answer\nCan I return it?,{RULE}\n"),
        ("a.json", json.dumps({"faq": [PAIR]})),
        ("a.json", json.dumps({"Can I return it?": RULE})),
        ("a.jsonl", f"{json.dumps(PAIR)}\n{json.dumps(PAIR | {'answer': None})}\n"),
        ("a.xlsx", workbook(Sheet1=[list(PAIR), list(PAIR.values())])),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_question_heads_its_answer(name, content):
    assert [(piece.section, piece.text) for piece in pieces(name, content)] == [("Can I return it?", RULE)]


def test_a_page_loses_its_furniture():
    [piece] = pieces(
        "a.html",
        f"""<title>Returns</title><header><h1>Acme</h1></header><nav>Home</nav><script>x()</script>
        <div class="cookie-banner">Accept</div><div class="has-sidebar"><p>{RULE}</p></div><footer>Jobs</footer>""",
    )
    assert (piece.title, piece.text) == ("Returns", RULE)


def test_what_the_author_hid_is_left_out():
    assert "Internal" not in text_of("a.pptx", slides(("A", "B"), table=FEES, hidden=[("C", "Internal")]))
    assert "Margin" not in text_of("a.xlsx", workbook(Fees=FEES, Internal=[["Margin", "Cost"], [1, 2]]))


def test_cells_stay_in_their_columns():
    table = """<table><tr><th>Region<th>Speed<th>Fee</tr>
        <tr><td rowspan=2>Asia<td>Slow|Sea<td rowspan=2>9</tr><tr><td>Fast</tr></table>"""
    assert text_of("a.html", table).endswith("| Asia | Slow\\|Sea | 9 |\n| Asia | Fast | 9 |")
    assert "| Plan | Net | Gross |\n|---" in text_of("a.csv", "Item,Price,\nPlan,Net,Gross\nPro,5,6\n")


def test_numbers_read_as_the_sheet_shows_them():
    formats = {"A2": "0%", "B2": "$0.000", "C2": "00000", "D2": "[$€-407]#,##0.00"}
    book = workbook(formats, Fees=[list("wxyz"), [0.15, 0.004, 2134, 5]])
    assert text_of("a.xlsx", book).endswith("| 15% | $0.004 | 02134 | €5.00 |")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Menu\n\nA refill is free, and a café €5.\n"),
        ("a.txt", "A refill is free, and a café €5.\n"),
        ("a.html", "<h1>Menu</h1>\n<p>A refill is free, and a café €5.</p>\n"),
        ("a.csv", 'question,answer\nHow much?,"café €5\nto go"\n'),
        ("a.json", '[{"question": "How much?",\n"answer": "café €5"}]\n'),
    ],
)
def test_files_saved_on_windows_read_the_same(name, text, encoding):
    assert pieces(name, text.replace("\n", "\r\n").encode(encoding)) == pieces(name, text)
    assert "café €5" in text_of(name, text)


def test_a_file_too_short_to_show_its_encoding_is_refused():
    with pytest.raises(Unreadable, match="Save it as UTF-8"):
        parse(".txt", "café €5".encode("cp1252"))
    assert text_of("a.txt", "Возврат: 5 дней".encode("cp1251")) == "Возврат: 5 дней"


def test_an_accent_far_into_a_file_survives():
    assert (
        parse(".txt", ("Plain words.\n" * 30_000 + "café €5").encode())
        .parts[0]
        .markdown.endswith("café €5\n")
    )


def test_a_pdf_that_opens_without_a_password_is_read():
    assert RULE in text_of("a.pdf", pdf(("Rules", RULE), owner_password="secret"))


def test_long_prose_and_wide_rows_fit_the_window_and_lose_nothing():
    words = " ".join(f"w{number}" for number in range(900))
    found = pieces("a.md", f"{words}\n\n| Name | Notes |\n|---|---|\n| Pro | {words} |")
    assert max(count(piece.text) for piece in found) <= CHUNK_TOKENS
    assert " ".join(" ".join(piece.text for piece in found).split()).count(words) == 2


def test_a_very_long_word_is_not_counted_again_for_each_of_its_pieces():
    def characters_counted(length):
        counted = []
        found = pieces("a.md", b"x" * length, lambda text: counted.append(len(text)) or len(text))
        assert "".join(piece.text for piece in found) == "x" * length
        return sum(counted)

    assert characters_counted(80_000) < 5 * characters_counted(20_000)


@pytest.mark.parametrize(("name", "picture"), [("a.md", "![]({})"), ("a.html", '<img src="{}">')])
def test_an_embedded_picture_is_not_text(name, picture):
    text = text_of(name, f"{RULE} {picture.format('data:image/png;base64,' + 'iVBORw0K+/' * 500)}")
    assert RULE in text and "iVBOR" not in text
