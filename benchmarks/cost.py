"""Whole conversations on a real model, background calls included: `guided` beside `simple`.

A prompt's tokens count as cached as far as it begins like the one before it, which is Ollama's rule.
"""

import argparse
import asyncio
import os
import tomllib
from contextlib import AsyncExitStack
from dataclasses import asdict
from pathlib import Path
from statistics import median

from agent.memory.kinds import Fact
from benchmarks.data import DEMO, add_documents, empty_desk, print_table
from services.evaluation.marking import mark
from services.evaluation.questions import Question
from services.evaluation.rehearsal import rehearsal
from services.evaluation.scores import judge
from services.provision.ollama import local_model
from services.settings import Settings
from tests.support.model import ScriptedModel

SCRIPTS = tomllib.loads(Path(__file__).with_name("conversations.toml").read_text())


class Meter:
    def __init__(self, models):
        self.uncached = self.calls = self.memory = 0
        self._last, self._count, self._stream = "", models.count_tokens, models.stream
        models.stream = self.stream

    def stream(self, messages, *arguments, **options):
        prompt = "".join(f"<{message['role']}>{message['content']}\n" for message in messages)
        self.uncached += self._count(prompt.removeprefix(os.path.commonprefix([prompt, self._last])))  # noqa: RUF071
        self.memory += sum(self._count(line) for line in prompt.splitlines() if "[About the customer" in line)
        self.calls, self._last = self.calls + 1, prompt
        return self._stream(messages, *arguments, **options)


async def converse(desk, strategy, known):
    rows = []
    async with AsyncExitStack() as customers:  # they stay to the end, and so do the answers cached from them
        for script in SCRIPTS["customers"]:
            customer = await customers.enter_async_context(rehearsal(desk, strategy, desk.cache))
            for fact in known:
                desk.memories.add(customer._customer_id, Fact(*fact))
            for conversation in script["conversations"]:
                for turn in conversation:
                    text, _, expected = turn.partition(" => ")
                    result = await customer.ask(text)
                    question = Question(question=text, must_contain=expected, answerable=expected != "?")
                    marks = judge(question, asdict(result) | {"mark": mark(question, asdict(result), None)})
                    print(
                        strategy,
                        f"{result.first_word_seconds:.1f} s",
                        marks,
                        repr(text),
                        repr(result.answer),
                        flush=True,
                    )
                    rows.append((result, marks))
                    if strategy == "simple":
                        await customer.learn()
                await customer.learn()
                customer.come_back()
    return rows


def measure(served, strategy, known=()):
    with empty_desk(
        model=served.model, model_api_base=served.model_api_base, profile=DEMO / "profile.toml"
    ) as desk:
        add_documents(desk, sorted((DEMO / "articles").iterdir()))
        desk.warm_up()
        meter = Meter(desk.models)
        rows = asyncio.run(converse(desk, strategy, known))
    right = [each for _, marks in rows for each in marks.values()]
    waits = [
        median(result.first_word_seconds for result, marks in rows if marks or everything)
        for everything in (True, False)
    ]
    return [
        strategy,
        meter.calls,
        meter.uncached,
        f"{sum(right)} of {len(right)}",
        *waits,
        meter.memory / len(rows),
    ]


def memory_tokens_of_known_customers(strategy):
    """Only the prompts are counted here, so the model need not answer."""
    with ScriptedModel() as model:
        served = Settings(model="ollama_chat/silent", model_api_base=model.url)
        return measure(served, strategy, SCRIPTS["known"])[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ollama_chat/smollm2-1.7b")
    with local_model(Settings(model=parser.parse_args().model)) as served:
        rows = [
            [*measure(served, strategy), memory_tokens_of_known_customers(strategy)]
            for strategy in ("guided", "simple")
        ]
    header = [
        "Model calls",
        "Uncached prompt tokens",
        "Right",
        "First word, s",
        "On questions alone",
        "Memory tokens per turn",
        "With eight memories each",
    ]
    print_table(["Strategy", *header], rows)


if __name__ == "__main__":
    main()
