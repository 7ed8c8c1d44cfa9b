"""Keeping a fact about the customer, or forgetting one."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.evidence import SAVE_MEMORY, Evidence, Note, Result
from agent.learning.learn import Learner
from agent.steps import Step, Words


class Save(Step):
    """Keep a lasting fact or preference that the customer has just stated about themselves, or forget one."""

    tool = SAVE_MEMORY
    memory: Words = Field(description="One sentence, close to their own words")
    forget: bool = Field(False, description="True if they ask you to forget this")
    confirmed: str = Field("", exclude=True)  # the id of a memory that they have agreed to forget


@dataclass(frozen=True)
class Saver:
    learner: Learner

    async def __call__(self, context: Context, step: Save) -> Result:
        if context.turn.is_draft:
            return Result(step.call(), note=Note.NOT_SAVED)
        if step.forget:
            return await self._forget(context, step)
        done = await self.learner.save(context.turn, step.memory)
        return Result(step.call(), note=Note.SAVED if done else Note.NOT_SAVED, succeeded=done)

    async def _forget(self, context: Context, step: Save) -> Result:
        if not (memory_id := step.confirmed):
            if not (found := await self.learner.to_forget(context.turn, step.memory)):
                return Result(step.call(), note=Note.NOT_FORGOTTEN)
            memory_id = found.memory.id
            if not found.is_sure:
                return Result(
                    step.call(), [Evidence("memory", found.memory.text, ref=memory_id)], Note.ASKS_TO_FORGET
                )
        if not (text := await to_thread(self.learner.forget, context.turn, memory_id)):
            return Result(step.call(), note=Note.NOT_FORGOTTEN)
        return Result(step.call(), [Evidence("memory", text, ref=memory_id)], Note.FORGOTTEN, succeeded=True)
