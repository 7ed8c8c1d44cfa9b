import pytest
from sqlalchemy import delete, select, update

from kb_ingest.limits import MAX_DOCUMENT_BYTES
from kb_ingest.publish import MAX_UNFINISHED, READ_VERSION
from stores.tables import Chunk, Document, Job, Section, now
from tests.kb_ingest.files import pdf
from tests.support.running import REFUNDS, eventually

DAMAGED = bytes(range(32)) * 50
FAILURES = [
    ("scan.pdf", pdf(("", ""), picture=True), "Scanned"),
    ("draft.md", b"---\ndraft: true\n---\nPrices will rise.", "Empty: its front matter marks it as a draft"),
    ("app.html", b'<div id="root">Loading...</div><script src="a.js"></script>', "Empty: the page draws"),
    ("locked.pdf", pdf(("A", "B"), owner_password="a", user_password="b"), "Encrypted"),
    ("locked.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Encrypted"),
    ("nothing.md", b"", "Empty"),
    ("none.json", b"[]", "Empty"),
    ("drafts.json", b'[{"question": "Why?", "answer": "So.", "draft": true}]', "Empty"),
    ("menu.html", b"<nav>Home</nav>", "Empty"),
    ("photo.png", b"\x89PNG", "Unsupported"),
    ("binary.txt", bytes(range(32)) * 50, "Unsupported"),
    ("settings.json", b'{"debug": true}', "Unsupported"),
    ("cut.json", b'[{"question": ', "Damaged"),
    ("cut.pdf", pdf(("A", "B"))[:200], "Damaged"),
    ("unfinished.pdf", pdf(("A", "B"))[:200].ljust(MAX_DOCUMENT_BYTES, b"\0"), "Damaged"),
    ("page.pdf", b"<html>Please sign in</html>", "Damaged: this is not a PDF"),
    ("cut.docx", b"PK\x03\x04 and no more", "Damaged"),
    ("cut.pptx", b"PK\x03\x04 and no more", "Damaged"),
    ("cut.zip", b"PK\x03\x04 and no more", "Damaged"),
    ("cut.xlsx", b"PK\x03\x04 and no more", "Damaged"),
]

DAMAGED = bytes(range(32)) * 9


def upload(library, name, content):
    return library.http.put(f"/v1/kb/documents/{name}?wait=true", content=content)


@pytest.mark.parametrize(("name", "content", "cause"), FAILURES, ids=[name for name, *_ in FAILURES])
def test_a_failure_names_its_cause(library, name, content, cause):
    assert upload(library, name, content).json()["error"]["message"].startswith(cause)
    document = library.documents()[name]
    assert document["status"] == "failed" and document["error"].startswith(cause)


def test_an_upload_past_the_limit_is_not_stored(library):
    assert upload(library, "big.txt", b"a" * (MAX_DOCUMENT_BYTES + 1)).status_code == 413
    assert not library.documents()


def test_replacing_and_deleting(library):
    library.put("returns.md", "Returns: 30 days")
    assert library.put("returns.md", "Returns: 14 days")["change"] == "changed"
    assert library.texts("returns") == ["Returns: 14 days"]
    library.call("DELETE", "/v1/kb/documents/returns.md?wait=true")
    assert not library.texts("returns") and not library.documents() and library.vectors_match_chunks()
    assert library.put("returns.md", "Returns: 14 days")["change"] == "added"
    assert library.texts("returns") == ["Returns: 14 days"]


def test_a_failed_replacement_leaves_the_old_text_live(library):
    library.put("returns.md", "Returns: 30 days")
    assert upload(library, "returns.md", DAMAGED).is_error
    assert library.texts("returns") == ["Returns: 30 days"]
    assert library.put("returns.md", "Returns: 30 days")["status"] == "ready"


def test_a_version_overtaken_by_a_broken_one_is_never_seen_and_leaves_nothing(library, monkeypatch):
    library.put("returns.md", "Returns: 30 days")
    knowledge, seen = library.desk.index.live().knowledge, []
    add = knowledge.add

    def overtaken(chunks):
        add(chunks)
        seen.extend(library.texts("returns"))
        library.desk.documents.put("returns.md", DAMAGED)

    monkeypatch.setattr(knowledge, "add", overtaken)
    upload(library, "returns.md", "Returns: 14 days")
    library.settle()
    assert seen == library.texts("returns") == ["Returns: 30 days"]
    eventually(library.vectors_match_chunks)


def test_only_what_changed_is_embedded(library, embedded):
    library.put("refunds.md", REFUNDS)
    assert library.put("refunds.md", REFUNDS)["change"] == "skipped"
    library.put("refunds.md", f"{REFUNDS}\n## Gifts\n\nGifts earn credit.")
    assert len(embedded) == 2


