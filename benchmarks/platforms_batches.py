"""Kappa on held-out RNA-seq samples of real tumours: alone, in fives, and in batches of one subtype.

python benchmarks/platforms_batches.py DATA_FOLDER
"""

import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import train_test_split
from timing import check, finish

from txinfer import platforms
from txinfer.platforms.inputs.cohort import read_for_model
from txinfer.platforms.settings import GeneSettings, Platform
from txinfer.platforms.store import read_model

FOLDER = Path(sys.argv[1]) / "platforms/brca_matched"

array, rnaseq = (pd.read_table(FOLDER / f"{name}.tsv.gz", index_col=0) for name in ("array", "rnaseq_log"))
labels = pd.read_table(FOLDER / "labels.tsv", index_col=0)["subtype"]


def kappa(folder: Path, batches: list[list[str]]) -> float:
    """A batch that is refused, and a sample without a prediction, count as wrong."""
    model, found = read_model(folder), {}
    for batch in batches:
        matrix = read_for_model(rnaseq[batch], Platform.RNASEQ, None, GeneSettings(), model.genes)
        try:
            predicted = model.predictions(batch, *model.apply(matrix))["prediction"].fillna("none")
        except ValueError:
            predicted = ["none"] * len(batch)
        found |= dict(zip(batch, predicted, strict=True))
    refused[sum(each == "none" for each in found.values())] += 1
    return cohen_kappa_score(labels[list(found)], list(found.values()))


logging.disable(logging.WARNING)
rows, chosen, refused = [], Counter(), Counter()
for seed in range(10):
    training, holdout = train_test_split(
        list(labels.index), test_size=1 / 3, stratify=labels, random_state=seed
    )
    half = len(training) // 2
    with tempfile.TemporaryDirectory() as scratch:
        mixed, alone, calibrated = (Path(scratch) / name for name in "abc")
        fitted = platforms.fit(
            mixed, array=array[training[:half]], rnaseq=rnaseq[training[half:]], labels=labels.to_frame()
        )
        chosen[fitted.methods["method"][0]] += 1
        platforms.fit(alone, array=array[training], labels=labels.to_frame())
        platforms.calibrate(alone, rnaseq[training[half:]], calibrated, platform="rnaseq")
        rows.append(
            {
                "alone": kappa(mixed, [[sample] for sample in holdout]),
                "in fives": kappa(mixed, [holdout[at : at + 5] for at in range(0, len(holdout), 5)]),
                "by subtype": kappa(
                    mixed, [list(each) for each in labels[holdout].groupby(labels).groups.values()]
                ),
                "arrays, calibrated": kappa(calibrated, [holdout]),
            }
        )
table = pd.DataFrame(rows)
print(f"methods chosen: {dict(chosen)}; runs by samples refused: {dict(refused)}")
finish(*(check(name, mean, 0.67 if "calibrated" in name else 0.70) for name, mean in table.mean().items()))
