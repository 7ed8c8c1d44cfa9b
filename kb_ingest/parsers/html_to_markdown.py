"""HTML as the one plain kind of Markdown that we store. Markdown, Word and e-mail come this way too."""

import re
from itertools import zip_longest

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from kb_ingest.parsers.html_folds import HEADINGS
from kb_ingest.parsers.html_tables import grid_of, is_head, is_layout, own_rows, span_of
from kb_ingest.parsers.html_visible import keep_visible
from kb_ingest.parsers.tables import markdown_link, markdown_table

_BLOCK_MARK = re.compile(r"^( {0,3})(?=#{1,6}(?: |$)|```|~~~|[-=]+ *$|(?:[-*_] *){3,}$)", re.MULTILINE)
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


def markdown_of(html: str) -> str:
    return to_markdown(BeautifulSoup(html, "lxml"))


def to_markdown(body: Tag) -> str:
    keep_visible(body)
    return visible_to_markdown(body)


def visible_to_markdown(body: Tag) -> str:
    converter = _Converter(heading_style="atx", bullets="-", wrap=True, wrap_width=None)
    return converter.convert_soup(body).strip()


def as_text(text: str) -> str:
    """A line that happens to start with "#", or is all dashes, makes no heading."""
    return _BLOCK_MARK.sub(r"\1\\", text)


class _Converter(MarkdownConverter):
    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        if node.name == "table":
            return f"\n\n{self._table(node, parent_tags or set())}\n\n"
        if node.name == "pre":
            return f"\n\n{_code_block(node)}\n\n"
        if node.name in HEADINGS:
            text = " ".join(_with_line_breaks(node).split())
            is_within = {"td", "li", "blockquote"}.intersection(parent_tags or ())
            line = text and f"**{text}**" if is_within else f"{'#' * int(node.name[1])} {text}"
            return f"\n\n{line}\n\n"
        return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return text if "td" in parent_tags else as_text(text)

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address, label = str(el.get("href", "")).strip(), " ".join(text.split())
        if not address or not label or label == address or "_noformat" in parent_tags or "\n\n" in text:
            return text
        return text.replace(text.strip(), markdown_link(label, address), 1)

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n{text}"

    def convert_hr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Keeps it raised, or a price of 5 with footnote 1 would read as 51."""
        return text.translate(_RAISED) if text.strip("+-").isdecimal() else re.sub(r"^(?=\d)", "^", text)

    def convert_button(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {text} "

    def convert_ol(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n{text}\n" if "li" in parent_tags else f"\n\n{text}\n\n"

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if not text.strip():
            return ""
        label = str(el.get("data-label", ""))
        mark = f"{label} " if re.fullmatch(r"\d+[.)]", label) else "- "
        text = f"{label} {text.strip()}" if mark == "- " else text  # Markdown has no list of letters
        return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text.strip()) + "\n"

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n" if text.strip() else ""

    convert_ul = convert_ol
    convert_details = convert_summary = convert_aside = convert_figure = convert_address = convert_div
    convert_header = convert_footer = convert_main = convert_dd = convert_dt = convert_div

    def _table(self, table: Tag, parent_tags: set[str]) -> str:
        rows = list(own_rows(table))
        caption = table.find("caption", recursive=False)
        above = f"{self._content(caption, parent_tags)}\n\n" if caption else ""
        if is_layout(table, rows):
            return above + "\n\n".join(self._content(cell, parent_tags) for row in rows for cell in row)
        texts = {id(cell): _one_line(self._content(cell, {"td"})) for row in rows for cell in row}
        grid = [[texts[id(cell)] if cell else "" for cell in row] for row in grid_of(rows)]
        if "td" in parent_tags:  # Markdown has no table within a table
            return above + "\n".join(", ".join(filter(None, row)) for row in grid)
        while len(rows) > 2 and len(rows[0]) == 1 and span_of(rows[0][0], "colspan") > 1:
            above += f"{grid[0][0]}\n\n"  # a title across the table
            rows, grid = rows[1:], grid[1:]
        heads = next((n for n, row in enumerate(rows) if not all(map(is_head, row))), 1) or 1
        names = (" ".join(dict.fromkeys(column)) for column in zip_longest(*grid[:heads], fillvalue=""))
        filled = [row for row in [[name.strip() for name in names], *grid[heads:]] if any(row)]
        return above + (markdown_table(filled) if filled else "")

    def _content(self, cell: Tag, parent_tags: set[str]) -> str:
        block = Tag(name="div")
        block.extend(list(cell.children))
        return self.process_tag(block, parent_tags).strip()


def _with_line_breaks(tag: Tag) -> str:
    for line_break in tag.find_all("br"):
        line_break.replace_with("\n")
    return tag.get_text()


def _code_block(pre: Tag) -> str:
    code = _with_line_breaks(pre).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{pre.get('data-info', '')}\n{code}\n{fence}" if code.strip() else ""


def _one_line(markdown: str) -> str:
    """A cell's lines and list items, still told apart."""
    text = ""
    for line in filter(None, map(str.strip, re.sub(r"(?m)^```.*", "", markdown).splitlines())):
        gap = "" if not text else " " if text[-1] in ".,:;!?" else "; "
        text += gap + (re.sub("^- ", "• ", line) if "\n" in markdown else line)
    return text