def test_chinese_is_found(library):
    library.put("refunds.md", REFUNDS)
    rows = "问题,答案\n如何退货？,收到商品后三十天内可以申请退货。\n运费是多少？,订单满九十九元免运费。\n"
    library.put("常见问题.csv", rows.encode("gbk"))
    assert library.texts("退货")[0] == "收到商品后三十天内可以申请退货。"
    assert library.texts("运费怎么算")[0] == "订单满九十九元免运费。"


def test_row_180_comes_whole_and_under_its_header(library):
    rows = [f"PART-{4000 + number},{number * 3} euros" for number in range(1, 201)]
    library.put("parts.csv", "\n".join(["Part,Price", *rows]))
    best = library.texts("What is the price of PART-4180?")[0]
    assert best.startswith("| Part | Price |\n") and "| PART-4180 | 540 euros |" in best


@pytest.mark.parametrize("stores", ["postgres"], indirect=True)
def test_a_killed_service_resumes_with_nothing_doubled(desk, stores, qdrant_front, spawn):
    def upserts():
        return [
            body["points"]
            for method, path, body in qdrant_front.calls
            if method == "PUT" and path.endswith("/points")
        ]

    pages = [(f"Part {number}", f"The part with number {number} is in stock.") for number in range(1, 201)]
    job_id = desk.documents.put("manual.pdf", pdf(*pages)).job_id
    qdrant_front.refuse = lambda method, _: method == "PUT" and len(upserts()) == 3 and not service.kill()
    service = spawn("serve ingest", **stores)
    eventually(lambda: service.process.poll() is not None)
    qdrant_front.refuse = lambda *_: False
    assert desk.documents.get("manual.pdf").status == "pending" and not desk.knowledge.search("part")

    with desk.database.no_customer() as session:
        session.execute(update(Job).values(leased_until=now()))  # spares us the wait for the lease
    service.start()
    eventually(lambda: desk.jobs.get(job_id) is None)
    with desk.database.no_customer() as session:
        assert sorted(session.scalars(select(Chunk.page))) == list(range(1, 201))
    assert qdrant_front.client.count(f"knowledge_{desk.index.state().generation}").count == 200
    assert sum(map(len, upserts())) == 200 + len(upserts()[2])  # only the lost batch was embedded twice


def read_by_older_code(library, name, content):
    """As the first release left it: chunks without sections, whatever the bytes say today."""
    library.put(name, "Staff pay half.")
    with library.desk.database.no_customer() as session:
        session.execute(update(Document).values(content=content.encode(), read_version=0))
        session.execute(update(Chunk).values(section_id=None))
        session.execute(delete(Section))
    library.desk.publisher.reread_outdated()
    eventually(lambda: library.desk.documents.get(name).read_version == READ_VERSION)


def test_stored_documents_are_read_again(library):
    read_by_older_code(library, "pay.md", "<!-- Staff pay half. -->\nYou pay monthly.")
    assert library.texts("pay") == ["You pay monthly."]
    assert library.desk.documents.sections(library.desk.documents.get("pay.md").id, 0, 1)[1] == 1


def test_a_stored_document_that_was_all_hidden_is_no_longer_quoted(library):
    read_by_older_code(library, "pay.md", "<!-- Staff pay half. -->")
    eventually(lambda: not library.texts("pay"))
    assert library.documents()["pay.md"]["error"].startswith("Empty")


@pytest.mark.parametrize("stores", ["embedded"], indirect=True)
def test_a_document_that_kills_the_service_fails_for_good(desk, monkeypatch):
    def die(*_):
        raise SystemExit  # nothing handles it, as nothing handles a kill

    monkeypatch.setattr(desk.sandbox, "outline", die)
    desk.documents.put("huge.md", b"Words")
    document_id = desk.documents.get("huge.md").id
    for _ in range(MAX_UNFINISHED):
        with pytest.raises(SystemExit):
            desk.publisher.publish(document_id)
    desk.publisher.publish(document_id)
    document = desk.documents.get("huge.md")
    assert document.status == "failed" and "the service died 3 times" in document.error


def test_documents_with_warnings_are_listed_first(desk):
    for name, content in {"a.md": b"Plain words.", "b.mdx": b"Some words. <Chart />"}.items():
        desk.documents.put(name, content)
        desk.publisher.publish(desk.documents.get(name).id)
    found, total = desk.documents.find("MD", 0, 1)
    assert ([each.name for each in found], total) == (["b.mdx"], 2)
