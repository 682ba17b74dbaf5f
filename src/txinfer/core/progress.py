"""Progress of long work: a bar on a terminal, plain log lines elsewhere."""

import logging
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 10.0

_SHOWING = threading.Lock()

log = logging.getLogger(__name__)


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield the items, and show how many of `total` are done, unless they are part of other tracked work."""
    if not _SHOWING.acquire(blocking=False):
        yield from items
        return
    try:
        yield from _shown(items, description, total)
    finally:
        _SHOWING.release()


def _shown(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    if sys.stderr.isatty():
        from rich import console, markup, progress

        yield from progress.track(
            items, markup.escape(description), total, console=console.Console(stderr=True), transient=True
        )
        return
    last_line = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            log.info("%s: %d of %d", description, done, total)
            last_line = time.monotonic()
