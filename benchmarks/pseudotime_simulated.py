"""Pseudotime on simulated experiments: rank correlation with the truth, and how often 95% intervals hold it.

python benchmarks/pseudotime_simulated.py
"""

import logging

import numpy as np
import pandas as pd
from timing import check, finish

from txinfer import pseudotime
from txinfer.pseudotime.demo import recovery
from txinfer.pseudotime.markers import Kind
from txinfer.pseudotime.model.chains import NotConvergedError
from txinfer.pseudotime.simulate import EXPERIMENTS, simulate

MOST_DRAWS = 2000  # so that one slow fit does not take most of the time
SEEDS = range(1000, 1005)  # none of these took part in choosing the model

logging.disable(logging.WARNING)
rows = []
for number, experiment in enumerate(EXPERIMENTS):
    for seed in SEEDS:
        truth = simulate(seed + 100 * number, experiment=experiment)
        table = truth.expression
        panel = {
            kind.value: [marker.gene for marker in truth.markers if marker.kind is kind] for kind in Kind
        }
        summed = (table - table.mean()) / table.std() @ [marker.sign for marker in truth.markers]
        row = {
            "experiment": experiment,
            "z-scores": np.corrcoef(summed.rank(), truth.cell_times.argsort().argsort())[0, 1],
        }
        row["published"] = recovery(
            pseudotime.fit(table, preset="published", engine="laplace", **panel), truth
        )[0]
        _, row["cells, laplace"], row["genes, laplace"] = recovery(
            pseudotime.fit(table, engine="laplace", **panel), truth
        )
        try:
            row["default"], row["cells"], row["genes"] = recovery(
                results := pseudotime.fit(table, max_draws=MOST_DRAWS, **panel), truth
            )
            row["flagged"] = (results.genes["check"] != "ok").mean()
        except NotConvergedError as error:
            print(experiment, seed, str(error)[:200])
        rows.append(row)
        print(".", end="", flush=True)
results = pd.DataFrame(rows).set_index("experiment")
print("", results.dropna().groupby("experiment", sort=False).mean().round(3).to_string(), sep="\n")
print(f"{results['default'].isna().sum()} of {len(results)} fits needed more draws, and are left out")
finish(
    *(check(f"coverage of {name}", results[name].mean(), 0.90, 0.98) for name in ("cells", "genes")),
)
