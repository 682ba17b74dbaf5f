"""Weighted and per-mode F1 on the 106 real labelled transcriptomes, with and without holding out species."""

import os
from pathlib import Path

import pandas as pd

from txinfer import trophic

SEEDS = (0, 1, 2)
RUNS = {
    "recipe, species ignored, 30 splits": [{"preset": "published", "folds": 30}],
    "recipe, one species out at a time": [{"select": False, "tune": False, "folds": 1000}],
    "XGBoost, nested": [{"seed": seed} for seed in SEEDS],
    "random forest, nested": [{"seed": seed, "learner": "random-forest"} for seed in SEEDS],
}


def main() -> None:
    folder = Path(os.environ["TXINFER_TEST_DATA"], "trophic/labelled")
    table, labels = folder / "testTranscriptomes.csv", folder / "testTranscriptomes_labels.csv"
    for name, runs in RUNS.items():
        scores = pd.concat(
            trophic.evaluate(table, labels=labels, min_pfams=50, **run)["scores"] for run in runs
        )
        means = scores.groupby("class", sort=False)[["f1", "se", "accuracy", "mean_probability"]].mean()
        each = scores.loc[scores["class"] == "weighted", "f1"].round(2).tolist()
        print(f"{name}: {each}\n{means.round(2).to_string(index_names=False)}\n", flush=True)


if __name__ == "__main__":
    main()
