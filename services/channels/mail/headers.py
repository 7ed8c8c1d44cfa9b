"""What a mail's headers say: who sent it, which mails it answers, and whether a person wrote it."""

import re
from contextlib import suppress
from email import policy
from email.parser import BytesHeaderParser
from email.utils import getaddresses
from functools import cached_property

from stores.text import UNSTORABLE

LONGEST_VALUE = 4000  # the standard library's header parser slows down on more
MOST_REFERENCES = 50
MICROSOFT = "microsoft365"  # which does not name itself in its results
ROBOTS = {"mailer-daemon", "postmaster", "noreply", "no-reply", "donotreply", "do-not-reply"}
MARKS_OF_A_PROGRAM = {  # a header, and the values that make a mail automatic
    "auto-submitted": r"^(?!no\b)",
    "precedence": "bulk|junk|list|auto_reply",
    "return-path": "^< ?>$",
    "content-type": "^multipart/report",
    "x-auto-response-suppress": "all",  # Exchange puts the other values on a person's mail to a group
    "x-spam-flag": "yes",
    "x-autoreply": "",
    "x-autorespond": "",
    "x-failed-recipients": "",
    "list-id": "",
    "list-post": "",
    "list-unsubscribe": "",
}
_ADDRESS = re.compile(r"[\w#$&'*+=^`{}~-]+(\.[\w#$&'*+=^`{}~-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
LONGEST_ADDRESS = 175  # it becomes part of a customer's name
_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_COMMENT_OR_STRING = re.compile(r'\([^()"\\]*\)|"[^"\\]*"')


class Headers:
    def __init__(self, header: bytes) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in BytesHeaderParser().parsebytes(header).raw_items():
            text = value.encode("ascii", "surrogateescape").decode(errors="replace")  # RFC 6532 allows UTF-8
            self._values.setdefault(name.lower(), []).append(" ".join(text.split()))

    def raw(self, name: str) -> str:
        """The topmost of that name, on one line."""
        return self._values.get(name, [""])[0]

    @cached_property
    def subject(self) -> str:
        return _decoded(self.raw("subject"))

    @property
    def name(self) -> str:
        return _decoded(self._sender[0])

    @cached_property
    def address(self) -> str:
        """Empty unless From holds exactly one address that we could write to."""
        local, _, domain = self._sender[1].rpartition("@")
        try:
            address = f"{local}@{domain.encode('idna').decode()}".lower()
        except UnicodeError:
            return ""
        return address if len(address) <= LONGEST_ADDRESS and _ADDRESS.fullmatch(address) else ""

    @property
    def own_id(self) -> str | None:
        return next(iter(_ID.findall(self.raw("message-id"))), None)

    @property
    def references(self) -> list[str]:
        return _ID.findall(self.raw("references") + self.raw("in-reply-to"))[-MOST_REFERENCES:]

    @property
    def is_automatic(self) -> bool:
        """A bounce, an auto-reply, a list's mail, or what the server took for spam."""
        return self._sender[1].lower().partition("@")[0] in ROBOTS or any(
            re.search(mark, value, re.IGNORECASE)
            for name, mark in MARKS_OF_A_PROGRAM.items()
            for value in self._values.get(name, [])
        )

    def passed_dmarc(self, trusted_server: str | None) -> bool:
        """Only the topmost result counts, since the sender can write any below it."""
        if not trusted_server or not self.address:
            return False
        first, *others = _clauses(self.raw("authentication-results")) or [[""]]
        server = MICROSOFT if "=" in first[0] else first[0]
        verdicts = [words for words in (first, *others) if words[0].startswith("dmarc=")]
        return (
            server == trusted_server.lower()
            and [words[0] for words in verdicts] == ["dmarc=pass"]
            and f"header.from={self.address.partition('@')[2]}" in verdicts[0]
        )

    @cached_property
    def _sender(self) -> tuple[str, str]:
        try:
            senders = getaddresses([value[:LONGEST_VALUE] for value in self._values.get("from", [])[:2]])
        except RecursionError:
            return "", ""
        addressed = [each for each in senders if "@" in each[1]]  # "Smith, Ann <a@b>" is read as two
        return addressed[0] if len(addressed) == 1 else ("", "")


def _clauses(results: str) -> list[list[str]]:
    """The words of each clause (RFC 8601). Comments and strings can hold the sender's text, and are left out."""
    for _ in range(3):  # comments nest
        results = _COMMENT_OR_STRING.sub(" ", results)
    if re.search(r'[()"\\]', results):
        return []
    return [words for clause in results.lower().split(";") if (words := clause.split())]


def _decoded(value: str) -> str:
    with suppress(ValueError):  # a broken encoded word is shown as it came
        value = str(policy.default.header_factory("subject", value[:LONGEST_VALUE]))
    return " ".join(UNSTORABLE.sub("", value).split())
