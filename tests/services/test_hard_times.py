"""A full disk, an erasure in the middle of a turn, an upload that is too large, and work that must not hold others up."""

import shutil
import tempfile
import threading
import urllib.error
import urllib.request
from types import SimpleNamespace

import openai
import pytest
from sqlalchemy import event

from agent.knowledge.ahead import embed_ahead
from agent.language import detection
from stores import room
from tests.support.running import API_KEY, bearer, eventually


def leave_free(monkeypatch, megabytes):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 2**20))


def test_a_disk_that_is_nearly_full_refuses_documents_and_goes_on_answering(front, monkeypatch):
    leave_free(monkeypatch, 20)
    refused = front.http.put("/v1/kb/documents/more.md", content="# More\n\nText.")
    assert refused.status_code == 503 and "disk is nearly full" in refused.text
    assert "5 to 7" in front.ask("How long do refunds take?").text
    assert front.ask("Remember that I live in York").text == "Thanks, I'll remember that."
    assert front.memories() == ["I live in York"]


def test_the_spare_file_makes_room_when_the_disk_has_filled(tmp_path, monkeypatch):
    with room.keeping_a_spare(tmp_path):
        eventually((tmp_path / "spare").exists)
        leave_free(monkeypatch, 0)
        eventually(lambda: not (tmp_path / "spare").exists())


def test_the_index_has_no_holes_that_a_full_disk_could_not_fill(front, tmp_path):
    files = [each.stat() for each in (tmp_path / "home/qdrant").rglob("*.mmap")]
    assert files and all(each.st_blocks * 512 >= each.st_size for each in files)


def test_languages_are_told_with_no_room_for_a_file(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    assert detection._identifier.__wrapped__().classify("wie lange dauert die erstattung")[0] == "de"


def test_erasing_a_customer_during_their_turn(front, monkeypatch):
    save = front.desk.learner.save

    async def erased_first(turn, proposed):
        front.desk.privacy.erase(turn.customer_id)
        return await save(turn, proposed)

    monkeypatch.setattr(front.desk.learner, "save", erased_first)
    with pytest.raises(openai.NotFoundError):
        front.ask("Remember that I live in York")


@pytest.mark.parametrize(
    ("key", "path", "status"), [(API_KEY, "attachments", 413), ("wrong", "kb/documents/a.md", 401)]
)
def test_a_client_that_sends_everything_first_can_read_its_refusal(front, key, path, status):
    request = urllib.request.Request(f"{front.url}/v1/{path}", bytes(19 * 2**20), bearer(key), method="PUT")
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(request)
    assert refusal.value.code == status and b"error" in refusal.value.read()


def test_nothing_is_embedded_inside_a_transaction(front, monkeypatch):
    embedder, engine, writers, inside = front.desk.index.embedder(), front.desk.database.engine, set(), []
    encode = embedder._encoder.encode

    def noting(texts):
        inside.extend(texts if threading.get_ident() in writers else [])
        return encode(texts)

    event.listen(engine, "checkout", lambda *_: writers.add(threading.get_ident()))
    event.listen(engine, "checkin", lambda *_: writers.discard(threading.get_ident()))
    monkeypatch.setattr(embedder._encoder, "encode", noting)
    front.tell(
        "I live in Aberystwyth", "My lamp Q77 is broken", "I moved to Inverness", "Forget where I live"
    )
    front.settle()
    assert front.memories() == ["My lamp Q77 is broken"] and inside == []


def test_a_search_embeds_no_sentence_that_was_embedded_ahead(start, monkeypatch):
    front = start()
    front.put(
        "gifts.md", "# Gifts\n\nWrapping costs three florins. A card is free.\n\n- Ribbons are mauve.\n"
    )
    front.settle()
    embed_ahead(front.desk.database, front.desk.index)
    embedder, passages = front.desk.index.embedder(), []
    embed = embedder.embed_passages
    monkeypatch.setattr(embedder, "embed_passages", lambda texts: passages.extend(texts) or embed(texts))
    assert "three florins" in front.ask("How much does gift wrapping cost?").text
    assert passages == []
