"""What the report of `evaluate` shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.report import write_report
from txinfer.trophic.develop.cultures import SCORED
from txinfer.trophic.develop.labelled import USED


def write_evaluation_report(
    folder: Path, tables: Mapping[str, pd.DataFrame], parameters: Mapping[str, Any]
) -> None:
    rows = tables["cultures"].assign(configuration="") if "cultures" in tables else tables["evaluated_rows"]
    dropped = (
        rows[~rows["status"].isin([USED, SCORED])]
        .groupby(["configuration", "status"], sort=False)["sample"]
        .agg(list)
    )
    records = {stem: frame.to_dict("records") for stem, frame in tables.items()}
    write_report(
        folder,
        "txinfer.trophic",
        "evaluation.html",
        parameters=parameters,
        dropped=dropped.to_dict(),
        **records,
    )
