"""The `simple` strategy, a baseline: the loop with a fixed plan. Both stores are searched for every message."""

from asyncio import to_thread
from dataclasses import dataclass, replace

from agent.context import Context
from agent.evidence import Rounds
from agent.plan.by_tools import ByTools
from agent.plan.rules import Rules
from agent.steps import Plan
from agent.tools.escalate import Escalate
from agent.tools.recall import Recollect
from agent.tools.search import Search


@dataclass(frozen=True)
class Simple:
    rules: Rules
    writer: ByTools | None  # a capable model drafts the reply

    async def next(self, context: Context, rounds: Rounds) -> Plan:
        reading, settled = await to_thread(self.rules.read, context)
        guess = settled or await to_thread(self.rules.reader.plan, context, reading)
        if settled or guess.all(Escalate):
            return settled or Plan(guess.all(Escalate))
        if rounds and self.writer:
            draft, _ = await self.writer.ask(context, rounds, may_call=False)
            return Plan(talk=guess.talk, draft=draft)
        steps = [Search(query=context.text), Recollect(query=context.text)]
        return replace(guess, steps=steps, is_last=self.writer is None)
