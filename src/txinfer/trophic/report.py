"""What the report on predictions shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.report import write_report
from txinfer.trophic import replicates as rule
from txinfer.trophic.files import Results
from txinfer.trophic.modes import MODES
from txinfer.trophic.prediction import LOW_COVERAGE, PREDICTED
from txinfer.trophic.taxonomy import PROTIST_SPECIES
from txinfer.trophic.tpm_table import FILTER_APPLIED, FILTER_COLUMN

MOST_SPECIES, MOST_GROUPS, MOST_ROWS = 100, 60, 300

_COVERAGE_BARS = 40


def write_trophic_report(
    folder: Path, rows: pd.DataFrame, tables: Results, parameters: Mapping[str, Any]
) -> None:
    called = rows[rows["prediction"].notna()]
    status = (
        rows["status"]
        if "status" in rows
        else pd.Series(np.where(rows["prediction"].notna(), PREDICTED, "no prediction"))
    )
    unchecked = (
        rows.loc[rows[FILTER_COLUMN] != FILTER_APPLIED, FILTER_COLUMN]
        if FILTER_COLUMN in rows
        else pd.Series()
    )
    consensus, samples = tables.consensus, tables.sample_summary
    write_report(
        folder,
        "txinfer.trophic",
        parameters=parameters,
        row_count=len(rows),
        called_count=len(called),
        mode_counts={mode: (called["prediction"] == mode).sum() for mode in MODES},
        unchecked=next(iter(unchecked), None),
        grid=_grid(rows, consensus),
        replicated=consensus is not None,
        conflicts=0 if consensus is None else (consensus["status"] == rule.CONFLICT).sum(),
        coverage=_coverage_bars(rows, status),
        exclusions=_exclusions(rows, status),
        read_fates=None if tables.taxa is None else _read_fates(tables.taxa),
        empty_samples=[] if samples is None else samples.loc[samples["species"] == 0, "sample"].tolist(),
        calls=called.head(MOST_ROWS).to_dict("records"),
    )


def _grid(rows: pd.DataFrame, consensus: pd.DataFrame | None) -> dict[str, Any] | None:
    """Species by group, or by sample where there are no groups. A cell has the tallies of its predictions."""
    if consensus is not None:
        keys = list(rule.group_columns(consensus))
        cells = consensus.assign(group=consensus[keys].agg(", ".join, axis=1))
    elif "species" in rows:
        keys = ["sample"]
        tallies = {
            tally: (rows["prediction"] == mode).astype(int)
            for tally, mode in zip(rule.TALLIES, MODES, strict=True)
        }
        cells = rows.assign(
            group=rows["sample"],
            consensus=rows["prediction"],
            predictions=rows["prediction"].notna(),
            **tallies,
        )
    else:
        return None
    calls = cells.groupby("species")["predictions"].sum().sort_values(ascending=False, kind="stable")
    species, groups = calls.index[calls > 0], cells["group"].unique()
    shown = cells[cells["species"].isin(species[:MOST_SPECIES]) & cells["group"].isin(groups[:MOST_GROUPS])]
    return {
        "by": ", ".join(keys),
        "species": sorted(species[:MOST_SPECIES]),
        "groups": list(groups[:MOST_GROUPS]),
        "cut": len(species) > MOST_SPECIES or len(groups) > MOST_GROUPS,
        "cells": {
            (cell["species"], cell["group"]): cell
            for cell in shown.replace({np.nan: None}).to_dict("records")
        },
    }


def _coverage_bars(rows: pd.DataFrame, status: pd.Series) -> dict[str, Any] | None:
    """Each bar has the rows with a prediction, and those with too little coverage."""
    if "coverage" not in rows or rows["coverage"].isna().all():
        return None
    enough, low = (
        np.histogram(rows.loc[status == each, "coverage"] + 1e-9, _COVERAGE_BARS, (0, 1 + 2e-9))[0]
        for each in (PREDICTED, LOW_COVERAGE)
    )
    return {
        "bars": list(zip(enough.tolist(), low.tolist(), strict=True)),
        "tallest": max((enough + low).max(), 1),
    }


def _exclusions(rows: pd.DataFrame, status: pd.Series) -> list[dict[Any, Any]]:
    names = rows["species" if "species" in rows else "sample"]
    reasons = status[status != PREDICTED].value_counts().items()
    return [
        {"reason": reason, "bins": bins, "names": names[status == reason].unique()}
        for reason, bins in reasons
    ]


def _read_fates(taxa: pd.DataFrame) -> list[dict[Any, Any]]:
    fates = taxa.groupby("status").agg(
        contigs=("contigs", "sum"), reads=("reads", "sum"), top=("taxon", "first")
    )
    fates = fates.assign(share=fates["reads"] / fates["reads"].sum(), kept=fates.index == PROTIST_SPECIES)
    return fates.sort_values(["kept", "reads"], ascending=False).reset_index().to_dict("records")
