"""Log lines: readable on a terminal, JSON anywhere else. They hold no secrets and no messages."""

import logging
import sys
import traceback
from collections.abc import Iterator

import structlog
from structlog.typing import EventDict, ExcInfo, Processor

log: structlog.stdlib.BoundLogger = structlog.get_logger("rumbo")

# Their text is about the code. That of others often quotes the row, the input or the address.
_SAFE_TO_QUOTE = (AttributeError, ImportError, NameError)
_SAFE_DETAILS = ("errno", "sqlstate", "table_name", "column_name", "constraint_name")


def _describe(error: BaseException, seen: set[int]) -> Iterator[str]:
    if id(error) in seen:
        return
    seen.add(id(error))
    earlier = error.__cause__ or error.__context__
    for other in (*getattr(error, "exceptions", ()), *([earlier] if earlier else ())):
        yield from _describe(other, seen)
    yield from traceback.format_tb(error.__traceback__)
    details = [f"{name}={value}" for name in _SAFE_DETAILS if (value := getattr(error, name, None))]
    said = [str(error)] if isinstance(error, _SAFE_TO_QUOTE) else details
    yield " ".join([type(error).__qualname__, *said]) + "\n"


def _without_its_text(exc_info: ExcInfo) -> str:
    return "".join(_describe(exc_info[1], set()))


def _first_line(_logger: object, _method: str, event: EventDict) -> EventDict:
    """Libraries go on to print the objects that were involved, as asyncio does a failed task."""
    event["event"] = str(event["event"]).partition("\n")[0]
    return event


def configure_logging(level: str) -> None:
    shared: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.ExceptionRenderer(_without_its_text),
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
    renderer: Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer()
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=renderer, foreign_pre_chain=[_first_line, *shared]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("rumbo").setLevel(level.upper())
