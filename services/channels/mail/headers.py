"""What a mail's headers say: who sent it, and which mails it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from email.utils import getaddresses
from functools import cached_property

import webencodings

from kb_ingest.parsers.text import header_text
from stores.text import UNSTORABLE

LONGEST_VALUE = 4000  # the standard library's header parser slows down on more
MOST_REFERENCES = 50
# An address that is repeated as the name, or as a link.
_TWICE = re.compile(r"^([^\s<>]{1,254}) (?=<\1>)|(?<=\w)<mailto:[^<>]*>")
MICROSOFT = ("microsoft365", "mx.microsoft.com")  # it may not name itself in its results
_ADDRESS = re.compile(r"[\w#$&'*+=^`{}~-]+(\.[\w#$&'*+=^`{}~-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
LONGEST_ADDRESS = 175  # it becomes part of a customer's name
_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_COMMENT_OR_STRING = re.compile(r'\([^()"\\]*\)|"[^"\\]*"')


@dataclass(frozen=True)
class Person:
    name: str = ""
    address: str = ""  # empty unless we could write to it


def person_in(values: Sequence[str]) -> Person:
    """Nobody, unless there is exactly one address."""
    try:
        found = getaddresses([_TWICE.sub("", value[:LONGEST_VALUE]) for value in values[:2]])
        [(name, given)] = [each for each in found if "@" in each[1]]  # "Smith, Ann <a@b>" is read as two
        local, _, domain = given.rpartition("@")
        address = f"{local}@{domain.encode('idna').decode()}".lower()
    except (RecursionError, ValueError):
        return Person()
    return Person(
        _decoded(name), address if len(address) <= LONGEST_ADDRESS and _ADDRESS.fullmatch(address) else ""
    )


class Headers:
    def __init__(self, header: bytes) -> None:
        self._values: dict[str, list[str]] = {}
        parsed = BytesHeaderParser().parsebytes(header)
        # RFC 6532 allows UTF-8. Old programs write headers in the body's charset.
        is_utf8 = "\ufffd" not in header.decode(errors="replace")
        charset = (not is_utf8 and webencodings.lookup(parsed.get_content_charset(""))) or webencodings.UTF8
        for name, value in parsed.raw_items():
            text = webencodings.decode(value.encode("ascii", "surrogateescape"), charset)[0]
            self._values.setdefault(name.lower(), []).append(" ".join(text.split()))

    def raw(self, name: str) -> str:
        """The topmost of that name, on one line."""
        return self._values.get(name, [""])[0]

    @cached_property
    def subject(self) -> str:
        return _decoded(self.raw("subject"))

    def has(self, name: str, pattern: str = "") -> bool:
        return any(
            re.search(pattern, value[:LONGEST_VALUE], re.IGNORECASE) for value in self._values.get(name, [])
        )

    def person(self, name: str) -> Person:
        return person_in(self._values.get(name, []))

    @cached_property
    def sender(self) -> Person:
        return self.person("from")

    @property
    def recipients(self) -> list[str]:
        """Those that the sender wrote first, and then those that servers noted."""
        names = ("to", "cc", "x-original-to", "delivered-to", "envelope-to")
        values = (
            value[:LONGEST_VALUE].lower() for name in names for value in self._values.get(name, [])[:10]
        )
        return [found[0] for value in values for found in _ADDRESS.finditer(value)]

    @property
    def own_id(self) -> str | None:
        return next(iter(_ID.findall(self.raw("message-id"))), None)

    @property
    def references(self) -> list[str]:
        return _ID.findall(self.raw("references") + self.raw("in-reply-to"))[-MOST_REFERENCES:]

    def passed_dmarc(self, trusted_server: str | None) -> bool:
        """Only the topmost result counts, since the sender can write any below it."""
        if not trusted_server or not self.sender.address:
            return False
        first, *others = _clauses(self.raw("authentication-results")) or [[""]]
        server = MICROSOFT[0] if "=" in first[0] else first[0]
        verdicts = [words for words in (first, *others) if words[0].startswith("dmarc=")]
        return (
            trusted_server.lower() in (MICROSOFT if server in MICROSOFT else [server])
            and [words[0] for words in verdicts] == ["dmarc=pass"]
            and f"header.from={self.sender.address.partition('@')[2]}" in verdicts[0]
        )


def _clauses(results: str) -> list[list[str]]:
    """The words of each clause (RFC 8601). Comments and strings can hold the sender's text, and are left out."""
    for _ in range(3):  # comments nest
        results = _COMMENT_OR_STRING.sub(" ", results)
    if re.search(r'[()"\\]', results):
        return []
    return [words for clause in results.lower().split(";") if (words := clause.split())]


def _decoded(value: str) -> str:
    return " ".join(UNSTORABLE.sub("", header_text(value[:LONGEST_VALUE])).split())
