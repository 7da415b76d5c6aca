"""The log, on stderr: lines for a person, or JSON for a collector."""

import logging
import re

from pythonjsonlogger.json import JsonFormatter

from seed_agents.settings import Settings

# We log no secrets, but a library's error may quote a URL or a header.
_SECRET = re.compile(
    r"(?<=://)[^\s/@\"]+(?=@)|(?<=Bearer )[\w.~+/=-]+|(?<=/bot)\d+:[\w-]+|(?<=\?)[\w.%-]+=[^\s\"'\\]*"
)


class ScrubbingHandler(logging.StreamHandler):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("[hidden]", super().format(record))


def is_news(record: logging.LogRecord) -> bool:
    """Reflex warns, quoting the tab's token, of each update that was on its way when a tab closed."""
    return not str(record.msg).startswith("Attempting to send delta to disconnected client")


def configure_logs(settings: Settings) -> None:
    handler = ScrubbingHandler()
    if settings.log_format == "json":
        names = {"levelname": "level", "name": "logger", "exc_info": "error"}
        handler.setFormatter(
            JsonFormatter(["levelname", "name", "message"], rename_fields=names, timestamp="time")
        )
    else:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Below warnings, libraries log the addresses that they call.
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("seed_agents").setLevel(level)
    logging.getLogger("reflex.app").addFilter(is_news)
    logging.captureWarnings(True)
    # DBOS adds a handler of its own unless it finds one.
    logging.getLogger("dbos").addHandler(handler)
    logging.getLogger("dbos").propagate = False
