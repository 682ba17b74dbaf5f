"""Starting one command as a program of its own, as the executables in `bin/` do."""

import os
import pkgutil
import sys
from typing import NoReturn

from txinfer.core.errors import BAD_INPUT, in_image
from txinfer.core.provenance import source_digest


def run_stage(command: str) -> None:
    """Run the command named `module:function`. This module needs nothing but Python, so it can say
    what else is missing."""
    # The task's results would be cached, and resumed, as those of the pipeline's code.
    if os.environ.get("TXINFER_SOURCE", "") not in ("", source_digest()):
        _stop(
            "This image holds other code than the pipeline. Build it again with containers/build"
            if in_image()
            else "txinfer's code changed during the run. Start it again"
        )
    try:
        from txinfer.core.commands import command_group

        app = command_group()
        app.command()(pkgutil.resolve_name(command))
        app()
    except ModuleNotFoundError as error:
        _stop(f"{sys.executable} lacks the package '{error.name}'. In the txinfer folder, run: make install")


def _stop(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
