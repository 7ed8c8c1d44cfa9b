"""Plain text."""

import re
from email.errors import HeaderParseError
from email.header import decode_header

import chardet
import webencodings

from kb_ingest.parsers.front_matter import split_front_matter
from kb_ingest.parsers.parsed import Parsed, Part
from stores.errors import Unreadable

OTHER_ALPHABETS = ("Windows-1251", "Windows-1253", "Windows-1255", "Windows-1256")
_WORD = r"=\?[\w.:*-]+\?[bBqQ]\?[!->@-~]+\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*", re.ASCII)
_EMBEDDED_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+")


def decode(content: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that a page or a message states. Programs put "UTF-8" and "ASCII" on any text."""
    if declared and not re.fullmatch(r"(?i)utf-?8|(?:us-)?ascii", declared) and webencodings.lookup(declared):
        return "\n".join(webencodings.decode(content, declared)[0].splitlines())
    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1)
    if (encoding := found["encoding"]) is None:
        raise Unreadable("Unsupported: this is not a text file, though its name says so.")
    if encoding in OTHER_ALPHABETS and found["confidence"] < 0.05:  # "café" is also Greek "cafι"
        raise Unreadable("Unsupported: the file has too few words to tell its encoding. Save it as UTF-8.")
    return "\n".join(content.decode(encoding, errors="replace").splitlines())


def header_text(value: str) -> str:
    """A mail's header. The standard library lacks charsets that mail programs name, such as ks_c_5601-1987."""

    def text(words: re.Match[str]) -> str:
        try:
            return "".join(decode(content, charset) for content, charset in decode_header(words[0]))
        except (HeaderParseError, Unreadable):  # a broken word is shown as it came
            return words[0]

    return _ENCODED_WORDS.sub(text, value)


def parse(content: bytes) -> Parsed:
    settings, text = split_front_matter(_EMBEDDED_PICTURE.sub("", decode(content)))
    return Parsed([Part(text, is_plain=True)], settings.get("title"))
