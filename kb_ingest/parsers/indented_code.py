"""Telling Markdown's indented code from text that is only indented under a tag or an admonition."""

import re
from collections.abc import Iterator

_ITEM = re.compile(r"[-*+] +|\d{1,9}[.)] +")
_INDENTED_BOX = re.compile(r"(?:!!!|\?\?\?\+?|===[+!]?) +[\w\"]")
_FENCE = re.compile(r"((?:[ >]|[-*+] |\d+[.)] )*+)(`{3,}(?!.*`)|~{3,})(.*)")


def with_code_fenced(page: str) -> Iterator[str]:
    """Puts fences around indented code, so that the renderer can treat all other indented lines as text."""
    parents = [(-1, 0.0)]  # each line that later ones may stand under: its indent, and that of its content
    fence, code_indent, after_blank = "", 0, True
    for line in page.split("\n"):
        text = line.lstrip()
        indent = len(line[: len(line) - len(text)].expandtabs(4))
        if code_indent and text and indent < code_indent:
            yield " " * code_indent + "````"
            code_indent = 0
        mark = _FENCE.match(line.expandtabs(4))
        if fence:
            fence = "" if mark and mark[2].startswith(fence) and not mark[3].strip() else fence
        elif text and not code_indent:
            while parents[-1][0] >= indent:
                parents.pop()
            if mark:
                fence = mark[2]
            elif after_blank and indent >= parents[-1][1] + 4:
                yield " " * (code_indent := indent) + "````"
            else:
                parents.append((indent, indent + _content_offset(text)))
        yield line.expandtabs(4) if code_indent else line
        after_blank = not text


def _content_offset(line: str) -> float:
    if line.startswith(("<", "{{", "{%", ":::", "export ")):
        return float("inf")
    if item := _ITEM.match(line):
        return item.end()
    return 4 if _INDENTED_BOX.match(line) else 0
