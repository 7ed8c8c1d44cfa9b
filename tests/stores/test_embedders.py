"""Any sentence-transformers model, on one scale."""

import json
import shutil

import numpy as np
import pytest
from sqlalchemy import update

from services.provision.embedders import FILES, TOKENIZER, WEIGHTS, embedding_folder
from services.provision.hub import download
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from stores import reindex
from stores.onnx_encoder import POOLING, PROMPTS
from stores.tables import IndexState
from tests.support.running import REFUNDS, eventually

TEXTS = ["How do I get my money back?", "Whales migrate every year."]
CROWDED = "intfloat/e5-small-v2"  # its own cosines are all above 0.7


def test_a_network_that_is_made_from_weights_gives_the_published_ones_vectors(tmp_path):
    source = shutil.copytree(
        download("sentence-transformers/all-MiniLM-L6-v2", (*TOKENIZER, *WEIGHTS)),
        tmp_path / "model",
        ignore=shutil.ignore_patterns("onnx"),
    )
    made, published = (load_embedder(name).embed(TEXTS) for name in (str(source), DEFAULT_EMBEDDING_MODEL))
    assert np.allclose(made, published, atol=1e-3)


def test_pooling_and_prefixes_come_from_the_models_own_files(tmp_path):
    for name in FILES[:3]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(embedding_folder(DEFAULT_EMBEDDING_MODEL) / name, tmp_path / name)
    (tmp_path / PROMPTS).write_text(json.dumps({"prompts": {"query": "q: ", "document": "d: "}}))
    plain, prompted = load_embedder(DEFAULT_EMBEDDING_MODEL), load_embedder(str(tmp_path))
    for embed, prefix in ((prompted.embed, "q: "), (prompted.embed_passages, "d: ")):
        assert (
            embed(["lamp"])[0] @ plain.embed_one(f"{prefix}lamp")
            > 0.99
            > embed(["lamp"])[0] @ plain.embed_one("lamp")
        )
    (tmp_path / POOLING).parent.mkdir()
    (tmp_path / POOLING).write_text(
        json.dumps({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False})
    )
    assert load_embedder(f"{tmp_path}/").embed_one("lamp") @ prompted.embed_one("lamp") < 0.9


def test_an_embedder_with_another_scale_needs_no_other_constants(start):
    front = start(embedding_model=CROWDED)
    front.put("refunds.md", REFUNDS)
    asked = ["How long do refunds take?", "Who won the 1998 World Cup?", "Hi there", "Get me a human"]
    assert [front.ask(text).outcome for text in asked] == ["quoted", "abstained", "answered", "escalated"]


@pytest.mark.parametrize(("name", "is_rebuilt"), [(DEFAULT_EMBEDDING_MODEL, False), (CROWDED, True)])
def test_an_index_of_raw_vectors_serves_until_a_new_one_is_whole(start, monkeypatch, name, is_rebuilt):
    monkeypatch.setattr(reindex, "GRACE_SECONDS", 0)
    front = start(embedding_model=name, services=["api"])
    with front.desk.database.no_customer() as session:
        session.execute(update(IndexState).values(is_raw=True))
    front.desk.documents.put("refunds.md", REFUNDS.encode())
    front.desk.publisher.publish(front.desk.documents.get("refunds.md").id)
    old = front.desk.index.state().generation
    front.stop()

    front = start()
    eventually(lambda: front.search("refunds")[0]["document"] and not front.desk.index.state().is_raw)
    assert (front.desk.index.state().generation != old) == is_rebuilt
    assert "5 to 7" in front.ask("How long do refunds take?").text
