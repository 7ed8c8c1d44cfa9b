from services import doctor
from tests.support.http import free_port
from tests.support.model import Say, call, ruling
from tests.support.running import REFUNDS, frontdesk


def findings(front):
    return {
        each["check"]: f"{each['status']}: {each['message']}"
        for each in front.call("GET", "/v1/reports/doctor")["findings"]
    }


def test_a_healthy_installation(with_model, model):
    model.will(
        "OK.",
        call("search_knowledge_base", query="refunds"),
        ruling("supported", "supported", "unsupported", "unsupported"),
    )
    found = findings(with_model(model="openai/gpt-5.4-mini"))
    assert list(found) == [
        "settings",
        "profile",
        "database",
        "index",
        "jobs",
        "model",
        "context",
        "tools",
        "judge",
    ]
    assert all(finding.startswith("ok") for finding in found.values()), found


def test_a_model_that_cannot_do_what_is_asked_of_it(with_model, model):
    model.otherwise = lambda _: Say("OK.")
    found = findings(
        with_model(model="ollama_chat/small", model_api_base=model.url, strategy="tools", model_context=32768)
    )
    assert found["tools"] == "failed: The model made no tool call; set FRONTDESK_STRATEGY=guided."
    assert found["context"] == "failed: The model takes less; set FRONTDESK_MODEL_CONTEXT=8192."


def test_a_judge_that_agrees_with_everything(with_model, model):
    model.otherwise = lambda _: ruling(*["supported"] * 4)
    assert "cannot judge: it got 2 of 4" in findings(with_model(check_model="openai/judge"))["judge"]


def test_it_says_how_to_choose_for_a_model_of_unknown_size(with_model, model):
    model.otherwise = lambda _: Say("OK.")
    found = findings(with_model(model="openai/local"))
    assert "The strategy is guided" in found["tools"] and "FRONTDESK_STRATEGY=tools" in found["tools"]


def test_it_suggests_a_multilingual_embedder_once_customers_need_one(front):
    for user in ("anna", "ben", "cem"):
        assert "languages" not in findings(front)
        front.ask("Wie lange dauert es, bis ich mein Geld zurückbekomme?", user)
    assert "use German" in findings(front)["languages"] and "multilingual" in findings(front)["languages"]


def test_stores_that_need_attention(start, qdrant_front):
    front = start(qdrant_url=qdrant_front.url)
    front.put("refunds.md", REFUNDS)
    front.desk.index.live().knowledge.prune(front.desk.documents.get("refunds.md").id, keep=[])
    assert "run `frontdesk reindex`" in findings(front)["index"]
    qdrant_front.api_key = "another"
    assert "FRONTDESK_QDRANT_API_KEY" in findings(front)["index"]


def test_it_says_when_embedded_mode_is_outgrown(front, monkeypatch):
    monkeypatch.setattr(doctor, "EMBEDDED_CHUNKS", 0)
    assert "It is time for a Qdrant server" in findings(front)["index"]


def test_with_no_server_it_looks_for_itself(tmp_path):
    (tmp_path / "address").write_text(f"http://127.0.0.1:{free_port()}")
    nowhere = f"http://127.0.0.1:{free_port()}"
    done = frontdesk(
        "doctor", home=tmp_path, model="ollama_chat/any", model_api_base=nowhere, signing_key="short"
    )
    assert done.returncode == 1
    assert (
        f"No Ollama answers at {nowhere}" in done.stdout and "FRONTDESK_SIGNING_KEY is short" in done.stdout
    )
    assert "FRONTDESK_STRATEGY" in frontdesk("doctor", home=tmp_path, strategy="clever").stdout
