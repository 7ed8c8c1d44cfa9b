"""Trying a question out, for `frontdesk eval`."""

from dataclasses import astuple, replace
from operator import add

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from agent.events import Usage
from agent.steps import StrategyName
from services.api.auth import TheDesk, backend_only
from services.api.shapes import Said, Str
from services.evaluation.rehearsal import Result, rehearsal
from stores.audiences import Attributes

router = APIRouter(prefix="/v1", tags=["evaluation"], dependencies=[Depends(backend_only)])


class Trial(BaseModel):
    question: Str
    history: list[Said] = Field([], max_length=1000)
    attributes: Attributes = {}
    strategy: StrategyName | None = Field(None, description="Default: the server's own.")


@router.post("/rehearsals")
async def rehearse(body: Trial, desk: TheDesk) -> Result:
    """Answer a question for a throwaway customer, without the cache. The usage includes learning from it."""
    history = [(said.role, said.content) for said in body.history if said.role in ("user", "assistant")]
    async with rehearsal(desk, body.strategy or desk.settings.strategy) as customer:
        result = await customer.ask(body.question, history, body.attributes)
        return replace(result, usage=Usage(*map(add, astuple(result.usage), astuple(await customer.learn()))))
