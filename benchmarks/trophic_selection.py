"""Feature selection on one set of 229 x 7,792, against permuting every column with XGBoost and scikit-learn.

The baseline takes many minutes, so it runs on the first of the ten splits and is multiplied by ten.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from timing import check, finish
from trophic_tables import FEATURES, pfam_names, simulated_tpm
from xgboost import XGBClassifier

from txinfer.trophic.develop import selection, splits
from txinfer.trophic.develop.labelled import Labelled
from txinfer.trophic.model.learners import fit_trees
from txinfer.trophic.settings import LearnerSettings


def main() -> None:
    modes = np.repeat([0, 1, 2], [44, 85, 100])
    values = simulated_tpm(np.random.default_rng(0), modes).astype(np.float32)
    data = Labelled(
        Path(),
        values,
        pfam_names(),
        pd.DataFrame({"species": [""] * len(modes)}),
        np.eye(3, dtype=bool)[modes],
        values,
    )
    learnt, tested = splits.shuffled(modes, None, selection.SPLITS, seed=0)[0]

    def shuffle(column: int) -> np.ndarray:
        return selection.permutation(0, 0, column, len(tested))

    started = time.process_time()
    model = XGBClassifier(
        n_estimators=100, max_depth=3, learning_rate=0.1, tree_method="exact", base_score=0.5, n_jobs=1
    )
    model.fit(values[learnt], modes[learnt])
    scores = []
    for column in [None, *range(values.shape[1])]:
        rows = values[tested]
        if column is not None:
            rows[:, column] = rows[shuffle(column), column]
        scores.append(f1_score(modes[tested], model.predict(rows), average="weighted"))
    baseline = selection.SPLITS * (time.process_time() - started)
    trees = fit_trees(values[learnt], modes[learnt], LearnerSettings(trees=100))
    difference = selection.decreases(trees, values[tested], modes[tested], shuffle) - (
        1 - np.array(scores[1:]) / scores[0]
    )

    print(f"every column: {baseline:.0f} s CPU")
    speed = {}
    for name, published in (("published", True), ("default", False)):
        started = time.process_time()
        found = selection.mean_decrease(data, LearnerSettings(), published, threads=1).round(4) > 0
        speed[name] = baseline / (time.process_time() - started)
        print(
            f"{name}: {baseline / speed[name]:.1f} s CPU, {speed[name]:.1f}x; "
            f"{found.sum()} selected, {found[:FEATURES].sum()} of them planted"
        )
    finish(
        check("largest difference in a score", np.abs(difference).max(), highest=1e-12),
        check("speed of the default", speed["default"], lowest=10),
    )


if __name__ == "__main__":
    main()
