"""Open WebUI names its user in a header, and sends prompts of its own beside the user's messages."""

import json
import time

from fastapi import Request, Response
from fastapi.responses import JSONResponse

NOTHING = "{}"  # its tasks ask for JSON, and it has a default for whatever is missing


def user(request: Request) -> str | None:
    return request.headers.get("X-OpenWebUI-User-Id")


def is_own_task(request: Request, message: str) -> bool:
    """A request for a title, tags or follow-up questions. Its default prompts share one frame."""
    is_default = message.startswith("### Task:") and "</chat_history>" in message
    return is_default or bool(request.headers.get("X-OpenWebUI-Task"))


def empty_completion(model: str, *, stream: bool) -> Response:
    head = {"id": "chatcmpl-task", "created": int(time.time()), "model": model}
    choice = {
        "index": 0,
        "delta" if stream else "message": {"role": "assistant", "content": NOTHING},
        "finish_reason": "stop",
    }
    if not stream:
        return JSONResponse({**head, "object": "chat.completion", "choices": [choice]})
    chunk = json.dumps({**head, "object": "chat.completion.chunk", "choices": [choice]})
    return Response(f"data: {chunk}\n\ndata: [DONE]\n\n", media_type="text/event-stream")
