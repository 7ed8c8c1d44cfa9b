from datetime import datetime
from io import BytesIO

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.styles import Font, PatternFill

from kb_ingest.parsers.number_formats import shown
from kb_ingest.parsers.rows import read_csv
from tests.kb_ingest.files import FEES, saved
from tests.kb_ingest.reading import read, text_of

TABLE = "| Region | Fee |\n|---|---|\n| Europe | 5 euros |\n| Asia | 9 euros |"


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


def text(sheet):
    return text_of("a.xlsx", saved(sheet.parent))


@pytest.mark.parametrize(
    ("value", "number_format", "seen"),
    [
        (49.9, '"R$" #,##0.00', "R$ 49.90"),
        (49.9, r"[$R$-416]\ #,##0.00", "R$ 49.90"),
        (1249.9, r"#,##0.00\ [$kr-41D]", "1,249.90 kr"),
        (49.9, '0.0 "kg"', "49.9 kg"),
        (49.9, r"General\ \k\g", "49.9 kg"),
        (49.9, "[h]:mm", "1197:36"),
        (0.0625, 'h "h" mm "min"', "1 h 30 min"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (0.001, "mm:ss.0", "01:26.4"),
        (46023, "d mmmm yyyy", "1 January 2026"),
        (46024, "mm-dd-yy", "2026-01-02"),
        (2.5, "0", "3"),
        (0.125, "0.0%", "12.5%"),
        (0.5, "#.##", ".5"),
        (-5, "$0.00", "-$5.00"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$ (5.00)"),
        (0, '0.00;-0.00;"Free"', "Free"),
        (1, '[=1]0 "day";0 "days"', "1 day"),
        (3, '[=1]0 "day";0 "days"', "3 days"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, '# ?/?" in"', "1 1/2 in"),
        (0.1 + 0.2, "General", "0.3"),
        ("Pro", '@" plan"', "Pro plan"),
        (7, "@", "7"),
        (True, "General", "TRUE"),
        (7, ";;;", ""),
        ("Margin", ";;;", ""),
    ],
)
def test_a_value_reads_as_its_format_shows_it(value, number_format, seen):
    assert shown(value, number_format, datetime(1899, 12, 30)) == seen


def test_what_a_sheet_hides_is_left_out():
    sheet = sheet_of(
        ["Region", "Cost", "Margin", "Fee"],
        ["Europe", 1, 2, "5 euros", "White note"],
        ["Staff", 1, 2, "0 euros"],
        ["Friends", 1, 2, "1 euro"],
        ["Asia", 3, 4, "9 euros"],
    )
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions.group(3, 4, hidden=True)
    sheet["A2"].comment = openpyxl.comments.Comment("Raise this", "Boss")
    sheet["E2"].font = sheet["A1"].font = Font(color="FFFFFF")
    sheet["A1"].fill = PatternFill("solid", fgColor="000080")
    assert text(sheet) == TABLE


def test_a_merged_value_is_in_every_row_and_a_title_is_said_once():
    sheet = sheet_of(["Prices"], ["Size", "Price"], ["S", 20], ["M"], ["L"])
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("B3:B5")
    sheet.row_dimensions[3].hidden = True
    assert text(sheet) == "Prices\n\n| Size | Price |\n|---|---|\n| M | 20 |\n| L | 20 |"


def test_a_header_of_two_rows_names_each_column_in_full():
    sheet = sheet_of(["Plan", "Price"], [None, "Net", "Gross"], ["Pro", 5, 6], ["Max", 7, 8])
    sheet.merge_cells("A1:A2")
    sheet.merge_cells("B1:C1")
    assert text(sheet).startswith("| Plan | Price Net | Price Gross |\n|---|---|---|\n| Pro | 5 | 6 |")


@pytest.mark.parametrize(
    "rows",
    [
        [*FEES, [], ["Plan", "Seats"], ["Pro", 3]],
        [[*FEES[0], None, "Plan", "Seats"], [*FEES[1], None, "Pro", 3], FEES[2]],
    ],
    ids=["below", "beside"],
)
def test_tables_that_share_a_sheet_keep_their_own_headers(rows):
    assert text(sheet_of(*rows)) == f"{TABLE}\n\n| Plan | Seats |\n|---|---|\n| Pro | 3 |"


def test_a_gap_within_a_table_does_not_part_it():
    assert text(sheet_of(*([region, None, fee] for region, fee in FEES))) == TABLE
    assert text(sheet_of(FEES[0], FEES[1], [], FEES[2], FEES[2])).startswith(TABLE)


def test_links_struck_cells_text_boxes_and_unsaved_formulas():
    with xlsxwriter.Workbook(buffer := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Form", "Fee"])
        sheet.write_url(1, 0, "https://example.com/form", string="Returns")
        sheet.write(1, 1, 5, book.add_format({"font_strikeout": True}))
        sheet.insert_textbox(5, 0, "Fees include tax.")
    assert text_of("a.xlsx", buffer.getvalue()).endswith(
        "| [Returns](https://example.com/form) | ~~5~~ |\n\nFees include tax."
    )
    [warning] = read("a.xlsx", saved(sheet_of(*FEES, ["All", "=1+1"]).parent)).warnings
    assert "Sheet!B4" in warning


def test_an_old_workbook_reads_like_a_new_one():
    book = xlwt.Workbook()
    sheet, internal = book.add_sheet("Sheet1"), book.add_sheet("Internal")
    for row, cells in enumerate([["Size", "Cost"], ["S", 1], ["M", 2], ["Staff", 3]]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write(0, 2, "Price")
    sheet.write_merge(1, 2, 2, 2, 49.9, xlwt.easyxf(num_format_str='0.00 "kr"'))
    internal.write(0, 0, "Margins")
    sheet.col(1).hidden = sheet.row(3).hidden = internal.visibility = 1
    assert text_of("a.xls", saved(book)) == "| Size | Price |\n|---|---|\n| S | 49.90 kr |\n| M | 49.90 kr |"


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [
        [["Item", "Price"], ['"Big box', "5"], ["Bag", "6"], ["Tin", "7"]],
        [["Item", "Price"], ['"Big box', "5"], ["Bag", "6"], ['27" screen', "7"], ["Tin", "8"]],
        [["Item", "Price"], ['"Big box', "5"], ["Bag", "6"], ['Screen 27"', "7"]],
        [["Item", "Note", "Price"], ["Box", '"', "5"], ["Bag", '"', "6"]],
    ],
    ids=["never closed", "closed in mid-cell", "closed by inches", "ditto marks"],
)
def test_a_stray_quotation_mark_swallows_no_rows(rows, separator):
    assert read_csv("\n".join(map(separator.join, rows))) == rows


@pytest.mark.parametrize(
    "answer", ["First, pack it.\nThen, post it.\nLast, wait.", "Up to:\n1,000 a day\n9,000 a month"]
)
def test_a_quoted_cell_may_still_have_several_lines(answer):
    assert read_csv(f'Q,A\nHow?,"{answer}"\nWhy?,So') == [["Q", "A"], ["How?", answer], ["Why?", "So"]]


def test_an_answer_exported_as_html_is_read_as_html():
    assert (
        text_of("a.csv", "question,answer\nHow?,<p>Press <b>Save</b>.</p><!-- staff -->") == "Press **Save**."
    )
