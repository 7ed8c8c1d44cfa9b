import gzip
import json

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from services.cli import main
from stores import backup, recovery
from stores.tables import Document
from tests.support.disk import files_with
from tests.support.running import REFUNDS, frontdesk


def command(home, *arguments):
    """In this process, which spares a start."""
    return CliRunner().invoke(main, list(map(str, arguments)), env={"FRONTDESK_HOME": str(home)})


def corrections(front):
    with front.desk.database.no_customer() as session:
        return session.scalars(select(Document.name).where(Document.wordings.is_not(None))).all()


def everything(front):
    export = front.call("GET", "/v1/customers/alice/export")
    del export["customer"]
    for digest in export["digests"]:
        del digest["id"]  # they are made afresh after a restore
    tables = {name: sorted(rows, key=str) for name, rows in export.items()}
    return (
        tables,
        corrections(front),
        front.call("GET", "/v1/kb/documents"),
        front.search("refunds"),
        front.memories(q="Where do I live?"),
    )


@pytest.fixture
def backed_up(front, tmp_path):
    reply = front.tell("I live in Leeds", "I moved to York", "How long do refunds take?", "Get me a person")
    front.call(
        "POST",
        "/v1/attachments",
        params={"conversation_id": reply.conversation_id, "name": "née.txt"},
        content="退货",
    )
    front.remember("Bob's dog is called Biscuit", "bob")
    front.settle()
    assert "1 documents, 2 customers" in command(tmp_path / "home", "backup", tmp_path / "backup.gz").output
    return tmp_path / "backup.gz"


def test_everything_moves_from_embedded_to_postgresql_and_back(
    front, backed_up, start, shared_stores, tmp_path
):
    before = everything(front)
    start(home=tmp_path / "second", services=["ingest"], **shared_stores)  # on Kubernetes, its pod restores
    done = frontdesk("restore", backed_up, home=tmp_path / "second", **shared_stores)
    assert done.returncode == 0, done.stderr
    moved = start(home=tmp_path / "second", **shared_stores)
    assert everything(moved) == before
    moved.put("more.md", REFUNDS)  # new jobs get new ids
    moved.settle()
    before = everything(moved)

    frontdesk("backup", backed_up, home=tmp_path / "second", **shared_stores)
    with backed_up.open("rb") as file:
        assert frontdesk("restore", "-", stdin=file, home=tmp_path / "third").returncode == 0
    assert everything(start(home=tmp_path / "third")) == before


def test_erasures_since_a_backup_are_applied_again(front, backed_up, start, tmp_path):
    front.call("DELETE", "/v1/customers/bob?wait=true")
    (erased := tmp_path / "erased.json").write_text(json.dumps(front.call("GET", "/v1/erasures")))
    front.stop()
    assert "--replace" in command(tmp_path / "home", "restore", backed_up).output
    for home, flags in {"home": ["--replace"], "other": ["--erased", erased]}.items():
        assert command(tmp_path / home, "restore", backed_up, *flags).exit_code == 0
        assert not files_with(tmp_path / home, b"Biscuit")
        assert start(home=tmp_path / home).memories() == ["I moved to York"]


def test_a_broken_backup_changes_nothing(front, backed_up, start, tmp_path):
    before, whole = everything(front), backed_up.read_bytes()
    front.stop()
    for broken in (whole[:-20], gzip.compress(gzip.decompress(whole).rsplit(b"\n", 2)[0])):
        backed_up.write_bytes(broken)
        assert "Nothing was changed" in command(tmp_path / "home", "restore", backed_up, "--replace").output
    assert everything(start()) == before


def test_a_backup_has_no_name_until_it_is_whole_and_clears_what_a_killed_one_left(
    front, tmp_path, monkeypatch
):
    (folder := tmp_path / "backups").mkdir()
    (folder / ".frontdesk-partial-0123abcd").write_text("Biscuit")
    write, seen = backup.write_backup, []
    monkeypatch.setattr(
        backup, "write_backup", lambda *args: [write(*args), seen.extend(folder.iterdir())][0]
    )
    assert command(tmp_path / "home", "backup", folder / "all.gz").exit_code == 0
    assert (seen, [path.name for path in folder.iterdir()]) == ([], ["all.gz"])


def test_a_restore_that_is_cut_off_is_finished_before_the_next_start_is_ready(
    front, start, tmp_path, monkeypatch
):
    def stop_dead(*_):
        raise KeyboardInterrupt

    memory, found = front.remember("I live in York"), front.search("refunds")
    front.settle()
    command(tmp_path / "home", "backup", tmp_path / "backup.gz")
    front.ask("Is my biscuit tin in stock?")
    front.desk.digests.catch_up()  # puts its words in the full-text index
    front.stop()
    with monkeypatch.context() as patch:
        patch.setattr(recovery, "finish_restore", stop_dead)
        assert "Aborted" in command(tmp_path / "home", "restore", tmp_path / "backup.gz", "--replace").output

    restored = start(services=["api"])
    assert (restored.search("refunds"), restored.point_ids("memories")) == (found, {memory["id"]})
    assert len(restored.desk.qdrant.collections("")) == 2 and not files_with(tmp_path / "home", b"biscuit")


def test_only_the_newest_backups_are_kept(front, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    for name in ("frontdesk-20200101-000000.jsonl.gz", "frontdesk-20210101-000000.jsonl.gz", "notes.txt"):
        (folder / name).touch()
    command(tmp_path / "home", "backup", folder, "--keep", 2)
    old, new, notes = sorted(folder.iterdir())
    assert (old.name, notes.name, new.stat().st_mode & 0o77) == (
        "frontdesk-20210101-000000.jsonl.gz",
        "notes.txt",
        0,
    )
