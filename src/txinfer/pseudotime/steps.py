"""What each command does. Without an `outdir`, no file is written."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import Scale
from txinfer.core.work import Work, working_in
from txinfer.pseudotime.inputs.panel import read_panel
from txinfer.pseudotime.inputs.sources import Source, is_annotated, read_expression, read_times
from txinfer.pseudotime.preparation import prepare
from txinfer.pseudotime.results.files import ALL_FILES, ANNOTATED, PLOTS, Results, write_rounded
from txinfer.pseudotime.results.store import SAVED_FIT, read_fit
from txinfer.pseudotime.settings import FitSettings, InputSettings, OutputSettings, PanelSettings

Settings = tuple[PanelSettings, InputSettings, FitSettings, OutputSettings]


def fit(
    source: Source,
    outdir: Path | None,
    settings: Settings,
    threads: int | None,
    known: tuple[Source, str] | None = None,
) -> Results:
    """`known` is a table and its column of times, if the cells have them already."""
    naming, reading, fitting, output = settings
    if known and output.write_h5ad:
        raise InputError("Timings add nothing to the cells", fix="Leave out --write-h5ad")
    with _working(outdir, ALL_FILES, source, output) as work:
        panel = read_panel(naming)
        expression = read_expression(source, [marker.gene for marker in panel], reading)
        times = read_times(*known, expression.cells) if known else None
        data = prepare(expression, panel, fitting, times)
        if work:
            work.uses(naming, reading, fitting)
            if known:
                work.uses(times=known[0] if isinstance(known[0], Path) else None)
                work.parameters["pseudotime"] = known[1]
        from txinfer.pseudotime.analysis import analyse  # after the checks, since it is slow to import

        results = analyse(data, fitting, reading.scale, output.interval, threads, work)
        if work and output.write_h5ad and results.cells is not None:
            _write_copy(source, work, results.cells, results.genes)
    return results


def place(
    fit_folder: Path,
    source: Source,
    outdir: Path | None,
    settings: tuple[InputSettings, OutputSettings],
    threads: int | None,
) -> pd.DataFrame:
    from txinfer.pseudotime.placing import place_cells

    (reading, output), saved = settings, read_fit(fit_folder)
    if outdir and (outdir / SAVED_FIT).exists():
        raise InputError(
            "this folder holds a fit, whose cells would be replaced", file=outdir, fix="Choose another"
        )
    with _working(outdir, ["cells.tsv", REPORT], source, output) as work:
        # The fit's range, not the look of a few new values, tells whether their scale is right.
        reading = replace(reading, scale=reading.scale or saved.scale or Scale.LOG)
        expression = read_expression(source, [marker.gene for marker in saved.markers], reading)
        cells = place_cells(saved, expression, output.interval, threads)
        if work:
            from txinfer.pseudotime.results import plots

            work.uses(reading, fit=fit_folder if fit_folder.is_file() else fit_folder / SAVED_FIT)
            write_rounded(cells, work.folder / "cells.tsv")
            placed = cells.dropna(subset="pseudotime")
            write_report(
                work.folder,
                __package__,
                "placed.html",
                parameters=work.parameters,
                figure=plots.placed(placed, saved.span),
                is_approximate=saved.approximate,
                mass=output.interval,
                cell_count=len(cells),
                placed_count=len(placed),
                width=(placed["upper"] - placed["lower"]).median(),
            )
            if output.write_h5ad:
                _write_copy(source, work, cells, None)
    return cells


@contextmanager
def _working(
    outdir: Path | None, writes: Sequence[str], source: Source, output: OutputSettings
) -> Iterator[Work | None]:
    if output.write_h5ad and not (outdir and isinstance(source, Path) and is_annotated(source)):
        raise InputError(
            "--write-h5ad copies an .h5ad file to the results", fix="Give one, or leave the option out"
        )
    if outdir is None:
        yield None
        return
    planned = [*writes, *[ANNOTATED] * output.write_h5ad]
    with working_in(outdir, planned, outdates=[ANNOTATED, f"{PLOTS}/*"]) as work:
        work.uses(output, input=source if isinstance(source, Path) else None)
        yield work


def _write_copy(source: Any, work: Work, cells: pd.DataFrame, genes: pd.DataFrame | None) -> None:
    from txinfer.pseudotime.inputs.annotated import write_annotated_copy

    write_annotated_copy(source, work.folder / ANNOTATED, cells, genes)
