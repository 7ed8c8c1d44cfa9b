"""What every parser returns."""

from dataclasses import dataclass, field

MAX_CHARACTERS = 5_000_000
TOO_MUCH_TEXT = f"Too large: it has over {MAX_CHARACTERS:,} characters of text. Split the file."


@dataclass(frozen=True)
class Part:
    markdown: str
    page: int | None = None


@dataclass(frozen=True)
class Parsed:
    parts: list[Part]
    title: str | None = None
    warnings: list[str] = field(default_factory=list)  # what a reader sees and we could not read
