import re

import pytest

from kb_ingest.limits import MAX_DOCUMENT_BYTES
from services.api import guard
from services.console import knowledge
from tests.support.browser import Console
from tests.support.running import eventually


@pytest.fixture(scope="module")
def console(shared_library):
    return Console.joined(shared_library)


def upload(console, files):
    csrf = re.search(r'name="csrf" value="([^"]+)"', console.http.get("/sign-in").text)[1]
    return console.http.post(
        "/knowledge/upload", data={"csrf": csrf}, files=[("files", each) for each in files.items()]
    )


def listed(console, **query):
    return re.findall(r'document\?name=[^"]+">([^<]+)', console.http.get("/knowledge", params=query).text)


def test_every_document_can_be_reached_and_failures_come_first(library, console, monkeypatch):
    monkeypatch.setattr(knowledge, "DOCUMENTS_A_PAGE", 2)
    upload(console, {"a.md": b"A", "b 5%.md": b"B", "c.mdx": b"C is here <Chart />", "d.md": b" "})
    library.settle()
    assert [listed(console, page=page) for page in (1, 2)] == [["d.md", "c.mdx"], ["a.md", "b 5%.md"]]
    assert listed(console, named="%") == listed(console, named="MD B") == ["b 5%.md"]


def test_the_preview_shows_the_text_as_read_and_as_text(library, console):
    library.put(
        "a&b.mdx",
        "## Fees\n\n| Plan | Fee |\n|---|---|\n| Pro | &lt;script&gt; |\n\n<Chart /><!-- Secret -->",
    )
    page = console.http.get("/knowledge/document", params={"name": "a&b.mdx"}).text
    assert "<h2>Fees</h2>" in page and "<td>Pro</td><td>&lt;script&gt;</td>" in page
    assert "only the site can draw them: Chart" in page and "Secret" not in page
    assert "Reading it again" in console.post("/knowledge/read-again", name="a&b.mdx").text
    eventually(lambda: library.documents()["a&b.mdx"]["status"] == "ready")


def test_files_are_limited_one_by_one_and_errors_are_pages(library, console, monkeypatch):
    reply = upload(console, {"big.txt": bytes(MAX_DOCUMENT_BYTES + 1), "small.md": b"Fine"})
    assert "1 of 2 files were uploaded. big.txt: Too large" in reply.text and list(library.documents()) == [
        "small.md"
    ]
    monkeypatch.setitem(guard.LARGER_BODIES, "/console/knowledge/upload", 2**20)
    reply = upload(console, {"a.txt": bytes(2**20 + 1)})
    assert reply.status_code == 413 and "<html" in reply.text and "may have 1 MB" in reply.text


def test_a_source_shows_its_failures_and_can_be_synced(library, console, tmp_path):
    (tmp_path / "a.md").write_text(" ")
    source = library.call(
        "POST", "/v1/kb/sources?wait=true", json={"kind": "folder", "location": str(tmp_path)}
    )
    eventually(lambda: "1 page failed" in console.http.get("/knowledge").text)
    (tmp_path / "a.md").write_text("Mended")
    console.post(f"/knowledge/sources/{source['id']}/sync")
    eventually(lambda: library.texts("mended") == ["Mended"])
