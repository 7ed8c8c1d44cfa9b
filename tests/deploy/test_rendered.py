"""The real services, started from the commands and variables that the chart and compose render."""

import json
import subprocess

import pytest

from services.demo.samples import SAMPLES
from services.settings import Settings
from tests.deploy.tools import CHART, PROFILES, ROOT, compose, pods, render
from tests.support.http import free_port
from tests.support.model import Say
from tests.support.postgres import NativePostgres
from tests.support.qdrant_front import QdrantFront
from tests.support.running import API_KEY, SIGNING_KEY, eventually, frontdesk

OURS = ("api", "worker", "ingest")
PASSWORD, QDRANT_KEY = "p@ss/w:rd'1", "the-qdrant-key"
SECRET = {
    "FRONTDESK_API_KEY": API_KEY,
    "FRONTDESK_SIGNING_KEY": SIGNING_KEY,
    "FRONTDESK_QDRANT_API_KEY": QDRANT_KEY,
    "POSTGRES_PASSWORD": PASSWORD,
}
KNOWN = {f"FRONTDESK_{name.upper()}" for name in [*Settings.model_fields, "secrets", "demo"]}


@pytest.fixture
def stack(cleanup, model, spawn, tmp_path):
    """Starts stores at addresses of their own, and then all three services at once."""

    class Stack:
        postgres = cleanup.enter_context(NativePostgres(host_auth="scram-sha-256"))
        qdrant = cleanup.enter_context(QdrantFront(QDRANT_KEY))

        def here(self, text):
            ports = {
                "postgres:5432": self.postgres.port,
                "qdrant:6333": self.qdrant.port,
                "ollama:11434": model.port,
            }
            for address, port in ports.items():
                text = text.replace(f"frontdesk-{address}", address).replace(address, f"127.0.0.1:{port}")
            return text.replace("--host 0.0.0.0", "--host 127.0.0.1").replace(
                "/tmp/frontdesk", str(tmp_path / "home")
            )

        def start(self, rendered, password):
            self.postgres.run_file(CHART / "files" / "postgres-role.sql", POSTGRES_PASSWORD=password)
            started = []
            for command, variables in rendered:
                assert (
                    command[0] == "frontdesk" and {name for name in variables if "FRONTDESK" in name} <= KNOWN
                )
                started.append(spawn(self.here(" ".join(command[1:])), variables=self.variables(variables)))
            return [service.ready(180) for service in started]

        def variables(self, rendered):
            own_port = {"FRONTDESK_METRICS_PORT": str(free_port())}  # each pod has its own 9090
            return {name: own_port.get(name) or self.here(value) for name, value in rendered.items()}

    model.otherwise = lambda _: Say("Yes")
    return Stack()


def serves_the_demo(api):
    eventually(
        lambda: {each["status"] for each in api.call("GET", "/v1/kb/documents")["documents"]} == {"ready"}
    )
    reply = api.ask("How long do refunds take?")
    assert (reply.outcome, reply.citations[0]["document"]) == ("quoted", "demo/refunds.md")
    api.tell("My lamp keeps dropping off Wi-Fi")
    assert api.memories() == ["My lamp keeps dropping off Wi-Fi"]


def test_from_the_chart(stack, tmp_path):
    def container(component):
        [given] = pods(resources)[component]["spec"]["containers"]
        variables = dict(SECRET) if "envFrom" in given else {}
        for each in given["env"]:
            variables[each["name"]] = each.get("value") or SECRET[each["valueFrom"]["secretKeyRef"]["key"]]
        return given["command"], variables

    resources = render(*PROFILES["everything"])
    api, *_ = services = stack.start(map(container, OURS), PASSWORD)
    serves_the_demo(api)

    command, variables = container("doctor")
    doctor = frontdesk(*command[1:], variables=variables | {"FRONTDESK_URL": api.url})
    assert doctor.returncode == 0 and "PostgreSQL, with row-level security" in doctor.stdout, doctor.stdout

    command, variables = container("backup")
    (backups := tmp_path / "backups").mkdir()
    done = frontdesk(
        *(backups if part == "/backups" else part for part in command[1:]),
        variables=stack.variables(variables),
    )
    assert f"16 documents, {len(SAMPLES) + 1} customers" in done.stdout, done.stderr

    created = [body for method, path, body in stack.qdrant.calls if method == "PUT" and path.count("/") == 2]
    assert {(body["shard_number"], body["replication_factor"]) for body in created} == {(3, 2)}
    indexes = {
        body["field_name"]: body["field_schema"]
        for _, path, body in stack.qdrant.calls
        if path.endswith("/index")
    }
    assert (indexes["user_id"]["is_tenant"], indexes["document_id"]["type"]) == (True, "keyword")

    for service in services:
        service.stop()
        assert service.process.returncode == 0
        entries = [json.loads(line) for line in service.log.read_text().splitlines()]
        assert not any(words in str(entries) for words in ("alice", "refunds take", "Wi-Fi"))
        assert service is not api or all(
            each["request_id"] for each in entries if "/v1/chat" in each["message"]
        )


def test_from_compose(stack, tmp_path):
    keys = tmp_path / "keys"
    for name, given in {
        "frontdesk/FRONTDESK_API_KEY": API_KEY,
        "qdrant/key": QDRANT_KEY,
        "postgres/password": "",
    }.items():
        (keys / name).parent.mkdir(parents=True)
        (keys / name).write_text(given)
    subprocess.run(["sh", ROOT / "deploy" / "keys.sh", keys], check=True)
    address = keys / "frontdesk" / "FRONTDESK_DATABASE_URL"
    address.write_text(stack.here(address.read_text()))
    mounted = {"FRONTDESK_SECRETS": str(keys / "frontdesk"), "FRONTDESK_HOME": str(tmp_path / "home")}
    mounted["FRONTDESK_DEMO"] = "true"
    services = compose()
    rendered = [(services[name]["command"], services[name]["environment"] | mounted) for name in OURS]
    serves_the_demo(stack.start(rendered, (keys / "postgres" / "password").read_text())[0])
