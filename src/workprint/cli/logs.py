"""The server's log: one JSON object on each line of stderr, with no candidate's text and no token."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import msgspec

_FIELDS = ("method", "route", "status", "ms")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        line |= {name: getattr(record, name) for name in _FIELDS if hasattr(record, name)}
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote a candidate's data, so only its type and stack are logged.
            frames = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
            line |= {"error": type(error).__name__, "stack": frames + getattr(error, "worker_stack", [])}
        return msgspec.json.encode(line).decode()


LOG_CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"workprint": {"level": "INFO"}},
}
