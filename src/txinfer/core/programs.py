"""Running the outside programs that some stages wrap."""

import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from txinfer.core.errors import InputError

_LINES_QUOTED = 4
# How C++, libc, HMMER and SPAdes, whose script hides its children's exit codes, say so.
_OUT_OF_MEMORY = re.compile(
    r"bad_alloc|cannot allocate memory|unable to allocate|malloc of size \d+ failed"
    r"|OS return value: (-9|12)\b",
    re.IGNORECASE,
)


def run_program(
    command: Sequence[object],
    folder: Path,
    bad_input: Collection[int] = (),
    succeeded: Callable[[str], bool] | None = None,
) -> str:
    """Run in `folder`, and return what it printed. The exit codes in `bad_input` blame the user's files;
    `succeeded` may overrule one."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if not done.returncode or (succeeded and succeeded(done.stdout)):
        return done.stdout
    if done.returncode == -signal.SIGKILL or _OUT_OF_MEMORY.search(done.stdout):
        print(done.stdout, file=sys.stderr)
        raise MemoryError(f"{command[0]} was killed, or ran out of memory")
    if done.returncode in bad_input:
        last_lines = " ".join([line for line in done.stdout.splitlines() if line.strip()][-_LINES_QUOTED:])
        raise InputError(f"{command[0]} stopped: {' '.join(last_lines.split())}", fix="Mend what it names")
    print(done.stdout, file=sys.stderr)
    sys.exit(128 - done.returncode if done.returncode < 0 else done.returncode)


def program_version(program: str, flag: str) -> str:
    printed = subprocess.run([program, flag], capture_output=True, text=True)
    return next(iter(re.findall(r"\d+\.\d[\w.]*", printed.stdout + printed.stderr)), "unknown")


@contextmanager
def scratch_beside(target: Path) -> Iterator[Path]:
    """A working folder on the output's file system, since /tmp is often small."""
    with tempfile.TemporaryDirectory(dir=target.absolute().parent) as name:
        yield Path(name)


def linked(folder: Path, files: Sequence[Path], pattern: str) -> list[str]:
    """Links with plain, numbered names, for programs that put names into shell scripts or lists."""
    names = [pattern.format(number) for number in range(len(files))]
    for name, path in zip(names, files, strict=True):
        (folder / name).symlink_to(path.absolute())
    return names
