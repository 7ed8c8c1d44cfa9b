"""Office's text boxes, tables, charts and diagrams, as HTML. Slides, Word and Excel share them."""

import re
from collections.abc import Mapping
from datetime import datetime
from html import escape
from typing import Any

from kb_ingest.parsers.number_formats import shown
from kb_ingest.parsers.numbering import numeral
from kb_ingest.parsers.package import Package, attribute, is_on, name_of

NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
# What Wingdings draws for these letters, in the marks that carry meaning.
WINGDINGS = {"ü": "✓", "û": "✗", "þ": "☑", "ý": "☒", "¨": "☐", "o": "☐", "à": "→", "è": "→"}
CHART_EPOCH = datetime(1899, 12, 30)


def from_symbol_font(text: str) -> str:
    """Office stores such a letter as itself, or moved up by F000."""
    return "".join(WINGDINGS.get(chr(ord(letter) & ~0xF000), letter) for letter in text)


def is_hidden(shape: Any) -> bool:
    names = (each.find("*/{*}cNvPr") for each in (shape, *shape.iterancestors("{*}grpSp")))
    return any(is_on(attribute(name, "hidden")) for name in names)


def text_html(body: Any, addresses: Mapping[str, str]) -> str:
    lines, numbers = [], dict[int, int]()
    for paragraph in body.findall("{*}p"):
        text = "".join(_run_html(run, addresses) for run in paragraph)
        if not text.strip():
            continue
        level = int(attribute(paragraph.find("{*}pPr"), "lvl") or 0)
        counted = paragraph.find("{*}pPr/{*}buAutoNum")
        numbers = {each: last for each, last in numbers.items() if each < level + (counted is not None)}
        if counted is not None:
            numbers[level] = numbers.get(level, int(counted.get("startAt", 1)) - 1) + 1
            kind = counted.get("type", "")
            text = f"{numeral(numbers[level], NUMERALS.get(kind[:7], '1'))}{')' if 'Paren' in kind else '.'} {text}"
        elif level or paragraph.find("{*}pPr/{*}buChar") is not None:
            text = f"- {text}"
        lines.append(text)
    return f"<p>{'<br>'.join(lines)}</p>"


def _run_html(run: Any, addresses: Mapping[str, str]) -> str:
    if name_of(run) == "br":
        return "<br>"
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None or not text:
        return escape(text)
    if style.find("{*}noFill") is not None and style.find("{*}ln/{*}solidFill") is None:
        return ""
    if attribute(style.find("{*}latin"), "typeface") == "Wingdings" or re.match("[\uf000-\uf0ff]", text):
        text = from_symbol_font(text)
    text = escape(text)
    if style.get("strike", "noStrike") != "noStrike":
        text = f"<s>{text}</s>"
    if style.get("baseline", "0")[0] not in "0-":
        text = f"<sup>{text}</sup>"
    address = addresses.get(attribute(style.find("{*}hlinkClick"), "id") or "", "")
    return f'<a href="{escape(address)}">{text}</a>' if ":" in address else text


def table_html(table: Any, addresses: Mapping[str, str]) -> str:
    def cell_html(cell: Any) -> str:
        if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
            return ""
        text = "".join(text_html(body, addresses) for body in cell.findall("{*}txBody"))
        return f"<td rowspan={int(cell.get('rowSpan', 1))} colspan={int(cell.get('gridSpan', 1))}>{text}</td>"

    rows = ("".join(map(cell_html, row.findall("{*}tc"))) for row in table.findall("{*}tr"))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def graphic_html(frame: Any, package: Package, targets: Mapping[str, str]) -> str:
    """The charts and the SmartArt in a frame."""
    charts = (package.xml(targets[attribute(each, "id") or ""]) for each in frame.iter("{*}chart"))
    diagrams = (package.xml(targets[attribute(each, "dm") or ""]) for each in frame.iter("{*}relIds"))
    labels = (text_html(body, {}) for data in diagrams for body in data.findall("{*}ptLst/{*}pt/{*}t"))
    return "".join([*map(chart_html, charts), *labels])


def chart_html(chart: Any, *, with_figures: bool = True) -> str:
    """Its titles, and a table with a row for each label and a column for each series."""
    titles = [
        "".join(text.text or "" for text in title.iter("{*}t", "{*}v")) for title in chart.iter("{*}title")
    ]
    caption = f"<p>{escape(' · '.join(filter(None, titles)))}</p>"
    all_series = chart.findall("{*}chart/{*}plotArea/*/{*}ser") if with_figures else []
    rows: dict[tuple[int, str], dict[int, str]] = {(-1, ""): {}}
    for column, series in enumerate(all_series):
        rows[-1, ""][column] = " ".join(name.text or "" for name in series.iterfind("{*}tx//{*}v"))
        labels = _points(series, "cat") or _points(series, "xVal")
        for point, figure in (_points(series, "val") or _points(series, "yVal")).items():
            rows.setdefault((point, labels.get(point, str(point + 1))), {})[column] = figure
    lines = (
        "".join(
            f"<td>{escape(text)}</td>" for text in [label, *(row.get(n, "") for n in range(len(all_series)))]
        )
        for (_, label), row in sorted(rows.items())
    )
    return caption + "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _points(series: Any, axis: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        text, cache = point.findtext("{*}v") or "", point.getparent()
        if name_of(cache).startswith("num") and re.fullmatch(r"-?\d[\d.]*(?:[eE][-+]?\d+)?", text):
            text = shown(float(text), cache[0].text if name_of(cache[0]) == "formatCode" else "", CHART_EPOCH)
        number = int(point.get("idx"))
        points[number] = f"{text} {points.get(number, '')}".strip()  # labels may have several levels
    return points
