"""CSV in which a spreadsheet finds times, and no formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import chain

from fastapi.responses import StreamingResponse

PIECE_CHARACTERS = 2**16
# Where a spreadsheet splits on another separator, what follows that begins a cell too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=(?:[^\S\t\r\n]|\")*[=+\-@＝＋－＠])")


def as_csv(
    name: str, header: Sequence[str], rows: Iterable[Sequence[object]], zone: tzinfo
) -> StreamingResponse:
    headers = {"Content-Disposition": f"attachment; filename={name}.csv"}
    return StreamingResponse(_pieces(chain([header], rows), zone), media_type="text/csv", headers=headers)


def _pieces(rows: Iterable[Sequence[object]], zone: tzinfo) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel does not read UTF-8
    text = io.StringIO()
    for row in rows:
        csv.writer(text).writerow(_cell(cell, zone) for cell in row)
        if text.tell() > PIECE_CHARACTERS:
            yield text.getvalue()
            text = io.StringIO()
    yield text.getvalue()


def _cell(value: object, zone: tzinfo) -> str:
    if isinstance(value, datetime):  # with an offset or a fraction, it would be taken for text
        return f"{value.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    return "" if value is None else _FORMULA.sub(r"\1'", str(value))
