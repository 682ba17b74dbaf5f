"""Building the Stan program with PyStan; and, when run as a module, drawing one chain from it."""

import contextlib
import importlib.resources
import os
import sys
from pathlib import Path
from typing import Any

import httpstan.cache
import httpstan.models
import numpy as np
import stan

from txinfer.core.provenance import read_record


def build(data: dict[str, Any], scratch: Path, seed: int = 0) -> Any:
    """The compiled program stays in httpstan's cache, if that can be written. The user's draws do not."""
    code = importlib.resources.files(__package__).joinpath("model.stan").read_text()
    if httpstan.models.calculate_model_name(code) not in httpstan.cache.list_model_names():
        nearest = next(
            folder for folder in httpstan.cache.model_directory("models/_").parents if folder.exists()
        )
        if not os.access(nearest, os.W_OK):
            os.environ["XDG_CACHE_HOME"] = str(scratch)
    httpstan.cache.fit_path = lambda name: scratch / f"{name.rpartition('/')[2]}.gz"
    with contextlib.chdir(scratch):  # the compiler leaves 80 MB in a `build` folder wherever it is run
        return stan.build(code, data, seed)


def _draw_chain(job_file: Path) -> None:
    job = read_record(job_file)
    program = build(read_record(job_file.with_name("data.json")), job_file.parent, job["seed"])
    if job["draws"]:
        fit = program.sample(
            num_chains=1, num_warmup=job["warm_up"], num_samples=job["draws"], init=[job["start"]]
        )
        np.save(
            job_file.with_suffix(".npy"),
            np.vstack([fit[name] for name in ("theta", "t", "lp__", "divergent__")]),
        )


if __name__ == "__main__":
    _draw_chain(Path(sys.argv[1]))
