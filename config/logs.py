"""Log lines as JSON objects, for `log_format = "json"`."""

import json
import logging
import sys
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def use_json_logs() -> None:
    root = logging.getLogger()
    for handler in root.handlers or [logging.StreamHandler()]:
        handler.setFormatter(JsonFormatter())
        root.addHandler(handler)
        handler.setLevel(min(handler.level, logging.INFO))
    root.setLevel(logging.WARNING)
    for name in ("silkline", "webapp"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("scrapy").setLevel(logging.WARNING)


def logs_are_json() -> bool:
    return any(isinstance(handler.formatter, JsonFormatter) for handler in logging.getLogger().handlers)


def say(line: str, **fields: object) -> None:
    """A line for the operator, on stderr."""
    if logs_are_json():
        logging.getLogger("silkline").info("%s", line, extra={"fields": fields})
    else:
        print(line, file=sys.stderr, flush=True)
