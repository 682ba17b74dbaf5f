"""From the trials' residues to the figures that compare them."""

import numpy as np
import pandas as pd

from txinfer.loops.evaluation.trials import PREDICTED, REGRESSED, TRUE

_LOOP = ["method", "seed", "loop"]
_BINS = 5


def distances(residues: pd.DataFrame, columns: list[str] = PREDICTED) -> np.ndarray:
    return np.linalg.norm(residues[columns].to_numpy() - residues[TRUE].to_numpy(), axis=1)


def of_loops(residues: pd.DataFrame) -> pd.DataFrame:
    """A row for each test loop, method and seed. MSEs leave out the first residue, as published."""
    free = np.where(residues["position"] > 1, 1.0, np.nan)
    squares = {f"{axis}_mse": (residues[axis] - residues[f"true_{axis}"]) ** 2 * free for axis in "xyz"}
    values = residues.assign(
        rmsd=distances(residues) ** 2,
        regressed_rmsd=distances(residues, REGRESSED) ** 2,
        **squares,
        error=distances(residues) * free,
        expected_error=residues["expected_error"] * free,
        step=np.linalg.norm(residues[PREDICTED].diff(), axis=1) * free,
    )
    means = ["rmsd", "regressed_rmsd", *squares, "error", "expected_error"]
    loops = values.groupby(_LOOP, sort=False).agg(
        **{name: (name, "first") for name in ("fold", "cdr3", "structure", "first", "shared")},
        length=("position", "max"),
        **{name: (name, "mean") for name in means},
        shortest_step=("step", "min"),
        longest_step=("step", "max"),
    )
    loops[["rmsd", "regressed_rmsd"]] **= 0.5
    return loops.reset_index()


def of_methods(loops: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, for each sequence's earliest loop, for all loops, and for unshared ones."""
    subsets = {"sequences": loops[loops["first"]], "loops": loops, "unshared": loops[~loops["shared"]]}
    rows = [
        {"subset": subset, "method": method, **_summary(own)}
        for subset, chosen in subsets.items()
        if subset != "unshared" or loops["shared"].any()
        for method, own in chosen.groupby("method", sort=False)
    ]
    return pd.DataFrame(rows)


def _summary(loops: pd.DataFrame) -> dict[str, float]:
    # Copies of a sequence are no fresh evidence, so the standard error is over sequences.
    deviations = (loops["rmsd"] - loops["rmsd"].mean()).groupby(loops["cdr3"]).sum()
    return {
        "loops": loops["loop"].nunique(),
        "rmsd": loops["rmsd"].mean(),
        "rmsd_se": np.sqrt((deviations**2).sum()) / len(loops),
        "rmsd_sd_of_seeds": loops.groupby("seed")["rmsd"].mean().std(),
        **{name: loops[name].mean() for name in ("regressed_rmsd", "x_mse", "y_mse", "z_mse")},
        "shortest_step": loops["shortest_step"].min(),
        "longest_step": loops["longest_step"].max(),
        "error_ratio": loops["error"].mean() / loops["expected_error"].mean(),
    }


def calibration(residues: pd.DataFrame) -> pd.DataFrame:
    """Observed against expected error, in fifths of the residues of each sequence's earliest loop."""
    stated = residues[residues["first"] & (residues["position"] > 1) & residues["expected_error"].notna()]
    rank = stated.groupby("method")["expected_error"].rank(method="first", pct=True)
    binned = stated.assign(fifth=np.ceil(rank * _BINS).astype(int), error=distances(stated))
    means = binned.groupby(["method", "fifth"]).agg(
        residues=("error", "size"), expected_error=("expected_error", "mean"), error=("error", "mean")
    )
    return means.assign(ratio=means["error"] / means["expected_error"]).reset_index()
