import threading
import zlib

import pytest
from click.testing import CliRunner

from services.cli import main
from services.settings import DEFAULT_EMBEDDING_MODEL
from stores import reindex
from stores.errors import SetupError
from stores.text import terms
from tests.support.http import StandIn
from tests.support.running import REFUNDS, eventually

HOSTED, DIMENSIONS = "litellm:openai/words", 96


class Embeddings(StandIn):
    """OpenAI's embeddings route, counting words. It holds back documents while `open` is clear."""

    def __init__(self):
        self.open, self.waiting = threading.Event(), threading.Event()

    def handle(self, exchange):
        asked = exchange.json()
        if asked["model"] != "words":
            return exchange.answer({"error": {"message": "No such model"}}, 404)
        if "Returns: 30 days" in str(asked["input"]):
            self.waiting.set()
            self.open.wait(60)
        data = []
        for index, text in enumerate(asked["input"]):
            places = [zlib.crc32(term.encode()) % DIMENSIONS for term in terms(text)]
            data.append({"index": index, "embedding": [places.count(n) + 0.01 for n in range(DIMENSIONS)]})
        return exchange.answer(
            {"data": data, "model": "words", "usage": {"prompt_tokens": 1, "total_tokens": 1}}
        )


@pytest.fixture
def embeddings(cleanup, monkeypatch):
    monkeypatch.setattr(reindex, "GRACE_SECONDS", 0)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return cleanup.enter_context(Embeddings())


def test_the_old_index_serves_until_the_new_model_has_everything(start, stores, embeddings):
    front = start(embedding_api_base=embeddings.url, **stores)
    for name, text in {"refunds.md": REFUNDS, "returns.md": "Returns: 30 days", "old.md": "Obsolete"}.items():
        front.put(name, text)
    front.remember("Prefers email")
    old = front.desk.index.state().generation

    job_id = front.call("POST", "/v1/kb/reindex", json={"embedding_model": HOSTED})["job_id"]
    assert embeddings.waiting.wait(60)
    front.put("returns.md", "Returns: 14 days")
    front.call("DELETE", "/v1/kb/documents/old.md?wait=true")
    assert front.search("returns")[0]["text"] == "Returns: 14 days"
    assert front.desk.index.state().generation == old
    embeddings.open.set()
    eventually(lambda: front.desk.jobs.get(job_id) is None)

    new = front.desk.index.state().generation
    assert front.search("returns")[0]["text"] == "Returns: 14 days"
    assert not front.desk.qdrant.collections(f"knowledge_{old}")
    with front.desk.qdrant.client() as client:
        assert [client.count(f"{kind}_{new}").count for kind in ("knowledge", "memories")] == [2, 1]
    assert front.desk.index.embedder().dimensions == DIMENSIONS
    front.put("gifts.md", "Gift cards never expire.")
    assert front.search("gift cards")[0]["document"] == "gifts.md"


def test_a_model_that_does_not_work_is_refused_at_once(start, embeddings, tmp_path):
    front = start(embedding_api_base=embeddings.url)
    for model in ("litellm:openai/misspelt", str(tmp_path)):
        refusal = front.http.post("/v1/kb/reindex", json={"embedding_model": model})
        assert model.removeprefix("litellm:") in refusal.json()["error"]["message"]
    assert front.desk.index.state().embedding_model == DEFAULT_EMBEDDING_MODEL


def test_a_changed_model_stops_start_up_and_the_remedy_works(front, start, embeddings, tmp_path):
    front.stop()
    changed = {"embedding_model": HOSTED, "embedding_api_base": embeddings.url}
    with pytest.raises(SetupError, match=f"{DEFAULT_EMBEDDING_MODEL}.*{HOSTED}.*frontdesk reindex"):
        start(**changed)
    settings = changed | {"home": str(tmp_path / "home"), "url": front.url}
    variables = {f"FRONTDESK_{name.upper()}": value for name, value in settings.items()}
    assert "is live" in CliRunner().invoke(main, ["reindex"], env=variables).stdout
    assert start(**changed).search("refunds")[0]["document"] == "refunds.md"
