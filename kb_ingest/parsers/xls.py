"""Workbooks of Excel 97 to 2003."""

from datetime import datetime
from io import StringIO
from typing import Any

import xlrd

from kb_ingest.parsers.number_formats import shown
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.sheets import Sheet
from stores.errors import Unreadable


def parse(content: bytes) -> Parsed:
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("Encrypted: save a copy without the password, and upload that.") from error
        raise
    return Parsed([Part(_read(book, sheet).markdown()) for sheet in book.sheets() if not sheet.visibility])


def _read(book: Any, source: Any) -> Sheet:
    epoch = datetime(1904, 1, 1) if book.datemode else datetime(1899, 12, 30)
    sheet = Sheet(
        source.name,
        links={
            (link.frowx, link.fcolx): link.url_or_path for link in source.hyperlink_list if link.type == "url"
        },
        merged=[(range(top, bottom), range(left, right)) for top, bottom, left, right in source.merged_cells],
        hidden_rows={row for row, each in source.rowinfo_map.items() if each.hidden},
        hidden_columns={
            column for column, each in source.colinfo_map.items() if each.hidden or not each.width
        },
    )
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value != "":
                style = book.xf_list[cell.xf_index]
                font = book.font_list[style.font_index]
                text = shown(_value(cell), book.format_map[style.format_key].format_str, epoch)
                sheet.put((row, column), text, is_bold=font.weight > 400, is_struck=bool(font.struck_out))
    return sheet


def _value(cell: Any) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
