"""A fit from its inputs to its results, and to its files if a folder is open for them."""

import logging

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.parallel import one_blas_thread
from txinfer.core.settings import Scale
from txinfer.core.work import Work
from txinfer.pseudotime.inference import infer
from txinfer.pseudotime.model.checks import OK
from txinfer.pseudotime.model.ordering import order_cells
from txinfer.pseudotime.model.priors import parameter_names
from txinfer.pseudotime.model.search import direction_is_arbitrary
from txinfer.pseudotime.model.summaries import evenly
from txinfer.pseudotime.preparation import UNMEASURED, Prepared
from txinfer.pseudotime.results.files import Results, write_results
from txinfer.pseudotime.results.store import SAVED_DRAWS, SavedFit, write_fit
from txinfer.pseudotime.results.tables import Tabulator, cells_table
from txinfer.pseudotime.settings import Engine, FitSettings

_NO_TREND = "unreliable: the markers share no trend"

log = logging.getLogger(__name__)


@one_blas_thread()
def analyse(
    data: Prepared,
    settings: FitSettings,
    scale: Scale | None,
    mass: float,
    threads: int | None,
    work: Work | None,
) -> Results:
    problem = data.problem
    fit = infer(problem, settings, mass, threads)
    tabulator = Tabulator(data, fit, mass)
    times = problem.known_times if fit.cells is None else fit.cells.mean
    assert times is not None
    results = _results(tabulator, times)
    for gene, check in results.genes.loc[results.genes["check"] != OK, ["gene", "check"]].head(10).to_numpy():
        log.warning("Marker %s: %s", gene, check)
    if not data.cells.all():
        log.warning("%d of %d cells were left out.", (~data.cells).sum(), len(data.cells))
    if fit.cells is not None and not tabulator.has_trend:
        log.warning("The order of the cells is %s.", _NO_TREND)
    if fit.cells is not None and direction_is_arbitrary(problem.markers):
        log.warning("No marker says which way time runs. Name a gene with --up, --down or --time.")
    if work:
        from txinfer.pseudotime.results.report import write_fit_report

        is_approximate = fit.engine is Engine.LAPLACE
        work.parameters |= {"engine": fit.engine, "approximate": is_approximate}
        write_results(work.folder, results)
        saved = SavedFit(
            list(problem.markers),
            problem.model.published,
            is_approximate,
            scale,
            data.scaling,
            np.nanmax(problem.expression, axis=1),
            data.span,
            fit.landscape.bins,
            fit.draws[evenly(len(fit.draws), SAVED_DRAWS)],
        )
        write_fit(work.folder, saved)
        write_fit_report(work.folder, tabulator, results, times, work.parameters)
    return results


def _results(tabulator: Tabulator, times: Floats) -> Results:
    data, fit, curves = tabulator.data, tabulator.fit, tabulator.curves()
    names = np.array(parameter_names(data.problem.markers, data.problem.model.published))
    draws = {"parameters": names, "values": fit.chains.values}
    cells = consistency = None
    if fit.cells is not None and fit.cell_draws is not None:
        fitted = np.array(tabulator.fitted_cells)
        ordering = order_cells(times, fit.cell_draws.reshape(-1, len(times)))
        verdict = "approximate" if fit.engine is Engine.LAPLACE else OK
        status = np.where(data.cells, verdict if tabulator.has_trend else _NO_TREND, UNMEASURED)
        cells = cells_table(data.expression.cells, data.cells, fit.cells, data.span, status)
        cells.insert(
            len(cells.columns) - 1, "state", pd.Series(ordering.states, np.flatnonzero(data.cells), "Int64")
        )
        draws |= {"cells": fitted, "pseudotime": fit.cell_draws, "pseudotime_draws": fit.kept}
        consistency = {
            "cells": fitted[ordering.cells],
            "index": ordering.cells,
            "probability": ordering.consistency,
        }
    genes, predicted = tabulator.genes(curves), tabulator.predicted(curves, times)
    return Results(
        genes, tabulator.gene_order(), curves, predicted, tabulator.diagnostics(), draws, cells, consistency
    )
