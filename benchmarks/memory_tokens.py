"""The tokens of memories in a turn's prompts: `guided` beside `simple`. Only prompts count, so the model is scripted."""

import tempfile
import tomllib
from contextlib import ExitStack
from pathlib import Path

from agent.memory.kinds import Fact
from benchmarks.data import DEMO, print_table
from benchmarks.instant import instant_model
from tests.support.running import InThread

SCRIPTS = tomllib.loads(Path(__file__).with_name("conversations.toml").read_text())


def converse(front, name, conversations, known):
    for fact in known:
        front.desk.memories.add(front.desk.customers.find_or_add(name), Fact(*fact))
    for texts in conversations:
        reply = None
        for text in texts:
            reply = front.ask(text, name, after=reply)
            front.settle()
        front.close(reply)
    return sum(map(len, conversations))


def tokens_a_turn(strategy, known):
    with ExitStack() as stack:
        model, home = stack.enter_context(instant_model()), stack.enter_context(tempfile.TemporaryDirectory())
        model.parameters = 3_000_000_000
        settings = {"model": "ollama_chat/instant", "model_api_base": model.url, "strategy": strategy}
        front = InThread(home=home, profile=DEMO / "profile.toml", **settings)
        stack.callback(front.stop)
        for path in (DEMO / "articles").iterdir():
            front.put(path.name, path.read_bytes())
        turns = sum(
            converse(front, str(number), each["conversations"], known)
            for number, each in enumerate(SCRIPTS["customers"])
        )
        prompts = "\n".join(message["content"] for each in model.requests for message in each["messages"])
        memories = [line for line in prompts.splitlines() if "[About the customer" in line]
        return f"{sum(map(front.desk.models.count_tokens, memories)) / turns:.1f}"


if __name__ == "__main__":
    rows = [
        [each, *(tokens_a_turn(each, known) for known in ([], SCRIPTS["known"]))]
        for each in ("guided", "simple")
    ]
    print_table(["Memory tokens a turn", "New customers", "With eight memories each"], rows)
