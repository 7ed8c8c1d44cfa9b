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
_ORDER = r"(?:generate|create|provide|give|write|suggest|summari[sz]e|produce|make|analy[sz]e|(?:reply|respond) with|come up with)\b"
_LABEL = r"\b(?:title|(?:a|the|short) name|tags|follow-up (?:questions|prompts)|summary)\b"
_CHAT = re.compile(
    r"(?i)\b(?:conversations?|chat|dialog(?:ue)?|discussion|thread|(?:the|first|these|following|previous|user's) messages?)\b"
    r"|对话|会话|这句话"
)
_TASK = re.compile(
    rf"(?im)(?:^|[.,:] )(?:please |you will |your task is to )?(?:{_ORDER}(?! each| every)[^?]{{0,150}}{_LABEL}|summari[sz]e (?:the|this|our)\b)"
    r"|总结|(?:生成|返回)[^。\n]{0,60}(?:标题|主题)"
)
_FORM = re.compile(
    r"(?i)\b(?:\d+|three|four|five|six|ten)[ -](?:words?|characters)\b|\b(?:no|without|not use)\b[^.\n]{0,30}\b(?:punctuation|quotes|quotation)"
    r"|\b(?:only (?:return|output)|(?:return|output|reply|respond)(?: with)? only|title case|json)\b|字以内|不要标点"
)
# A client gives orders. A customer asks, or speaks of themselves, outside any chat that the prompt quotes.
_OF_A_PERSON = re.compile(r"(?i)\b(?:I|me|my)\b|[?？]|我")
_QUOTED = re.compile(
    r"""(?im)^\W*(?:user|human|ai|assistant)\W*:.*|```[\s\S]*?```|"[^"]*"|<(\w+)>[\s\S]*?</\1>|:\s*\n[\s\S]*"""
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
        is_a_task = all(sign.search(prompt) for sign in (_TASK, _CHAT, _FORM))
        if is_a_task and not _OF_A_PERSON.search(_QUOTED.sub("", prompt)):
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
