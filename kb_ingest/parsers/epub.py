"""E-books: their chapters, in reading order."""

import re
from html import escape

from kb_ingest.parsers.html_to_markdown import markdown_of
from kb_ingest.parsers.package import Package, path_from
from kb_ingest.parsers.parsed import Parsed, Part
from kb_ingest.parsers.text import decode
from stores.errors import Unreadable

ENCRYPTION = "META-INF/encryption.xml"
_SELF_CLOSED = re.compile(r"<((?!br\b)\w+)((?:\s[^<>]*)?)/>")  # HTML would leave <title/> open


def parse(content: bytes) -> Parsed:
    book = Package(content)
    listing = book.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    contents = book.xml(listing)
    items = {item.get("id"): item for item in contents.iter("{*}item")}
    spine = [items[each.get("idref")] for each in contents.iter("{*}itemref")]
    chapters = [
        path_from(listing, item.get("href")) for item in spine if "nav" not in item.get("properties", "")
    ]
    if ENCRYPTION in book.namelist():  # which may also be just for its fonts
        locked = {path_from("", each.get("URI")) for each in book.xml(ENCRYPTION).iter("{*}CipherReference")}
        if locked.intersection(chapters):
            raise Unreadable("Encrypted: upload a copy without DRM.")
    sheets = [
        path_from(listing, item.get("href"))
        for item in items.values()
        if item.get("media-type") == "text/css"
    ]
    styles = {name: decode(book.read(name)) for name in set(sheets).intersection(book.namelist())}
    parts = []
    for chapter in chapters:
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", decode(book.read(chapter)))
        linked = "".join(css for name, css in styles.items() if escape(name.rpartition("/")[2]) in html)
        parts.append(Part(markdown_of(f"<style>{linked}</style>{html}")))
    return Parsed(parts, contents.findtext(".//{*}title"))
