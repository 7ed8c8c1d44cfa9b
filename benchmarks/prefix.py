"""On a real model: Frontdesk beside bare Ollama given the same prompts, and how much of each prompt is read again."""

import argparse
import asyncio
import time
from contextlib import AsyncExitStack

from ollama import Client

from agent.llm.models import REPLY_TOKENS
from benchmarks.data import DEMO, add_documents, empty_desk, print_table
from services.evaluation.rehearsal import rehearsal
from services.provision.ollama import local_model
from services.settings import Settings
from stores.text import cut_sentences

CONVERSATIONS = [
    ["How long do refunds take?", "Can it go to a different card?", "How long is the warranty?"],
    ["Do you ship to Canada?", "How much is international shipping?", "What payment methods do you accept?"],
]


async def through_frontdesk(desk):
    prompts, stream, rows = [], desk.models.stream, []
    desk.models.stream = lambda messages, *rest, **options: (
        prompts.append(messages) or stream(messages, *rest, **options)
    )
    async with AsyncExitStack() as stack:
        for number, texts in enumerate(CONVERSATIONS, 1):
            customer = await stack.enter_async_context(rehearsal(desk, "guided"))
            for turn, text in enumerate(texts, 1):
                rows.append((f"Customer {number}, turn {turn}", await customer.ask(text), prompts[-1]))
    return rows


class Bare:
    def __init__(self, settings):
        self.client, self.name = Client(settings.model_api_base), settings.model.partition("/")[2]
        self.options = {"temperature": 0, "num_ctx": settings.model_context, "num_predict": REPLY_TOKENS}

    def forget(self):
        """Ollama keeps one prompt, so another one empties its cache."""
        self.client.generate(self.name, "Forget", raw=True, options=self.options | {"num_predict": 1})

    def ask(self, messages):
        """Seconds to the first token, the first sentence and the end; and Ollama's own account."""
        started, text, marks = time.perf_counter(), "", {}
        for part in self.client.chat(self.name, messages, stream=True, options=self.options):
            text += part.message.content
            marks.setdefault("token", time.perf_counter() - started)
            if part.done or len(cut_sentences(text)) > 1:
                marks.setdefault("sentence", time.perf_counter() - started)
        return [*marks.values(), time.perf_counter() - started], part


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ollama_chat/smollm2-1.7b")
    with (
        local_model(Settings(model=parser.parse_args().model)) as served,
        empty_desk(
            model=served.model, model_api_base=served.model_api_base, profile=DEMO / "profile.toml"
        ) as desk,
    ):
        add_documents(desk, sorted((DEMO / "articles").iterdir()))
        desk.warm_up()
        bare = Bare(served)
        bare.forget()
        turns = asyncio.run(through_frontdesk(desk))
        bare.forget()
        warm = [bare.ask(prompt) for _, _, prompt in turns]
        cold = [bare.forget() or bare.ask(prompt)[1] for _, _, prompt in turns]
    rows = []
    for (name, ours, _), (marks, account), uncached in zip(turns, warm, cold, strict=True):
        reading = [each.prompt_eval_duration / 1e9 for each in (account, uncached)]
        groups = ([ours.first_word_seconds, ours.seconds], marks, reading)
        rows.append(
            [
                name,
                account.prompt_eval_count,
                *(" / ".join(f"{each:.1f}" for each in group) for group in groups),
            ]
        )
    header = [
        "Frontdesk: first word / end",
        "Bare: first token / sentence / end",
        "Reading the prompt: in turn / uncached",
    ]
    print_table(["Seconds", "Prompt tokens", *header], rows)


if __name__ == "__main__":
    main()
