"""The last task: one page and one record for all of a sheet's data sets."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import pandas as pd
import typer

from txinfer.core.commands import OutputFolder
from txinfer.core.fanout import staged_files
from txinfer.core.output import RUN_RECORD, output_folder
from txinfer.core.provenance import combine_records, read_record
from txinfer.core.report import write_report
from txinfer.core.tables import read_result, write_table

_OF_ONE_FIT = {"input", "markers", "up", "down", "switch", "transient", "time", "strength", "layer", "scale"}
_OF_ONE_FIT |= {"blanks", "engine", "approximate", "write_h5ad"}


def report(
    samples: Annotated[Path, typer.Argument(help="The JSON that the check wrote.")],
    fits: Annotated[list[Path], typer.Argument(help="Each data set's folder.")],
    outdir: OutputFolder,
) -> None:
    """Sum the fits up, and link their reports."""
    listed = staged_files(samples, fits)
    records = [read_record(folder / RUN_RECORD) for _, folder in listed]
    rows = [_summary(*each, record) for each, record in zip(listed, records, strict=True)]
    with output_folder(outdir) as staging:
        staging.record = combine_records(records)
        staging.record["inputs"] += read_record(samples)["inputs"]
        shared = {key: value for key, value in staging.record["parameters"].items() if key not in _OF_ONE_FIT}
        staging.record["parameters"] = shared
        staging.record["outputs"] = [
            f"{row['folder']}/{name}"
            for row, record in zip(rows, records, strict=True)
            for name in [*record["outputs"], RUN_RECORD]
        ]
        write_table(pd.DataFrame(rows), staging.path / "summary.tsv")
        write_report(
            staging.path, "txinfer.pseudotime", "sheet.html", rows=rows, parameters=shared, quote=quote
        )


def _summary(sample: dict[str, Any], folder: Path, record: dict[str, Any]) -> dict[str, Any]:
    cells = read_result(folder / "cells.tsv", {"cell": "string", "lower": "double", "upper": "double"})
    genes = read_result(folder / "genes.tsv", {"gene": "string"})
    return {
        "sample": sample["name"],
        "folder": sample["id"],
        "engine": record["parameters"]["engine"],
        "cells": int(cells["lower"].count()),
        "markers": len(genes),
        "flagged": int((genes["check"] != "ok").sum()),
        "interval_width": round((cells["upper"] - cells["lower"]).median(), 5),
        "r_hat": read_result(folder / "diagnostics.tsv", {"r_hat": "double"})["r_hat"].max(),
    }
