"""Excel workbooks: what is not hidden, with formulas as their last computed values."""

from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from kb_ingest.parsers.drawings import chart_html, is_hidden, text_html
from kb_ingest.parsers.html_to_markdown import markdown_of
from kb_ingest.parsers.number_formats import shown
from kb_ingest.parsers.package import Package, is_on
from kb_ingest.parsers.parsed import Parsed, Part, warning
from kb_ingest.parsers.sheets import Sheet

MAX_COLUMN = 16_384


class _Cells(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's streaming reader, which also meets the hidden rows, merged cells and links."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] == "n" and element.find(FORMULA_TAG) is not None:
            cell["data_type"] = "f"
        return cell


def parse(content: bytes) -> Parsed:
    book, package = load_workbook(BytesIO(content), read_only=True, data_only=True), Package(content)
    parts, uncomputed, pictured = [], list[str](), []
    for source in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        drawings = list(package.targets(source._worksheet_path, "drawing").values())
        drawn = markdown_of("".join(_drawn(package, each) for each in drawings))
        parts.append(Part(f"{_read(source, package, uncomputed).markdown()}\n\n{drawn}"))
        pictured += [source.title for each in drawings if package.targets(each, "image")]
    warnings = warning("Formulas have no saved result, so save the file in Excel", uncomputed)
    return Parsed(parts, warnings=warnings + warning("Pictures are not read, on sheets", pictured))


def _read(source: Any, package: Package, uncomputed: list[str]) -> Sheet:
    sheet, white, formulas = Sheet(source.title), [], []
    with package.open(source._worksheet_path) as xml:
        reader = _Cells(xml, source._shared_strings, data_only=True)
        for cell in (ReadOnlyCell(source, **values) for _, row in reader.parse() for values in row):
            place = cell.row, cell.column
            if cell.data_type == "f":
                formulas.append(place)
            elif cell.value is not None:
                text = shown(cell.value, cell.number_format, source.parent.epoch)
                sheet.put(place, text, is_bold=bool(cell.font.b), is_struck=bool(cell.font.strike))
                if _is_white(cell.font.color) and (not cell.fill.fill_type or _is_white_fill(cell.fill)):
                    white.append(place)
    if not (reader.tables or reader.formatting):  # either may colour the cells
        for place in white:
            sheet.cells.pop(place, None)
    _note_layout(sheet, reader, package.targets(source._worksheet_path))
    uncomputed += [
        f"{sheet.name}!{get_column_letter(column)}{row}"
        for row, column in formulas
        if row not in sheet.hidden_rows and column not in sheet.hidden_columns
    ]
    return sheet


def _note_layout(sheet: Sheet, reader: Any, addresses: dict[str, str]) -> None:
    def hides(dimension: dict[str, str], size: str) -> bool:
        return is_on(dimension.get("hidden")) or float(dimension.get(size, 1)) == 0

    sheet.hidden_rows = {int(row) for row, each in reader.row_dimensions.items() if hides(each, "ht")}
    for each in reader.column_dimensions.values():
        if hides(each, "width"):
            sheet.hidden_columns.update(range(int(each["min"]), min(int(each["max"]), MAX_COLUMN) + 1))
    for each in reader.merged_cells.mergeCell if reader.merged_cells else ():
        sheet.merged.append((range(each.min_row, each.max_row + 1), range(each.min_col, each.max_col + 1)))
    for link in reader.hyperlinks.hyperlink:
        if link.id in addresses:
            sheet.links[coordinate_to_tuple(link.ref.partition(":")[0])] = addresses[link.id]


def _is_white_fill(fill: Any) -> bool:
    return fill.fill_type == "solid" and _is_white(fill.fgColor)


def _is_white(colour: Any) -> bool:
    if colour is None or colour.tint:
        return False
    return bool(colour.value == 0 if colour.type == "theme" else str(colour.value).upper().endswith("FFFFFF"))


def _drawn(package: Package, drawing: str) -> str:
    """Text boxes, and the titles of charts. A chart's figures are cells, and are read there unless hidden."""
    targets = package.targets(drawing)
    shapes = (shape for shape in package.xml(drawing).iter("{*}sp") if not is_hidden(shape))
    boxes = [text_html(body, targets) for shape in shapes for body in shape.findall("{*}txBody")]
    charts = package.targets(drawing, "chart").values()
    return "".join([*boxes, *(chart_html(package.xml(chart), with_figures=False) for chart in charts)])
