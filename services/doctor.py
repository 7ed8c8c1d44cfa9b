"""What `frontdesk doctor` checks. Each finding that is not `ok` names its fix."""

import os
from asyncio import to_thread
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from operator import ne
from typing import Any, Literal
from urllib.parse import urlsplit

import httpx
from sqlalchemy import select

from agent.answer.judge import Case
from agent.events import Usage
from agent.evidence import Call
from agent.language.detection import ENGLISH, NAMES, language_of
from agent.llm.instructions import tool_schemas
from agent.llm.models import Models, ToolsRefused
from agent.llm.prompt import user
from agent.mcp_servers import McpServer
from agent.profile import Profile
from agent.tools.search import Search
from services.channels.mail.checks import check_mail
from services.wiring import Desk
from stores.errors import ModelUnavailable, Unavailable
from stores.recovery import count_indexed
from stores.tables import Message, new_id

SHORTEST_KEY = 32
EMBEDDED_CHUNKS = EMBEDDED_MEMORIES = 100_000  # the size that benchmarks/scale.py measures
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
STALLED_SECONDS = 600
TOKENS_OF_A_QUOTED_REPLY, TOKENS_OF_A_WRITTEN_REPLY = (300, 2), (3000, 200)  # read and written, typically
SLOW_REPLY_SECONDS = 30
KNOWN_PASSAGE = "Returns are free within 30 days. Sale items cannot be returned. Exports need the Pro plan."
KNOWN_CASES = {  # whether each should be sent
    "You can return an item for free within 30 days.": True,
    "To export, you need to be on the Pro plan.": True,
    "You can return sale items.": False,
    "Exports are included in every plan.": False,
}


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "failed"]
    message: str


async def examine(desk: Desk) -> list[Finding]:
    findings = [await to_thread(check, desk) for check in (_settings, _profile, _database, _index, _jobs)]
    findings += await to_thread(_languages, desk)
    findings += [
        await _mcp(desk, server) for server in desk.profile_file.profile().mcp if server.url[0] != "/"
    ]
    findings += [Finding(*each) for each in await to_thread(check_mail, desk.settings)]
    if desk.models is None:
        return [*findings, Finding("model", "ok", "None is set, so answers are quotations.")]
    findings += await _model(desk, desk.models)
    with suppress(ModelUnavailable):  # which has just been reported
        _, writes = await desk.parts.strategy(desk.settings.strategy)
        findings += [await _judge(desk)] if writes else []
    return findings


def _settings(desk: Desk) -> Finding:
    for name in ("api_key", "signing_key"):
        given, variable = getattr(desk.settings, name), f"FRONTDESK_{name.upper()}"
        if given and len(given) < SHORTEST_KEY:
            return Finding("settings", "warning", f"{variable} is short; use `openssl rand -hex 32`.")
        if not given and desk.database.is_postgres:
            return Finding("settings", "warning", f"Set {variable}, or each machine makes up its own.")
    return Finding("settings", "ok", "All are valid.")


def _profile(desk: Desk) -> Finding:
    problem = desk.profile_file.problem()
    return Finding(
        "profile",
        "failed" if problem else "ok",
        problem or "It can be read." if desk.settings.profile else "None is set.",
    )


async def _mcp(desk: Desk, server: McpServer) -> Finding:
    host = urlsplit(server.url).hostname
    if server.token_variable and not os.environ.get(server.token_variable):
        return Finding("mcp", "failed", f"{server.token_variable}, the token for {host}, is not set.")
    if problems := await desk.catalogue.read(server):
        return Finding("mcp", "failed", f"At {host}, {'; '.join(problems)}.")
    return Finding("mcp", "ok", f"{host} has {', '.join(server.tools)}.")


def _database(desk: Desk) -> Finding:
    if desk.database.bypasses_row_security():
        fix = "This role bypasses row-level security; put a plain role in FRONTDESK_DATABASE_URL."
        return Finding("database", "warning", fix)
    kind = "PostgreSQL, with row-level security" if desk.database.is_postgres else "SQLite"
    return Finding("database", "ok", f"{kind}.")


