"""CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from fastapi.responses import StreamingResponse

PIECE_CHARACTERS = 2**16
# Where a spreadsheet splits on another separator, what follows that begins a cell too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|\")*[=+\-@＝＋－＠])")


def as_csv(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> StreamingResponse:
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return StreamingResponse(_pieces(chain([header], rows)), media_type="text/csv", headers=headers)


def _pieces(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel does not read UTF-8
    text = io.StringIO()
    for row in rows:
        csv.writer(text).writerow("" if cell is None else _FORMULA.sub(r"\1'", str(cell)) for cell in row)
        if text.tell() > PIECE_CHARACTERS:
            yield text.getvalue()
            text = io.StringIO()
    yield text.getvalue()
