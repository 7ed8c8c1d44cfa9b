"""Query parameters that the console's lists share."""

from typing import Annotated

from fastapi import Query

Words = Annotated[str, Query(max_length=2000)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
