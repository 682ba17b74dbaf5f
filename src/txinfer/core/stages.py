"""Starting one command as a program of its own, as the executables in `bin/` do."""

import pkgutil
import sys

from txinfer.core.errors import BAD_INPUT


def run_stage(command: str) -> None:
    """Run the command named `module:function`. This module needs nothing but Python, so it can say
    what else is missing."""
    try:
        from txinfer.core.commands import command_group

        app = command_group()
        app.command()(pkgutil.resolve_name(command))
        app()
    except ModuleNotFoundError as error:
        print(
            f"Error: {sys.executable} lacks the package '{error.name}'. "
            "In the txinfer folder, run: make install",
            file=sys.stderr,
        )
        sys.exit(BAD_INPUT)
