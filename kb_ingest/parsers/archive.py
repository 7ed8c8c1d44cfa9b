"""A ZIP of documents, such as the export of a help centre. Nothing is unpacked to disk."""

from io import BytesIO
from zipfile import ZipFile

from kb_ingest.parsers.bundle import is_document, read_files
from kb_ingest.parsers.parsed import Parsed
from kb_ingest.parsers.partials import Site
from stores.errors import Unreadable

MAX_FILES = 5000
MAX_UNPACKED_BYTES = 250 * 2**20
ENCRYPTED = 1  # a bit of each file's flags


def parse(content: bytes) -> Parsed:
    archive = ZipFile(BytesIO(content))
    names = {each.filename.replace("\\", "/").removeprefix("./"): each for each in archive.infolist()}
    files = {
        name: each
        for name, each in sorted(names.items())
        if not each.is_dir() and (is_document(name) or Site.wants(name))
    }
    if not any(map(is_document, files)):
        raise Unreadable("Empty: the ZIP holds no document that we can read.")
    if any(each.flag_bits & ENCRYPTED for each in files.values()):
        raise Unreadable("Encrypted: make the ZIP anew, without a password.")
    if len(files) > MAX_FILES or sum(each.file_size for each in files.values()) > MAX_UNPACKED_BYTES:
        raise Unreadable(
            f"Too large: a ZIP may hold {MAX_FILES:,} documents, of {MAX_UNPACKED_BYTES >> 20} MB in all. "
            "Unpack it, and add the folder."
        )
    site = Site(files, lambda name: archive.read(files[name]))
    pages = (name for name in files if is_document(name) and not site.is_a_partial(name))
    return read_files(((name, archive.read(files[name])) for name in pages), site.page)
