"""Chat clients send prompts of their own beside their users' messages: for a title, tags or a summary."""

import json
import re
import time
from collections.abc import Sequence

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from services.api.shapes import Said

TITLE = "Support conversation"
READ_CHARACTERS = 2000  # at each end, since the conversation stands in the middle
# No list of clients stays whole. Their prompts all order a label for the chat itself, and dictate its form.
_ORDER = r"\b(?:generate|create|provide|give|write|suggest|summari[sz]e|produce|make|(?:reply|respond) with|come up with)\b"
_LABEL = r"\b(?:title|(?:a|the|short) name|tags|follow-up (?:questions|prompts)|summary)\b"
_CHAT = r"\b(?:conversations?|chat|dialog(?:ue)?|discussion|thread|(?:first|these|following|previous|user's) messages?)\b"
_TASK = re.compile(
    rf"(?i){_ORDER}(?=[^.?\n]{{0,150}}{_LABEL})[^.?\n]{{0,200}}{_CHAT}|\bsummari[sz]e (?:the|this|our) {_CHAT}"
    r"|(?:总结|生成|返回)[^。\n]{0,60}(?:标题|主题)"
)
_FORM = re.compile(
    r"(?i)\b(?:\d+|three|four|five|six|ten)[ -](?:words?|characters)\b|\b(?:no|without|not use)\b[^.\n]{0,30}\b(?:punctuation|quot)"
    r"|\b(?:only (?:return|output|reply|respond)|(?:return|output|reply|respond)(?: with)? only|title case|json)\b|字以内|标点"
)
_BRIEF = re.compile(r"(?is)(?=.{0,300}(?:\btitle\b|标题)).{0,1000}")


def reply_to_a_task(request: Request, messages: Sequence[Said]) -> str | None:
    """None for a customer's own message."""
    last = messages[-1].content
    if request.headers.get("X-OpenWebUI-Task") or (
        last.startswith("### Task:") and "</chat_history>" in last
    ):
        return "{}"  # Open WebUI asks for JSON, and has a default for whatever is missing
    # A client's standing instructions may mention a summary. Those of a task are short, and want a title.
    briefs = [
        each.content
        for each in messages[:1]
        if each.role in ("system", "developer") and _BRIEF.fullmatch(each.content)
    ]
    for text in (last, *briefs):
        prompt = f"{text[:READ_CHARACTERS]}\n{text[READ_CHARACTERS:][-READ_CHARACTERS:]}"
        if _TASK.search(prompt) and _FORM.search(prompt):
            return json.dumps({"title": TITLE}) if "json" in prompt.lower() else TITLE
    return None


def completion(model: str, content: str, *, stream: bool) -> Response:
    head = {"id": "chatcmpl-task", "created": int(time.time()), "model": model}
    choice = {
        "index": 0,
        "delta" if stream else "message": {"role": "assistant", "content": content},
        "finish_reason": "stop",
    }
    if not stream:
        return JSONResponse({**head, "object": "chat.completion", "choices": [choice]})
    chunk = json.dumps({**head, "object": "chat.completion.chunk", "choices": [choice]})
    return Response(f"data: {chunk}\n\ndata: [DONE]\n\n", media_type="text/event-stream")
