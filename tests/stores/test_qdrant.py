import shutil
from contextlib import closing

import pytest

from stores.errors import IndexLost
from stores.qdrant import Qdrant
from tests.support.running import REFUNDS


@pytest.mark.parametrize(
    ("url", "reached"),
    [
        ("https://qdrant.example", "https://qdrant.example:443"),
        ("https://qdrant.example:6333", "https://qdrant.example:6333"),
        ("https://example.com/qdrant", "https://example.com:443/qdrant"),
        ("http://qdrant", "http://qdrant:6333"),
        ("http://qdrant:80", "http://qdrant:80"),
    ],
)
def test_the_port_of_a_url(url, reached):
    with closing(Qdrant(url)) as qdrant, qdrant.client() as client:  # no request is made
        assert client.http.client.host.rstrip("/") == reached


def test_collections_that_a_server_loses_name_the_remedy(start, qdrant_front):
    front = start(qdrant_url=qdrant_front.url)
    front.put("refunds.md", REFUNDS)
    for name in front.desk.qdrant.collections(""):
        qdrant_front.client.delete_collection(name)
    refusal = front.http.post("/v1/kb/search", json={"query": "refunds"})
    assert refusal.status_code == 503 and "`frontdesk reindex`" in refusal.text


def test_a_lost_folder_is_reported_at_start_up(front, start, tmp_path, caplog):
    front.stop()
    start().stop()
    assert "reindex" not in caplog.text
    shutil.rmtree(tmp_path / "home" / "qdrant")
    restarted = start()
    assert "run `frontdesk reindex`" in caplog.text
    with pytest.raises(IndexLost):
        restarted.desk.qdrant.count("knowledge_other")
