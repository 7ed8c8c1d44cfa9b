"""Seeded customers who keep going through faults, and the audit of what was acknowledged to them."""

import random
import re
import threading
import time
from collections import Counter
from itertools import count

import httpx

from tests.support.running import API_KEY, DOUBTFUL, bearer

MARK = re.compile(r"CUST-\d+")
PATIENCE_SECONDS = 600  # a restart on a busy machine takes minutes
QUESTIONS = [
    "How long do refunds take?",
    DOUBTFUL,  # which the model is asked about
    "What is my tenant called?",
    "What happened with my refund from last week?",
]


class Customer(threading.Thread):
    """All that they say carries their name, so that it is recognised wherever it turns up."""

    def __init__(self, url, number, seed):
        super().__init__(name=f"CUST-{1000 + number}", daemon=True)
        self.http = httpx.Client(base_url=url, headers=bearer(API_KEY), timeout=60)
        self.random = random.Random(f"{seed} {number}")
        self.done = threading.Event()
        self.seen, self.problems = Counter(), []
        self.messages, self.tickets, self.memories, self.documents = {}, set(), [], []

    def run(self):
        try:
            for number in count():
                if self.done.wait(0.15):
                    return
                self.step(f"{self.name} N-{1000 + number}")
        except Exception as error:
            self.problems.append(f"{self.name} stopped: {error!r}")

    def step(self, tag):
        steps = [self.converse, self.converse, self.ask_for_a_person, self.remember, self.upload]
        self.random.choice(steps)(tag)

    def acknowledged(self):
        kinds = ("messages", "tickets", "memories", "documents")
        return Counter({kind: len(getattr(self, kind)) for kind in kinds})

    def send(self, method, path, **request):
        """The reply, if the request was acknowledged."""
        try:
            response = self.http.request(method, path, **request)
        except httpx.TransportError:
            self.seen["no connection"] += 1
            return None
        if not response.is_success:
            self.seen[response.status_code] += 1
            if response.status_code not in (429, 503) or "Retry-After" not in response.headers:
                self.problems.append(f"{method} {path}: {response.status_code} {response.text}")
            return None
        if set(MARK.findall(response.text)) - {self.name}:
            self.problems.append(f"{self.name} was shown {response.text}")
        return response.json()

    def say(self, text, tag, conversation=None):
        """Resent with the same id until it is answered, as the widget does."""
        metadata = {"message_id": tag, "conversation_id": conversation}
        body = {"messages": [{"role": "user", "content": text}], "user": self.name, "metadata": metadata}
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (reply := self.send("POST", "/v1/chat/completions", json=body)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{tag} was never answered")
            time.sleep(0.3)
        self.messages[tag], details = reply["choices"][0]["message"]["content"], reply["frontdesk"]
        self.seen[details["outcome"]] += 1
        if details["outcome"] == "escalated":
            self.tickets.add(details["conversation_id"])
        if not self.messages[tag] and conversation not in self.tickets:
            self.problems.append(f"{tag} got neither an answer nor word of a handoff")
        return details

    def converse(self, tag):
        conversation = self.say(f"My tenant is {self.name}.", f"{tag} a")["conversation_id"]
        self.say(self.random.choice(QUESTIONS), f"{tag} b", conversation)
        self.send("POST", f"/v1/conversations/{conversation}/close")

    def ask_for_a_person(self, tag):
        self.say(f"I want to talk to a person about {tag}", tag)

    def remember(self, tag):
        text = f"Refund {tag} is pending"
        if self.send("POST", f"/v1/customers/{self.name}/memories", json={"text": text, "kind": "project"}):
            self.memories.append(text)

    def upload(self, tag):
        code = "DOC-" + re.sub(r"\D", "", tag)
        if self.send(
            "PUT", f"/v1/kb/documents/{code}.md", content=f"# Part {code}\n\nPart {code} is in stock."
        ):
            self.documents.append(code)

    def audit(self, client):
        """What is lost, doubled or not yet done."""
        held, wrong = client.call("GET", f"/v1/customers/{self.name}/export"), []
        at = {(row["conversation_id"], row["position"]): row["content"] for row in held["messages"]}
        asked = [row for row in held["messages"] if row["role"] == "user"]
        answers = [
            (row["client_id"], at.get((row["conversation_id"], row["position"] + 1), "")) for row in asked
        ]
        if sorted(answers) != sorted(self.messages.items()):
            wrong.append(f"messages differ: {set(answers) ^ set(self.messages.items())}")
        opened = Counter(row["conversation_id"] for row in held["tickets"])
        wrong += [
            f"{each} has {opened[each]} tickets, and its customer was told of {int(each in self.tickets)}"
            for each in {*opened, *self.tickets}
            if opened[each] != (each in self.tickets)
        ]
        current = Counter(row["text"] for row in held["memories"] if row["status"] == "current")
        told = [f"My tenant is {self.name}."] if any(tag.endswith(" a") for tag in self.messages) else []
        wrong += [
            f"{current[text]} of {text}" for text in {*self.memories, *told, *current} if current[text] != 1
        ]
        wrong += [f"not indexed: {row['text']}" for row in held["memories"] if not row["indexed"]]
        for code in self.documents:
            if [found["document"] for found in client.search(code)].count(f"{code}.md") != 1:
                wrong.append(f"{code} is not found once")
        return wrong
