"""The pieces of a page, in reading order."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Block:
    """A title begins a document within this one. Plain is all the text between the others, as typed.

    Links are a list that only points elsewhere, and contents one that points within the page.
    """

    kind: Literal["title", "heading", "table", "prose", "plain", "links", "contents"]
    text: str
    page: int | None = None
    level: int = 0  # of a heading
