import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from services.access.tokens import Identity, sign
from tests.support.http import StandIn
from tests.support.model import Say, searching_then
from tests.support.running import API_KEY, REFUNDS, SIGNING_KEY, bearer, eventually, token

NEW = "a-new-key-for-the-rotation-0123456789"


class Collector(StandIn):
    received = b""

    def handle(self, exchange):
        self.received += exchange.body
        exchange.answer(b"")


def test_during_a_rotation_both_keys_work(start):
    front = start(api_key=NEW, other_api_key=API_KEY, signing_key=NEW[::-1], other_signing_key=SIGNING_KEY)
    tokens = [sign(Identity("alice"), key, timedelta(hours=1)) for key in (NEW[::-1], NEW)]
    statuses = [
        front.http.get("/v1/models", headers=bearer(each)).status_code
        for each in (NEW, API_KEY, token("alice"), *tokens)
    ]
    assert statuses == [200, 200, 200, 200, 401]


def test_a_stop_lets_the_reply_finish_and_sends_traces_without_words(spawn, model, cleanup):
    collector = cleanup.enter_context(Collector())
    settings = {"model": "openai/scripted", "model_api_base": f"{model.url}/v1", "strategy": "tools"}
    server = spawn("up", otlp_url=collector.url, **settings).ready()
    server.put("refunds.md", REFUNDS)
    assert server.memories(q="Biscuit") == []
    assert server.http.post("/v1/chat/completions", json={"messages": "Biscuit"}).status_code == 400
    assert server.http.get("/v1/customers/alice/export").status_code == 404
    model.otherwise = searching_then(Say("Refunds take 5 to 7 business days.", delay=2))
    body = {
        "messages": [{"role": "user", "content": "How long do refunds take?"}],
        "user": "alice",
        "stream": True,
    }
    with ThreadPoolExecutor() as pool:
        stream = pool.submit(server.http.post, "/v1/chat/completions", json=body)
        eventually(lambda: model.requests)
        server.stop()
    last = json.loads(stream.result().text.split("data: ")[-2])
    assert (last["frontdesk"]["outcome"], server.process.returncode) == ("answered", 0)

    sent = ExportTraceServiceRequest.FromString(collector.received)
    spans = {
        span.name: span for each in sent.resource_spans for scope in each.scope_spans for span in scope.spans
    }
    assert {"gate", "tools", "model", "check", "job publish"} <= set(spans)
    assert spans["model"].trace_id == spans["POST /v1/chat/completions"].trace_id
    assert not any(words in collector.received for words in (b"alice", b"Biscuit", b"refunds"))
