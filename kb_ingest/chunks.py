"""Cutting text into chunks that fit the embedding window."""

from collections.abc import Callable, Iterator

from semantic_text_splitter import TextSplitter

from kb_ingest.parsers.tables import cells_of
from stores.text import shorten

# MiniLM was trained on 256 tokens. The rest of that window is for the title, the section and a lead-in.
CHUNK_TOKENS = 200
CHUNK_CHARACTERS = 3000
LEAD_IN_TOKENS = 40
FRAGMENT_TOKENS = 8
COLUMN_NAME_CHARACTERS = 100


class Chunker:
    def __init__(self, count_tokens: Callable[[str], int]) -> None:
        self._count_tokens = count_tokens
        self._splitter = TextSplitter.from_callback(self._size, CHUNK_TOKENS)

    def _size(self, text: str) -> int:
        """Long texts are not tokenised: within a very long word, the splitter measures the rest again and again."""
        return self._count_tokens(text) if len(text) <= CHUNK_CHARACTERS else len(text)

    def is_short(self, text: str) -> bool:
        return self._size(text) <= LEAD_IN_TOKENS

    def plain(self, text: str) -> list[tuple[int, str]]:
        """Each chunk with its place in the text."""
        return self._splitter.chunk_indices(text)

    def prose(self, text: str) -> list[str]:
        """A lead-in such as "Example:" joins what follows it, or else what it follows."""
        spans: list[tuple[int, int]] = []
        leads_in = False
        for start, chunk in self.plain(text):
            end = start + len(chunk)
            spans.append((spans.pop()[0] if leads_in else start, end))
            leads_in = self._leads_in(text[spans[-1][0] : end])
        if leads_in and len(spans) > 1 and self._size(text[spans[-2][0] :]) <= CHUNK_TOKENS + LEAD_IN_TOKENS:
            spans[-2:] = [(spans[-2][0], spans[-1][1])]
        elif leads_in and text.rstrip("*").endswith(":") and self._size(text) <= FRAGMENT_TOKENS:
            return []  # it announced a picture
        return [text[start:end] for start, end in spans]

    def _leads_in(self, chunk: str) -> bool:
        return self._size(chunk) <= (LEAD_IN_TOKENS if chunk.endswith((":", "**")) else FRAGMENT_TOKENS)

    def table(self, table: str, caption: str) -> Iterator[str]:
        """Whole rows, each group under the caption and the header."""
        first, _, *rows = (line.strip() for line in table.split("\n"))
        names = [shorten(name, COLUMN_NAME_CHARACTERS) for name in cells_of(first)]
        header = f"{caption}{first}\n{'|---' * len(names)}|"
        room = CHUNK_TOKENS - self._size(header)
        group: list[str] = []
        used = 0
        for row in rows:
            size = self._size(row)
            if group and used + size > room:
                yield "\n".join([header, *group])
                group, used = [], 0
            if size > room:  # too wide for a table, so each cell is named instead
                cells = enumerate(cells_of(row))
                named = (f"{names[n]}: {cell}" if n < len(names) else cell for n, cell in cells if cell)
                yield from self._splitter.chunks(caption + "\n".join(line.lstrip(": ") for line in named))
            else:
                group.append(row)
                used += size
        if group:
            yield "\n".join([header, *group])
        elif not rows:
            yield from self._splitter.chunks(header if room > 0 else caption + ", ".join(names))
