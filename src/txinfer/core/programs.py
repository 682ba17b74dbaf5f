"""Running the outside programs that some stages wrap."""

import subprocess
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from txinfer.core.errors import InputError

_LINES_QUOTED = 4


def run_program(command: Sequence[object], folder: Path, bad_input: Collection[int] = ()) -> str:
    """Run in `folder` and return what was printed. The exit codes in `bad_input` blame the user's files."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode in bad_input:
        last_lines = " ".join([line for line in done.stdout.splitlines() if line.strip()][-_LINES_QUOTED:])
        raise InputError(f"{command[0]} stopped: {' '.join(last_lines.split())}", fix="Mend what it names")
    if done.returncode:
        # The scheduler must see a kill as one, so that it can retry with more memory.
        print(done.stdout, file=sys.stderr)
        sys.exit(128 - done.returncode if done.returncode < 0 else done.returncode)
    return done.stdout
