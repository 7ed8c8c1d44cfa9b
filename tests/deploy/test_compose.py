import subprocess

import pytest
import yaml

from tests.deploy.tools import CHART, ROOT, compose, tool

OURS = ("api", "worker", "ingest")


def test_only_the_api_is_published_and_every_server_is_checked():
    services = compose()
    assert {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services.items()
        if "ports" in each
    } == {"api": ["127.0.0.1"]}
    assert {name for name, each in services.items() if "healthcheck" not in each} == {"setup", "pull"}


def test_compose_and_the_chart_run_the_same_stores():
    values, services = yaml.safe_load((CHART / "values.yaml").read_text()), compose()
    for name in ("ollama", "qdrant", "postgres"):
        assert services[name]["image"] == "{repository}:{tag}".format(**values[name]["image"])
    assert services["ollama"]["environment"]["LLAMA_ARG_CACHE_RAM"] == "1024"


@pytest.mark.parametrize(
    ("override", "model", "address", "runs_ollama"),
    [
        ("nvidia", "ollama_chat/qwen3:8b", "http://ollama:11434", True),
        ("host-ollama", "ollama_chat/qwen3:4b-instruct", "http://host.docker.internal:11434", False),
        ("openai", "openai/gpt-5.4-mini", "", False),
    ],
)
def test_an_override_reaches_all_three_services(override, model, address, runs_ollama):
    services = compose(override)
    for name in OURS:
        given = services[name]["environment"]
        assert (given["FRONTDESK_MODEL"], given["FRONTDESK_MODEL_API_BASE"]) == (model, address)
    assert ("ollama" in services) == runs_ollama
    assert not runs_ollama or services["pull"]["environment"]["MODEL"] == model


def test_secrets_are_random_and_made_once(tmp_path):
    def make():
        subprocess.run(["sh", ROOT / "deploy" / "keys.sh", tmp_path], check=True)
        return {path: path.read_text() for path in tmp_path.glob("*/*")}

    for name in ("frontdesk", "postgres", "qdrant"):
        (tmp_path / name).mkdir()
    first = make()
    assert make() == first
    assert len({secret for secret in first.values() if len(secret) == 64}) == 4


def test_the_workflow_lints():
    assert tool("actionlint", *(ROOT / ".github" / "workflows").iterdir()).stdout == ""
