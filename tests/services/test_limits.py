"""Each stated limit: what is just inside it is served under a cap on memory, and what is past it is refused."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from benchmarks.instant import instant_model, model_settings
from tests.support.model import Say
from tests.support.running import REFUNDS, bearer, eventually, token

MB = 2**20
# What backtracking patterns and quadratic loops choke on.
FILLERS = [
    "a",
    "1",
    "1 ",
    "1,",
    "1.",
    "a-",
    "a.",
    "a@",
    ". ",
    " ",
    "\n",
    "yes ",
    "I am ",
    "not ",
    "退",
    "ﷺ",
    '{"a":',
    "**",
    "last week ",
]


def chat(server, text, user="alice", history=(), **request):
    body = {"messages": [*history, {"role": "user", "content": text}], "user": user}
    return server.http.post("/v1/chat/completions", json=body, **request)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps another process")
def test_sizes_and_nesting(spawn, cleanup):
    server = spawn("up", **model_settings(cleanup.enter_context(instant_model()))).ready()
    server.put("refunds.md", REFUNDS)
    conversation = server.ask("How long do refunds take?").conversation_id
    process = psutil.Process(server.process.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 1024 * MB,) * 2)

    def allow_cpu_seconds(seconds):
        process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + seconds, psutil.RLIM_INFINITY))

    for filler in FILLERS:
        allow_cpu_seconds(20)  # about ten times the need, and far less than anything quadratic takes
        text = ("How long do refunds take? I use " + filler * 32_000)[:31_999] + "?"
        assert chat(server, text).status_code == 200, filler
    allow_cpu_seconds(120)
    said = {"role": "user", "content": "word " * 190}
    attach = f"/v1/attachments?conversation_id={conversation}&name=a.log"
    send = server.http.request
    for inside, past, status in [
        (chat(server, "a" * 32_000), chat(server, "a" * 32_001), 413),
        (chat(server, "Hi", history=[said] * 999), chat(server, "Hi", history=[said] * 1000), 400),
        (chat(server, "Hi", "b" * 200), chat(server, "Hi", "b" * 201), 400),
        (
            *(send("POST", "/v1/customers/c/memories", json={"text": "a" * size}) for size in (2000, 2001)),
            400,
        ),
        (*(send("POST", attach, content=b"an error\n" * (size // 9)) for size in (5 * MB, 5 * MB + 9)), 413),
        (
            *(send("PUT", "/v1/kb/documents/a.pdf", content=b"x" * size) for size in (25 * MB, 25 * MB + 1)),
            413,
        ),
        (*(send("PUT", f"/v1/kb/documents/{'n' * size}", content=b"x") for size in (500, 501)), 400),
    ]:
        assert (inside.is_success, past.status_code) == (True, status), inside.text[:200]
        assert past.json()["error"]["message"]

    as_json = {"Content-Type": "application/json"}
    for body, status in (
        (iter([b" " * MB] * 2), 413),
        (b"[" * 500_000, 400),
        (b'{"messages":' + b"9" * 500_000 + b"}", 400),
    ):
        assert send("POST", "/v1/chat/completions", content=body, headers=as_json).status_code == status
    assert "Damaged" in send("PUT", "/v1/kb/documents/deep.json?wait=true", content=b"[" * MB).text
    assert server.ask("How long do refunds take?", "afterwards").outcome == "quoted"


def test_a_customer_past_their_rate_is_refused_and_nobody_else_is(start):
    front = start(customer_rate="3/hour", visitor_rate="2/hour")
    replies = [chat(front, "Hi", headers=bearer(token("alice"))) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 3600
    assert chat(front, "Hi", "bob", headers=bearer(token("bob"))).is_success and chat(front, "Hi").is_success
    assert [httpx.post(f"{front.url}/v1/visitors").status_code for _ in range(3)] == [200, 200, 429]


def test_overload_is_refused_and_one_customer_cannot_starve_the_rest(with_model, model):
    front, release = with_model(max_turns=10), threading.Event()
    model.otherwise = lambda _: Say("Hello!", until=release)
    with ThreadPoolExecutor(30) as pool:
        try:
            flood = [pool.submit(chat, front, "Hi", "greedy") for _ in range(20)]
            eventually(lambda: len(model.requests) + sum(each.done() for each in flood) == 20)
            others = [pool.submit(chat, front, "Hi", name) for name in ("bob", "carol")]
            eventually(lambda: len(model.requests) == 10)
            refused = chat(front, "Hi", "dave")
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
            assert front.http.get("/readyz").is_success
        finally:
            release.set()
    assert sorted(each.result().status_code for each in flood) == [200] * 8 + [429] * 12
    assert all(each.result().is_success for each in others) and chat(front, "Hi", "dave").is_success
