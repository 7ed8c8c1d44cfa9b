"""Every function that reads one text, and a whole turn, on repetitive and odd input at 1× and 10×."""

import asyncio
import importlib
import inspect
import pkgutil
import time
from contextlib import suppress

import agent
from benchmarks.data import DEMO, add_documents, empty_desk, print_table
from benchmarks.instant import instant_model, model_settings
from services.evaluation.rehearsal import rehearsal
from stores.errors import InvalidInput

LONGEST = 32_000  # a message's limit
UNITS = [
    *[
        "a",
        "a ",
        "A",
        "a.",
        "a-",
        "a@",
        "a, ",
        "a\n",
        "\n",
        " ",
        ". ",
        "?",
        "222 ",
        "1",
        "1,",
        "1.",
        "1-",
        "$1 ",
    ],
    *[
        "*",
        "**a",
        "`",
        "[",
        "[a](",
        "{",
        '"',
        "<",
        "> a\n",
        "| a ",
        "- ",
        "http://a",
        "hi ",
        "I am ",
        "on 1 May ",
    ],
    *[
        "\u0f73",
        "a\u0301\u0316",
        "\u0316\u0301",
        "\uff9e\u0301",
        "\ufdfa",
        "退",
        "\u200d",
        "👩‍👩‍👧",
        "\u202e",
        "İ",
    ],
]
TEXT_NAMES = {"text", "message", "sentence", "question", "content", "start", "query", "markdown", "words"}
OTHER_MODULES = ["stores.text", "stores.search", "services.web.markdown", "services.channels.mail.wording"]


def readers():
    """Found by their signatures, so that a new one cannot be forgotten."""
    for name in [*(each.name for each in pkgutil.walk_packages(agent.__path__, "agent.")), *OTHER_MODULES]:
        for function in vars(importlib.import_module(name)).values():
            function = inspect.unwrap(function) if hasattr(function, "cache_info") else function
            if inspect.isfunction(function) and function.__module__ == name:
                needed = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
                if [(p.name in TEXT_NAMES, p.annotation) for p in needed] == [(True, str)]:
                    yield f"{name}.{function.__name__}", function


def seconds(function, unit, length):
    text = (unit * length)[: length - 1] + "x"
    started = time.process_time()
    with suppress(InvalidInput):
        result = function(text)
        if inspect.isgenerator(result):
            list(result)
    return time.process_time() - started


def worst(function):
    function("Hello.")  # what is loaded once is not counted
    long, unit = max((seconds(function, unit, LONGEST), unit) for unit in UNITS)
    return long, seconds(function, unit, LONGEST // 10), unit


def whole_turn(desk):
    async def answer_and_learn(text):
        async with rehearsal(desk, "guided") as customer:
            await customer.ask(text)
            await customer.ask("And how long does that take?")
            await customer.learn()

    return lambda text: asyncio.run(answer_and_learn(text))


async def longest_stall(desk, text):
    """The most processor time that the event loop spent on one step of a turn, while all other requests waited."""

    async def talk():
        async with rehearsal(desk, "guided") as customer:
            await customer.ask(f"How long do refunds take? {text}"[:LONGEST])
            await customer.ask("And does it go to my card?")

    turn, longest = asyncio.create_task(talk()), 0
    while not turn.done():
        before = time.thread_time()
        await asyncio.sleep(0)
        longest = max(longest, time.thread_time() - before)
        time.sleep(0.001)
    await turn
    return longest


async def stalls(desk):
    await longest_stall(desk, "")
    return sorted([(await longest_stall(desk, unit * LONGEST), unit) for unit in UNITS], reverse=True)


def main():
    with empty_desk() as desk:
        found = [*readers(), ("Two turns with no model, and learning", whole_turn(desk))]
        timed = sorted(((*worst(function), name) for name, function in found), reverse=True)
    rows = [
        [name, ascii(unit), f"{short * 1000:.1f}", f"{long * 1000:.0f}", f"{long / max(short, 1e-5):.0f}"]
        for long, short, unit, name in timed
    ]
    print_table(["Reader", "Its worst input, repeated", "ms at 3,200", "ms at 32,000", "Times"], rows)
    with instant_model() as model, empty_desk(**model_settings(model)) as desk:
        add_documents(desk, [DEMO / "articles" / "refunds.md"])
        rows = [[ascii(unit), f"{stall * 1000:.0f}"] for stall, unit in asyncio.run(stalls(desk))[:3]]
    print_table(["Input, repeated", "Longest step on the event loop, ms"], rows)


if __name__ == "__main__":
    main()
