"""Measuring whole commands, and holding figures against their targets."""

import math
import statistics
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

TXINFER = [sys.executable, "-m", "txinfer"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB"


def run_once(command: Sequence[object]) -> Cost:
    # GNU time, because a child started from here would report this process's peak memory as its own.
    timed = ["time", "-f", "%e %U %S %M", *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    wall, user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Cost(wall, user + system, kilobytes / 1000)


def median_runs(*commands: Sequence[object], repeats: int = 3) -> list[Cost]:
    """Run the commands in turn. A first round, which fills the file and kernel caches, is not counted."""
    rounds = [[run_once(command) for command in commands] for _ in range(repeats + 1)][1:]
    return [Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]


def check(name: str, value: float, lowest: float = -math.inf, highest: float = math.inf) -> bool:
    met = lowest <= value <= highest
    bounds = [f"{word} {b:g}" for word, b in (("at least", lowest), ("at most", highest)) if math.isfinite(b)]
    print(f"{name}: {value:.3g} (target: {', '.join(bounds)}) {'met' if met else 'MISSED'}")
    return met


def finish(*met: bool) -> None:
    sys.exit(0 if all(met) else 1)
