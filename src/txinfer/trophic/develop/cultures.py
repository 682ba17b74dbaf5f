"""Scoring a saved model on cultures that it was not trained on."""

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.trophic.develop.labelled import USED, Labelled
from txinfer.trophic.model.ensemble import probabilities
from txinfer.trophic.model.store import Model
from txinfer.trophic.modes import MODES, PHOT, PROBABILITIES

SCORED = "scored"


def score_cultures(data: Labelled, model: Model) -> dict[str, pd.DataFrame]:
    """A replicate is right if its label accepts the call. A condition is right if all its replicates are."""
    chances = probabilities(model.trees, data.values)
    called = chances.argmax(axis=1)
    status = data.rows["status"].mask(
        data.rows["sample"].isin(model.training["samples"]), "in the model's training rows"
    )
    scored = (status == USED).to_numpy()
    if not scored.any():
        fates = "; ".join(f"{name}: {count}" for name, count in status.value_counts().items())
        raise InputError(
            f"no row can be scored ({fates})",
            file=data.file,
            fix="Give labelled cultures that are new to the model",
        )
    rows = data.rows.assign(
        status=status.mask(scored, SCORED),
        prediction=np.array(MODES)[called],
        **dict(zip(PROBABILITIES, chances.T, strict=True)),
        right=pd.Series(data.accepted[np.arange(len(called)), called], data.rows.index, "boolean").where(
            scored
        ),
    )
    judged = rows[scored].assign(always_phot=data.accepted[scored, PHOT])
    # A row without a condition is one by itself.
    judged["condition"] = judged["condition"].where(judged["condition"] != "", judged["sample"])
    conditions = judged.groupby(["organism", "condition", "label"], sort=False).agg(
        replicates=("right", "size"),
        replicates_right=("right", "sum"),
        right=("right", "all"),
        always_phot=("always_phot", "all"),
    )
    summary = pd.DataFrame(
        {
            "unit": unit,
            "right": table["right"].sum(),
            "of": len(table),
            "right_if_always_phot": table["always_phot"].sum(),
        }
        for unit, table in (("replicate", judged), ("condition", conditions))
    )
    return {
        "culture_scores": summary.assign(accuracy=summary["right"] / summary["of"]),
        "conditions": conditions.drop(columns="always_phot").reset_index(),
        "cultures": rows,
    }