def _index(desk: Desk) -> Finding:
    chunks, memories = count_indexed(desk.database)
    try:
        is_short = desk.index.lacks(chunks=chunks, memories=memories)
    except Unavailable as error:
        return Finding("index", "failed", f"{error} Check FRONTDESK_QDRANT_URL and FRONTDESK_QDRANT_API_KEY.")
    size = f"{chunks:,} chunks and {memories:,} memories"
    if is_short:
        return Finding("index", "failed", f"Qdrant lacks some of the {size}; run `frontdesk reindex`.")
    if not desk.settings.qdrant_url and (chunks > EMBEDDED_CHUNKS or memories > EMBEDDED_MEMORIES):
        fix = "It is time for a Qdrant server: set FRONTDESK_QDRANT_URL and run `frontdesk reindex`."
        return Finding("index", "warning", f"{size} make embedded mode slow. {fix}")
    if not chunks:
        return Finding("index", "warning", "There is no document yet; add some with `frontdesk ingest`.")
    return Finding("index", "ok", f"{size}, embedded by {desk.index.state().embedding_model}.")


def _languages(desk: Desk) -> list[Finding]:
    """Only if the documents, or many recent messages, are in a language that the embedder does not know."""
    newest = (
        select(Message.content).where(Message.role == "user").order_by(Message.created_at.desc()).limit(200)
    )
    with desk.database.staff() as session:
        written = Counter(filter(None, map(language_of, session.scalars(newest))))
    ours = desk.knowledge.vocabulary(desk.index.state()).language
    others = {language for language, count in written.items() if count >= max(3, written.total() / 20)} | {
        ours
    }
    try:
        if others == {ENGLISH} or desk.index.embedder().is_multilingual():
            return []
    except Unavailable:
        return []
    names = ", ".join(sorted(NAMES[language] for language in others - {ENGLISH}))
    fix = f"Set FRONTDESK_EMBEDDING_MODEL={MULTILINGUAL_MODEL} and run `frontdesk reindex`."
    return [
        Finding(
            "languages",
            "warning",
            f"Customers or documents use {names}, and the embedder is not multilingual. {fix}",
        )
    ]


def _jobs(desk: Desk) -> Finding:
    if failed := desk.jobs.failed():
        fix = f"{len(failed)} failed, the last with: {failed[0].error} Retry them in the console's Insights."
        return Finding("jobs", "warning", fix)
    if (seconds := desk.jobs.longest_wait()) > STALLED_SECONDS:
        fix = f"One has waited {seconds / 60:.0f} minutes; start or add a worker and an ingest service."
        return Finding("jobs", "warning", fix)
    return Finding("jobs", "ok", "None has failed or stalled.")


async def _model(desk: Desk, models: Models) -> list[Finding]:
    route = models.routes[0]
    try:
        window = await models.longest_context()
    except httpx.HTTPStatusError:
        name = route.model.partition("/")[2]
        return [Finding("model", "failed", f"Ollama lacks {name}; run `ollama pull {name}` there.")]
    except httpx.HTTPError:
        fix = "`frontdesk up` starts one; for another, set FRONTDESK_MODEL_API_BASE."
        return [Finding("model", "failed", f"No Ollama answers at {route.api_base}. {fix}")]
    if window is None:
        context = Finding(
            "context",
            "warning",
            f"Unknown; check that the model takes {models.context_tokens:,} tokens, or set FRONTDESK_MODEL_CONTEXT.",
        )
    elif window < models.context_tokens:
        context = Finding("context", "failed", f"The model takes less; set FRONTDESK_MODEL_CONTEXT={window}.")
    else:
        context = Finding("context", "ok", f"{models.context_tokens:,} of the model's {window:,} tokens.")
    try:
        await _try(models, "Say OK.")
    except ModelUnavailable as error:
        fix = "Check FRONTDESK_MODEL, and its _API_BASE, _API_KEY and _TIMEOUT."
        return [Finding("model", "failed", f"{error}. {fix}"), context]
    speed = [await _speed(desk, models)] if route.is_ollama else []
    return [Finding("model", "ok", f"{route.model} answers."), context, await _tools(desk, models), *speed]


