"""The defaults on the published split and on later loops. Usage: loops_accuracy.py DATA [PART]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from timing import check, finish

from txinfer import loops
from txinfer.loops.evaluation import scores, splits, trials
from txinfer.loops.library import library_files, read_library
from txinfer.loops.recipe import read_recipe
from txinfer.loops.settings import Kind, Split, SplitSettings

_SEEDS = range(3)


def published(data: Path, fragments: bool = False) -> list[bool]:
    """With and without the shared sequences in training, as two folds, so that they share any pretraining."""
    tables = [data / "split_2017_len13", *(sorted(data.glob("loops_2017/put.*")) if fragments else [])]
    solved, _ = read_library(library_files(tables), keep_broken=True)
    ways = [SplitSettings(Split.SETS, drop_shared=drop) for drop in (False, True)]
    parts = [splits.split(solved, [Kind.CANONICAL, Kind.PUTATIVE], way, None, 0)[0][0] for way in ways]
    found = trials.try_recipe("model", read_recipe(None, False), parts, _SEEDS, None).residues
    residues = pd.concat([found, trials.try_baselines(parts, _SEEDS, None)], ignore_index=True)
    errors = {}
    for title, fold in (("as published", 1), ("without shared sequences", 2)):
        by_loop = scores.of_loops(residues[residues["fold"] == fold])
        errors[title] = by_loop.groupby(["method", "seed"])["x_mse"].mean().unstack()
        print(f"x MSE by seed, {title}", errors[title].round(3), sep="\n")
    name = f"x MSE, {'pretrained on put' if fragments else 'on can alone'}"
    return [check(name, errors["as published"].loc["model"].mean(), highest=1.3)]


def late(data: Path) -> list[bool]:
    tables = [data / "cdr3_observations.csv", data / "loops_2017"]
    only = data / "late_test_sequences.csv"
    with tempfile.TemporaryDirectory() as out:
        summary = loops.evaluate(tables, out, date="2017-04-30", test_sequences=only, repeats=2)
        calibration = pd.read_table(Path(out) / "calibration.tsv")
    print(summary.to_string(index=False))
    own = summary.set_index(["subset", "method"]).loc["sequences", "model"]
    return [
        check("mean RMSD", own["rmsd"], highest=1.75),
        check("shortest step", own["shortest_step"], 3.7),
        check("longest step", own["longest_step"], highest=3.9),
        check("observed / expected error", own["error_ratio"], 0.8, 1.2),
        *(check(f"  in fifth {row.fifth}", row.ratio, 0.8, 1.2) for row in calibration.itertuples()),
    ]


if __name__ == "__main__":
    named = {"published": published, "pretrained": partial(published, fragments=True), "late": late}
    chosen = [named[name] for name in sys.argv[2:] or named]
    finish(*(met for each in chosen for met in each(Path(sys.argv[1]) / "loops")))
