"""A scripted model, behind both OpenAI's and Ollama's protocols."""

import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.http import StandIn


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as raw text)
    fragments: list = field(default_factory=list)  # tool-call deltas, exactly as they are to be sent
    status: int = 200
    delay: float = 0
    until: threading.Event | None = None  # silent until this is set
    cut: bool = False  # the connection drops after the text
    cached: int = 0
    ending: str = "stop"
    odds: dict | None = None  # Ollama's log-probabilities of the first token
    error: str = "scripted failure"


def call(name, **arguments):
    return Say(calls=[(name, arguments)])


def ruling(*verdicts, reply="answers"):
    """The judge's, on a draft's sentences in their order."""
    ruled = [
        {"number": n, "fault": "No line says so.", "verdict": each} for n, each in enumerate(verdicts, 1)
    ]
    return Say(json.dumps({"sentences": ruled, "reply": reply}))


def searching_then(say):
    """For `otherwise`: a model that searches for the customer's message, and then says this."""

    def reply(request):
        last = request["messages"][-1]
        is_first = last["role"] == "user" and "tools" in request
        return call("search_knowledge_base", query=last["content"].rpartition("\n")[2]) if is_first else say

    return reply


class ScriptedModel(StandIn):
    def __init__(self):
        self.script = []
        self.requests = []
        self.read_ahead = []  # requests that only fill Ollama's cache, and take nothing from the script
        self.otherwise = lambda request: Say(status=400)
        self.parameters = 3_000_000_000
        self.showing = Say()  # how Ollama answers about its model
        self.abandoned = threading.Event()

    def __exit__(self, failure, *details):
        super().__exit__(failure, *details)
        assert failure or not self.script, f"The script was not used up: {self.script}"

    def will(self, *replies):
        self.script += [Say(reply) if isinstance(reply, str) else reply for reply in replies]

    def prompts(self):
        return [json.dumps(request["messages"], ensure_ascii=False) for request in self.requests]

    def handle(self, exchange):
        request = exchange.json()
        if exchange.path == "/api/show":
            time.sleep(self.showing.delay)
            if self.showing.status != 200:
                return exchange.answer({}, self.showing.status)
            info = {"general.parameter_count": self.parameters, "llama.context_length": 8192}
            return exchange.answer(
                {"model_info": info, "capabilities": ["completion", "tools"], "template": "tools"}
            )
        if request.get("tools") and request.get("options", {}).get("num_predict") == 1:
            self.read_ahead.append(request)
            return self._as_ollama(exchange, request, Say("Hello", ending="length"))
        self.requests.append(request)
        if not _alternates(request.get("messages", [])):
            return exchange.answer({"error": {"message": "Conversation roles must alternate."}}, 400)
        say = self.script.pop(0) if self.script else self.otherwise(request)
        if say.status != 200:
            return exchange.answer({"error": {"message": say.error}}, say.status)
        due = time.monotonic() + say.delay
        while time.monotonic() < due or (say.until and not say.until.is_set()):
            if select.select([exchange.connection], [], [], 0.02)[0]:
                return self.abandoned.set()
        if exchange.path == "/api/chat":
            return self._as_ollama(exchange, request, say)
        return self._as_openai(exchange, request, say)

    def _as_openai(self, exchange, request, say):
        head = {"id": "scripted", "created": 1, "model": request["model"]}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        usage["prompt_tokens_details"] = {"cached_tokens": say.cached}
        if not request.get("stream"):
            choice = {
                "index": 0,
                "message": {"role": "assistant", "content": say.text},
                "finish_reason": "stop",
            }
            return exchange.answer({**head, "object": "chat.completion", "choices": [choice], "usage": usage})

        def send(**fields):
            exchange.wfile.write(
                f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', **fields})}\n\n".encode()
            )

        exchange.begin(
            content_type="text/event-stream", headers={"Content-Length": "999999"} if say.cut else {}
        )
        for word in re.findall(r"\s*\S+|\s+", say.text):
            send(choices=[{"index": 0, "delta": {"content": word}}])
        if say.cut:
            return None
        fragments = say.fragments or [
            {
                "index": n,
                "id": f"call{n}",
                "type": "function",
                "function": {"name": name, "arguments": _text(given)},
            }
            for n, (name, given) in enumerate(say.calls)
        ]
        for fragment in fragments:
            send(choices=[{"index": 0, "delta": {"tool_calls": [fragment]}}])
        send(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if fragments else say.ending}])
        send(choices=[], usage=usage)
        return exchange.wfile.write(b"data: [DONE]\n\n")

    def _as_ollama(self, exchange, request, say):
        def send(done=False, extra=(), **message):
            line = {
                "model": request["model"],
                "message": {"role": "assistant", "content": "", **message},
                "done": done,
            }
            exchange.wfile.write(json.dumps(line | dict(extra)).encode() + b"\n")

        exchange.begin(content_type="application/x-ndjson")
        for word in re.findall(r"\s*\S+|\s+", say.text):
            odds = [{"token": token, "logprob": each} for token, each in (say.odds or {}).items()]
            send(extra={"logprobs": [{"top_logprobs": odds}]} if odds else (), content=word)
        for name, given in say.calls:
            send(tool_calls=[{"function": {"name": name, "arguments": given}}])
        send(True, {"done_reason": say.ending, "prompt_eval_count": 100, "eval_count": 10})


def _alternates(messages):
    """The rule of Mistral's template, which is the strictest."""
    roles = [message["role"] for message in messages]
    ids = [call["id"] for message in messages for call in message.get("tool_calls", []) if "id" in call]
    refused = {("user", "user"), ("assistant", "assistant"), ("tool", "user")}
    return refused.isdisjoint(pairwise(roles)) and all(re.fullmatch("[a-zA-Z0-9]{9}", each) for each in ids)


def _text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
