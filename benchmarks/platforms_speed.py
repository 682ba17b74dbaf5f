"""The normalizations, voom and the study at the paper's size: 16,000 genes by 520 samples, simulated.

python benchmarks/platforms_speed.py methods    (needs: pip install qnorm)
python benchmarks/platforms_speed.py study
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from timing import TXINFER, check, finish, run_once

from txinfer.core.parallel import one_blas_thread
from txinfer.core.tables import write_matrix, write_table
from txinfer.platforms.methods import transformers as t
from txinfer.platforms.simulate import simulate
from txinfer.platforms.statistics.linear import fit_genes, moderated_t
from txinfer.platforms.statistics.voom import voom

R_SECONDS = {"NPN": 3.4, "Z": 3.7, "TDM": 58.7, "voom and limma": 5.9}  # measured on another machine

truth = simulate(100, samples=520, genes=16_000, subtypes=5, effect=0.4)


def seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return statistics.median(times[1:])


@one_blas_thread()
def methods() -> list[bool]:
    import qnorm

    array, counts = (np.ascontiguousarray(each.T, float) for each in (truth.array, truth.rnaseq))
    design = np.column_stack([np.ones(520), np.arange(520) % 2])

    def with_voom() -> object:
        logs, weights = voom(counts, design)
        return moderated_t(fit_genes(logs, design, weights))

    jobs = {
        "NPN": lambda: t.Nonparanormal().fit_transform(counts),
        "Z": lambda: t.ZScore().fit_transform(counts),
        "TDM": lambda: t.TrainingDistributionMatcher().fit_transform(counts, reference=array),
        "voom and limma": with_voom,
    }
    met = []
    for name, values in (("arrays", array), ("counts", counts)):
        ours = seconds(lambda values=values: t.QuantileNormalizer().fit_transform(values))
        theirs = seconds(lambda values=values: qnorm.quantile_normalize(values.T))
        met.append(
            check(f"QN of {name}, {ours:.2f} s against qnorm's {theirs:.2f} s", theirs / ours, lowest=2)
        )
    for name, job in jobs.items():
        ours = seconds(job)
        met.append(
            check(f"{name}, {ours:.2f} s against R", R_SECONDS[name] / ours, 100 if name == "TDM" else 5)
        )
    return met


def study() -> list[bool]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_matrix(truth.array, folder / "array")
        write_matrix(truth.rnaseq, folder / "rnaseq")
        write_table(truth.labels, folder / "labels")
        flags = [f"--{name}={folder / name}" for name in ("array", "rnaseq", "labels")]
        command = [*TXINFER, "platforms", "study", *flags, "--repeats=1", "--methods=log,npn,qn,tdm,z"]
        cost = run_once([*command, "-o", folder / "out"])
        print(cost, (folder / "out/methods.tsv").read_text(), sep="\n")
    return [check("CPU minutes", cost.cpu / 60, highest=35)]


finish(*{"methods": methods, "study": study}[sys.argv[1]]())
