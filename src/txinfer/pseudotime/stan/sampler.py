"""The Stan engine. Each chain has a process of its own, since PyStan takes every core and an event loop."""

import logging
import re
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.core.provenance import write_record
from txinfer.pseudotime.model import priors
from txinfer.pseudotime.model.chains import Chains

_KILLED = re.compile("BrokenProcessPool|Killed signal")
_BOUNDS = {priors.REAL: 0, priors.EXP: 1, priors.SOFTPLUS: 1, priors.UNIT: 2, priors.RAMP: 2}

log = logging.getLogger(__name__)


def stan_data(model: priors.Model, expression: Floats) -> dict[str, Any]:
    order = np.argsort(-expression, axis=1, kind="stable")  # detected, undetected, NaN
    link, family, first, second = model.priors.T
    data = {
        "published": int(model.published),
        "N": expression.shape[1],
        "G": len(expression),
        "shape": model.shapes,
        "trace": model.trace,
        "least_variance": model.least_variance,
        "cell": order + 1,
        "y": np.nan_to_num(np.take_along_axis(expression, order, axis=1)),
        "detected": (expression > 0).sum(axis=1),
        "measured": (expression >= 0).sum(axis=1),
        "P": len(link),
        "family": family.astype(int),
        "first": first,
        "second": second,
        "bounds": [_BOUNDS[int(each)] for each in link],
    }
    return {name: np.asarray(value).tolist() for name, value in data.items()}


@dataclass
class Stan:
    """A `Sampler`, whose values are the gene parameters and then the cells' times."""

    model: priors.Model
    expression: Floats
    starts: Floats
    """[chain, value]"""
    scratch: Path
    rng: np.random.Generator
    threads: int | None

    def __call__(self, draws: int, earlier: Chains | None, origins: Sequence[int]) -> Chains:
        if earlier is None:
            write_record(self.scratch / "data.json", stan_data(self.model, self.expression))
            log.info("Building the Stan program. The first time, this takes a minute and 2 GB.")
            self._run({"seed": 0, "draws": 0})
        starts = self.starts if earlier is None else earlier.values[list(origins), -1]
        count = len(self.model.priors)
        jobs = [
            {
                "seed": seed,
                "draws": draws,
                "warm_up": min(max(draws // 2, 150), 500),
                "start": {"theta": start[:count].tolist(), "t": start[count:].tolist()},
            }
            for start, seed in zip(starts, self.rng.integers(1, 2**31, len(starts)).tolist(), strict=True)
        ]
        files = track(ordered_map(self._run, jobs, self.threads), "Stan's chains", len(jobs))
        drawn = np.array([np.load(file).T for file in files])
        return Chains(drawn[:, :, :-2], drawn[:, :, -2], drawn[:, :, -1])

    def _run(self, job: dict[str, Any]) -> Path:
        file = self.scratch / f"{job['seed']}.json"
        write_record(file, job)
        command = [sys.executable, "-m", f"{__package__}.program", str(file)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        # A killed chain ends its process; a killed worker or compiler is named in PyStan's last words.
        if done.returncode == -signal.SIGKILL or (done.returncode and _KILLED.search(done.stderr)):
            raise MemoryError("Stan was killed, probably for lack of memory")
        if done.returncode:
            last_words = done.stderr.strip().rpartition("\n")[2][-500:]
            raise OSError(f"PyStan failed with exit code {done.returncode}: {last_words}")
        return file.with_suffix(".npy")