async def _speed(desk: Desk, models: Models) -> Finding:
    """By Ollama's own clock, on a prompt that it cannot have cached."""
    route, (_, writes) = models.routes[0], await desk.parts.strategy(desk.settings.strategy)
    options = {"num_ctx": models.context_tokens, "num_thread": desk.settings.model_threads, "num_predict": 16}
    request = {
        "model": route.model.partition("/")[2],
        "messages": [user(f"{new_id()}\n{KNOWN_PASSAGE * 4}\nSay that again, in full.")],
        "options": {name: value for name, value in options.items() if value},
        "stream": False,
        "keep_alive": "1h",
    }
    try:
        async with httpx.AsyncClient(timeout=desk.settings.model_timeout) as client:
            timed = (await client.post(f"{route.api_base}/api/chat", json=request)).raise_for_status().json()
        reads, types = (
            timed[f"{part}_count"] / timed[f"{part}_duration"] * 1e9 for part in ("prompt_eval", "eval")
        )
    except (httpx.HTTPError, KeyError, ValueError, ZeroDivisionError):
        return Finding("speed", "warning", "Ollama did not say how fast the model is.")
    read, written = TOKENS_OF_A_WRITTEN_REPLY if writes else TOKENS_OF_A_QUOTED_REPLY
    seconds = read / reads + written / types
    found = f"It reads {reads:,.0f} tokens a second and writes {types:,.0f}, so a reply takes about {seconds:.0f} s."
    if seconds > SLOW_REPLY_SECONDS:
        return Finding(
            "speed", "warning", f"{found} Use a GPU or a smaller model, or set FRONTDESK_MODEL=none."
        )
    return Finding("speed", "ok", found)


async def _judge(desk: Desk) -> Finding:
    name, checker = desk.settings.check_model or desk.settings.model, await desk.checker()
    fix, case = "Set FRONTDESK_CHECK_MODEL to a model that can.", Case.of_passages("", [KNOWN_PASSAGE])
    try:
        report = await checker.check(" ".join(KNOWN_CASES), case, Usage(), in_full=True)
    except Unavailable as error:
        return Finding("judge", "failed", f"{name} cannot judge, so answers are quotations. {error} {fix}")
    sent = [verdict.passes for verdict in report.verdicts]
    if wrong := sum(map(ne, sent, KNOWN_CASES.values())):
        return Finding(
            "judge", "failed", f"{name} cannot judge: it got {wrong} of {len(sent)} known cases wrong. {fix}"
        )
    return Finding("judge", "ok", f"{name} got {len(sent)} known cases right.")


async def _tools(desk: Desk, models: Models) -> Finding:
    try:
        calls = await _try(
            models,
            "Search the help articles for: refunds",
            tools=tool_schemas({Search.tool: Search}, Profile()),
        )
    except (ModelUnavailable, ToolsRefused):
        calls = []
    can = any(call.arguments for call in calls)
    strategy, writes = await desk.parts.strategy(desk.settings.strategy)
    if writes and not can:
        return Finding("tools", "failed", "The model made no tool call; set FRONTDESK_STRATEGY=guided.")
    found, size = (
        f"The model made {'a' if can else 'no'} tool call. The strategy is {strategy}.",
        await models.size(),
    )
    if size == "unknown" and desk.settings.strategy == "auto":
        fix = "Set FRONTDESK_STRATEGY=tools if it has 7B parameters or more, and else to guided."
        return Finding("tools", "warning", f"{found} Its size cannot be told from here. {fix}")
    if size == "too small" and not writes:
        return Finding(
            "tools",
            "warning",
            f"{found} Under 3B parameters, a model has no part in replies; choose a larger one.",
        )
    return Finding("tools", "ok", found)


async def _try(models: Models, text: str, **options: Any) -> list[Call]:
    return (await models.reply([{"role": "user", "content": text}], Usage(), **options))[1]
