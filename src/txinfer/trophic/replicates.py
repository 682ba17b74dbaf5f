"""Checking predictions against their replicates by MarPRISM's 25% rule."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.numerals import as_numbers
from txinfer.core.sheets import read_frame
from txinfer.core.tables import find_column, respelt
from txinfer.trophic.modes import HET, MODES, PHOT, PROBABILITIES, parse_label
from txinfer.trophic.tpm_table import FILTER_COLUMN, SPECIES_COLUMNS

UNANIMOUS, MAJORITY, TIED, UNREPLICATED = "unanimous", "majority", "tied", "unreplicated"
CONFLICT, NO_PREDICTION = "dropped: Het and Phot each over 25%", "no prediction"
TALLIES = [f"n_{mode.lower()}" for mode in MODES]

_PREDICTION_COLUMNS = ("prediction", "trophic_prediction")
_OURS = {
    "species",
    "sample",
    "consensus",
    "support",
    "samples",
    "predictions",
    "status",
    "prediction",
    "coverage",
    "called",
    "kept",
    *TALLIES,
    *PROBABILITIES,
}


def read_predictions(path: Path) -> pd.DataFrame:
    """Ours or MarPRISM's, with `prediction` as a mode or missing."""
    rows = read_frame(path, _PREDICTION_COLUMNS, "predictions.tsv, or MarPRISM's CSV")
    header = respelt(list(rows.columns), ["coverage", *PROBABILITIES, "status", "drivers", FILTER_COLUMN])
    header[find_column(header, "sample") or 0] = "sample"
    header[find_column(header, *_PREDICTION_COLUMNS) or 0] = "prediction"
    if (species := find_column(header, *SPECIES_COLUMNS, "taxid")) is not None:
        header[species] = "species"
    rows = rows.set_axis(header, axis=1)
    modes = {}
    for line, label in rows["prediction"].drop_duplicates().items():
        if len(parsed := parse_label(label)) == 1:
            modes[label] = MODES[min(parsed)]
        elif label not in ("", "NA"):
            raise InputError(
                f"'{label}' is no mode", file=path, row=int(str(line)), fix="Write Het, Mix, Phot or NA"
            )
    numbers = {name: as_numbers(rows[name]) for name in ("coverage", *PROBABILITIES) if name in rows}
    return rows.assign(prediction=rows["prediction"].map(modes), **numbers).reset_index(drop=True)


def consensus_of(rows: pd.DataFrame, groups: pd.DataFrame, file: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each species in each group; and each prediction, with whether the rule keeps it."""
    if "species" not in rows:
        raise InputError(
            "the rows' species are not known",
            file=file,
            fix="Add a 'species' column here or to the sheet, or name the rows SAMPLE_SPECIES",
        )
    groups = groups.rename(columns=lambda name: f"group_{name}" if name in _OURS else name)
    keys = [*groups.columns, "species"]
    each = groups.join(rows.reindex(columns=["species", "sample", "prediction", "coverage", *PROBABILITIES]))
    # Strains in one sample are no replicates: the best covered one votes.
    ranked = each.assign(called=each["prediction"].notna()).sort_values(
        ["called", "coverage"], ascending=False, kind="stable"
    )
    votes = ranked.drop_duplicates(["sample", "species"]).sort_index()
    calls = {tally: votes["prediction"] == mode for tally, mode in zip(TALLIES, MODES, strict=True)}
    by_group = votes.assign(**calls).groupby(keys, sort=False)
    table = by_group[TALLIES].sum().join(by_group[PROBABILITIES].mean().round(4))
    table = _judge(table.assign(samples=by_group["sample"].nunique())).reset_index()
    table = table.sort_values(keys, key=_natural_order, kind="stable", ignore_index=True)

    each = each[[*keys, "sample", "prediction"]].merge(
        table[[*keys, "consensus", "status"]], on=keys, how="left"
    )
    return table, each.assign(kept=each["prediction"].notna() & (each["status"] != CONFLICT))


def _judge(table: pd.DataFrame) -> pd.DataFrame:
    tallies = table[TALLIES].to_numpy()
    total, most = tallies.sum(axis=1), tallies.max(axis=1)
    conflict = (4 * tallies[:, HET] > total) & (4 * tallies[:, PHOT] > total)
    tied = (tallies == most[:, None]).sum(axis=1) > 1
    status = np.select(
        [total == 0, conflict, total == 1, most == total, tied],
        [NO_PREDICTION, CONFLICT, UNREPLICATED, UNANIMOUS, TIED],
        MAJORITY,
    )
    # Mean probabilities are below 1 in a tie, so they decide nothing else. Without them a tie stands.
    chances = table[PROBABILITIES].to_numpy(float)
    decided = (total > 0) & ~conflict & ~(tied & np.isnan(chances[:, 0]))
    winner = np.array(MODES)[(tallies + np.nan_to_num(chances) / 2).argmax(axis=1)]
    judged = pd.DataFrame(
        {
            "consensus": pd.Series(winner, table.index).where(decided),
            "status": status,
            "support": np.where(decided, most / np.maximum(total, 1), np.nan).round(4),
            "samples": table["samples"],
            "predictions": total,
        }
    )
    return judged.join(table[[*TALLIES, *PROBABILITIES]])


def _natural_order(cells: pd.Series) -> pd.Series:
    """So that station 2 comes before station 10."""
    return cells.str.replace(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(12), regex=True)


def group_columns(consensus: pd.DataFrame) -> Sequence[str]:
    return list(consensus.columns[: list(consensus.columns).index("species")])
