"""Logging, to standard error. Events carry ids and counts, never users' text or secrets."""

import logging
import sys

import structlog

from bot.settings import ServiceSettings


def configure_logging(settings: ServiceSettings) -> None:
    renderer: structlog.typing.Processor
    if settings.log_format == "json":
        renderer = structlog.processors.JSONRenderer()
    else:
        renderer = structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty(), sort_keys=False)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ"),
            # A plain traceback: the richer ones print local variables.
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    # Libraries log whole requests at lower levels, and we report their failures ourselves.
    for library in ("apscheduler", "openai", "praw", "prawcore", "urllib3"):
        logging.getLogger(library).setLevel(logging.ERROR)
