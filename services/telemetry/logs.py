"""Logs that hold ids and never a customer's words."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

OURS = ("agent", "kb_ingest", "services", "stores")
# These write prompts, memories or addresses into their messages.
MUTED = ("LiteLLM", "LiteLLM Router", "mem0", "httpx", "openai", "uvicorn.access", "py.warnings")


class Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
        }
        if record.exc_info and (kind := record.exc_info[0]):
            # An exception's own message may quote its input, so only its kind and place are kept.
            entry["error"] = "".join(traceback.format_tb(record.exc_info[2])) + kind.__name__
        if self._as_json:
            return json.dumps(entry)
        return f"{entry['level']}: {entry['message']}\n{entry.get('error', '')}".strip()


def set_up_logs(*, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=as_json))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO if as_json else logging.WARNING)
    for name in MUTED:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        logging.getLogger(name).disabled = True
