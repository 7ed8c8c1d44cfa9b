"""What each version wrote must open in every later one. Never change an archive; add one for a new format."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.browser import PASSWORD, Console
from tests.support.running import frontdesk

ARCHIVES = sorted(Path(__file__).with_name("stored").glob("*.tar.xz"))


@pytest.mark.parametrize("source", ["home", "backup"])
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_it_opens_whole(archive, source, start, tmp_path):
    shutil.unpack_archive(archive, tmp_path, filter="data")
    if source == "backup":
        shutil.rmtree(tmp_path / "home")
        assert frontdesk("restore", tmp_path / "backup.jsonl.gz", home=tmp_path / "home").returncode == 0
    front = start(transcript_days=36_500)

    held = front.call("GET", "/v1/customers/alice/export")
    for table, rows in json.loads((tmp_path / "alice.json").read_text()).items():
        now = {row["id"]: row for row in held[table]}
        assert rows and all(row.items() <= now[row["id"]].items() for row in rows), table
    assert front.memories(q="Which town is my home?")[0] == "I moved to York"
    assert "5 to 7 business days" in front.ask("When is a refund paid?", "bob").text
    assert len(front.point_ids("memories")) == len(front.memories()) and front.point_ids("knowledge")
    assert len(front.call("GET", "/v1/erasures")["erasures"]) == 1
    assert "alice" in Console(front.url).post("/sign-in", name="root", password=PASSWORD).text
