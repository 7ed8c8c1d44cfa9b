"""Mail, e-books and ZIP files."""

from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from kb_ingest.parsers import archive, parse
from stores.errors import Unreadable
from tests.kb_ingest import outlook
from tests.kb_ingest.reading import read


def zipped(files):
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as written:
        for name, content in files.items():
            written.writestr(name, content)
    return buffer.getvalue()


def contents(found):
    return [(section.title, section.headings, section.text) for section in found.sections]


def test_a_message_gives_its_subject_text_and_attachments():
    message = EmailMessage()
    message["Subject"], message["From"], message["Bcc"] = "Café prices", "ann@example.com", "boss@example.com"
    message.set_content("Plain")
    html = '<p style="display:none">Preview</p><p>A café is <b>5 zł</b>.</p>'
    message.add_alternative(html, subtype="html", charset="iso-8859-2")
    message.add_attachment("Refills are free.", filename="refills.txt")
    message.add_attachment(b"\x89PNG", "image", "png", filename="menu.png")
    found = read("a.eml", message.as_bytes())
    assert contents(found) == [
        ("Café prices", "", "A café is **5 zł**."),
        ("refills", "", "Refills are free."),
    ]
    assert found.warnings == ["Attachments that are not read: menu.png."]


def test_an_outlook_message():
    found = read("a.msg", outlook.message("Café prices", "A café is €5.\r\nRefills are free."))
    assert contents(found) == [("Café prices", "", "A café is €5.\nRefills are free.")]


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="b/all.opf"/></container>',
    "b/all.opf": """<package><title>Manual</title><item id="a" href="a%201.xhtml"/><item id="z" href="z.xhtml"/>
        <item id="s" href="s.css" media-type="text/css"/><itemref idref="z"/><itemref idref="a"/></package>""",
    "b/s.css": ".staff { display: none }",
    "b/a 1.xhtml": '<html><head><title/><link href="s.css"/></head><body><h2>Care</h2><p>Oil it.</p><p class="staff">Secret</p></body></html>',
    "b/z.xhtml": "<html><body><h2>Start</h2><p>Plug it in.</p></body></html>",
}


def test_an_e_book_is_read_in_its_own_order():
    assert contents(read("a.epub", zipped(BOOK))) == [
        ("Manual", "Start", "Plug it in."),
        ("Manual", "Care", "Oil it."),
    ]
    with pytest.raises(Unreadable, match="DRM"):
        parse(
            ".epub", zipped(BOOK | {"META-INF/encryption.xml": '<a><CipherReference URI="b/z.xhtml"/></a>'})
        )


def test_each_file_of_a_zip_keeps_its_title_and_a_broken_one_is_named():
    export = {
        "help/a.html": "<h1>Returns</h1><h2>Time</h2><p>30 days.</p>",
        f"help/Gift cards {'0a' * 16}.md": "They never expire.",
        "help/broken.docx": "Not Word",
        "help/logo.png": "PNG",
        "help/.notes.md": "Secret",
        "__MACOSX/help/a.html": "Secret",
    }
    found = read("export.zip", zipped({"Part-1.zip": zipped(export)}))
    assert contents(found) == [("Gift cards", "", "They never expire."), ("Returns", "Time", "30 days.")]
    [warning] = found.warnings
    assert "help/broken.docx: Damaged" in warning


def test_a_zip_past_its_limits_is_refused(monkeypatch):
    [warning] = parse(".zip", zipped({"a.zip": zipped({"b.zip": zipped({"c.md": "Deep"})})})).warnings
    assert "too many levels deep" in warning
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(Unreadable, match="Too large: a ZIP may hold"):
        parse(".zip", zipped({"a.txt": " " * 600, "b.txt": " " * 600}))
