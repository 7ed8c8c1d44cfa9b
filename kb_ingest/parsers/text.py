"""Plain text."""

import re
from contextlib import suppress

import chardet
import webencodings

from kb_ingest.parsers.front_matter import split_front_matter
from kb_ingest.parsers.parsed import Parsed, Part
from stores.errors import Unreadable

OTHER_ALPHABETS = ("Windows-1251", "Windows-1253", "Windows-1255", "Windows-1256")
_EMBEDDED_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+")


def decode(content: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that a page or a message states. It holds if the bytes fit it."""
    with suppress(LookupError, UnicodeDecodeError):
        if declared:
            return "\n".join(webencodings.decode(content, declared, errors="strict")[0].splitlines())
    guess = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    if (encoding := guess["encoding"]) is None:
        raise Unreadable("Unsupported: this is not a text file, though its name says so.")
    if encoding in OTHER_ALPHABETS and guess["confidence"] < 0.05:  # "café" is also Greek "cafι"
        raise Unreadable("Unsupported: the file has too few words to tell its encoding. Save it as UTF-8.")
    return "\n".join(content.decode(encoding, errors="replace").splitlines())


def parse(content: bytes) -> Parsed:
    settings, text = split_front_matter(_EMBEDDED_PICTURE.sub("", decode(content)))
    return Parsed([Part(text, is_plain=True)], settings.get("title"))
