"""Keeping a fact about the customer, or forgetting one."""

from dataclasses import dataclass

from pydantic import Field

from agent.context import Context
from agent.evidence import SAVE_MEMORY, Note, Result
from agent.learning.learn import Learner
from agent.steps import Step, Words


class Save(Step):
    """Keep a lasting fact or preference that the customer has just stated about themselves, or forget one."""

    tool = SAVE_MEMORY
    memory: Words = Field(description="One sentence, close to their own words")
    forget: bool = Field(False, description="True if they ask you to forget this")


@dataclass(frozen=True)
class Saver:
    learner: Learner

    async def __call__(self, context: Context, step: Save) -> Result:
        if context.turn.is_draft:
            return Result(step.call(), note=Note.NOT_SAVED)
        if step.forget:
            done = await self.learner.forget(context.turn, step.memory)
            return Result(step.call(), note=Note.FORGOTTEN if done else Note.NOT_FORGOTTEN, succeeded=done)
        done = await self.learner.save(context.turn, step.memory)
        return Result(step.call(), note=Note.SAVED if done else Note.NOT_SAVED, succeeded=done)
