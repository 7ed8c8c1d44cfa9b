"""Why the agent said what it said: a turn's record, as stages that a person can step through."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select

from agent.actions.progress import Progress
from agent.evidence import ESCALATE, SAVE_MEMORY
from agent.memory.kinds import text_for_customer
from agent.reports.story import GONE, Story, story_of
from stores.errors import NotFound
from stores.sql import Database
from stores.tables import Conversation, Memory, Message


@dataclass(frozen=True)
class Stage:
    name: str
    headline: str = ""  # empty if the stage did not run
    lines: list[str] = field(default_factory=list)
    ms: float | None = None


@dataclass(frozen=True)
class Trace:
    question: str
    story: Story
    read: list[Stage]
    write: list[Stage]
    record: dict[str, Any]


def read_trace(database: Database, scope: str, reply_id: str, *, with_unsent: bool = True) -> Trace:
    with database.customer(scope) as session:
        reply = session.get(Message, reply_id)
        if reply is None or reply.usage is None:
            raise NotFound("No such reply.")
        in_conversation = select(Message).where(Message.conversation_id == reply.conversation_id)
        said_before = in_conversation.where(Message.position < reply.position, Message.role == "user")
        question = session.scalars(said_before.order_by(Message.position.desc()).limit(1)).one()
        rows = session.scalars(select(Memory).where(Memory.customer_id == reply.customer_id))
        memories = {row.id: text_for_customer(row) for row in rows if row.text}
        was_read = session.get_one(Conversation, reply.conversation_id).learned_position >= question.position
    # A cached reply shows the turn that made it, which was kept without its asker's words.
    making = reply.trace.get("making") or {}
    steps = making.get("steps") or [step for steps in reply.rounds for step in steps]
    check = [each for each in making.get("check") or reply.trace["check"] if with_unsent or each.get("sent")]
    return Trace(
        question.content,
        story_of(reply, steps, memories),
        _read_path(reply.trace | {"check": check}, steps, memories),
        _write_path((question.learned or []) if was_read else question.learned, memories),
        reply.trace | {"rounds": reply.rounds},
    )


def _read_path(trace: dict[str, Any], steps: list[dict[str, Any]], memories: dict[str, str]) -> list[Stage]:
    ms, usage, prompt = trace["ms"], trace["usage"], trace.get("prompt")
    intents = trace.get("intents") or trace.get("plan", {}).get("intents")  # the second as stored up to 0.2.0
    results = [line for step in steps for line in _step_lines(step)]
    checked = [
        f"{each['standing']}{'' if each.get('sent', True) else ', not sent'}: “{each['sentence']}” {each['reason']}".strip()
        for each in trace["check"]
    ]
    failed = sum(each["standing"] == "unsupported" for each in trace["check"])
    origin = ["Search and Check show the earlier turn that made this answer."] if trace.get("making") else []
    stages = [
        Stage("Cache", f"{trace['cache']} hit" if "cache" in trace else "no hit", origin, ms.get("cache"))
    ]
    if intents:
        stages.append(Stage("Gate", ", ".join(intents), [f"Strategy: {trace['strategy']}"], ms.get("gate")))
    if steps:
        found = sum(len(step["evidence"]) for step in steps)
        only_acted = all(
            step["call"]["name"] in (SAVE_MEMORY, ESCALATE) or step["note"] in tuple(Progress)
            for step in steps
        )
        stages.append(
            Stage("Search", "acted only" if only_acted else f"{found} found", results, ms.get("tools"))
        )
    if picks := trace.get("picks"):
        votes = {each["title"]: "yes" if each["odds"] > 0 else "no" for each in trace.get("votes", [])}
        chances = [
            f"{each['chance']:.0%}: {each['title']}"
            + (
                f" (the search gave {each['search']:.0%}, and the model said {votes[each['title']]})"
                if each["title"] in votes
                else ""
            )
            for each in picks
        ]
        stages.append(Stage("Pick", f"{picks[0]['chance']:.0%} sure", chances, ms.get("pick")))
    if prompt:
        left_out = f"{prompt['dropped_exchanges']} old exchanges dropped, {prompt['clipped_messages']} messages clipped"
        preface = [f"Preface: {memories.get(ref, GONE)}" for ref in prompt["preface"]]
        stages.append(Stage("Prompt", f"about {prompt['tokens']} tokens", [*preface, left_out]))
    if usage["model_calls"] or "model_error" in trace:
        price = "an unknown price" if usage.get("unpriced_calls") else f"${usage['cost']:.5f} in all"
        costs = [
            f"{usage['prompt_tokens']} prompt tokens, {usage['cached_tokens']} of them reported as cached",
            f"{usage['completion_tokens']} tokens written, at {price}",
            *filter(None, [trace.get("model_error")]),
        ]
        stages.append(
            Stage(
                "Model",
                "failed" if "model_error" in trace else f"{usage['model_calls']} × called",
                costs,
                ms.get("model"),
            )
        )
    if checked:
        stages.append(
            Stage("Check", f"{failed} faulted" if failed else "all passed", checked, ms.get("check"))
        )
    ran = {stage.name: stage for stage in stages}
    return [
        ran.get(name, Stage(name)) for name in ("Cache", "Gate", "Search", "Pick", "Prompt", "Model", "Check")
    ]


def _step_lines(step: dict[str, Any]) -> list[str]:
    name, given = step["call"]["name"], step["call"]["arguments"] or {}
    is_weak = step["evidence"] and not step["answers"]
    head = f"{name}({'' if name == SAVE_MEMORY else ', '.join(map(repr, given.values()))})"
    return [
        f"{head} {'Nothing near.' if is_weak else step['note']}".strip(),
        *([f"→ {step['detail']}"] if step.get("detail") else []),
        *(f"→ {item['label']}" for item in step["evidence"]),
    ]


def _write_path(learned: list[dict[str, Any]] | None, memories: dict[str, str]) -> list[Stage]:
    if not learned:
        waiting = ["The worker reads this message when the conversation closes or goes idle."]
        extract = Stage("Extract", "nothing yet", waiting) if learned is None else Stage("Extract", "no fact")
        return [extract, Stage("Similar"), Stage("Decision"), Stage("Store")]

    def text(memory_id: str) -> str:
        return f"“{memories.get(memory_id, GONE)}”"

    facts = [f"{each['kind']} fact, topic {each['topic'] or 'other'}" for each in learned]
    similar = [f"cosine {cosine}: {text(id_)}" for each in learned for id_, cosine in each["similar"]]
    decisions = [" ".join([each["action"], *map(text, each["targets"])]) for each in learned]
    ended = [
        f"Superseded: {text(id_)}"
        for each in learned
        if each["action"] != "nothing"
        for id_ in each["targets"]
    ]
    stored = [f"Stored: {text(each['memory'])}" for each in learned if each["memory"]]
    return [
        Stage("Extract", f"{len(facts)} found", facts),
        Stage("Similar", f"{len(similar)} compared", similar),
        Stage("Decision", ", ".join(each["action"] for each in learned), decisions),
        Stage("Store", f"{len(stored)} new, {len(ended)} ended", stored + ended),
    ]
