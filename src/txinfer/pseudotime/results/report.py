"""The report of a fit, and its plots as files of their own."""

from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.report import write_report
from txinfer.pseudotime.model.checks import OK
from txinfer.pseudotime.model.priors import TIME
from txinfer.pseudotime.model.search import SAME_MODE, direction_is_arbitrary
from txinfer.pseudotime.results import plots
from txinfer.pseudotime.results.files import PLOTS, Results
from txinfer.pseudotime.results.tables import Tabulator
from txinfer.pseudotime.settings import Engine

PACKAGE = "txinfer.pseudotime"

_MOST_DRAWN_GENES = 48
_MOST_LISTED_PAIRS = 500


def write_fit_report(
    folder: Path, tabulator: Tabulator, results: Results, times: Floats, parameters: dict[str, Any]
) -> None:
    data, fit, cells = tabulator.data, tabulator.fit, results.cells
    figures = _figures(tabulator, results, times)
    (folder / PLOTS).mkdir()
    for name, figure in figures.items():
        (folder / PLOTS / f"{name}.svg").write_text(figure, encoding="utf-8")
    genes = results.genes.sort_values("time", kind="stable")
    write_report(
        folder,
        PACKAGE,
        parameters=parameters,
        figures=figures,
        mass=tabulator.mass,
        cell_count=int(data.cells.sum()),
        cells_left_out=int((~data.cells).sum()),
        fitted_count=len(data.problem.markers),
        most_drawn=_MOST_DRAWN_GENES,
        width=None if cells is None else (cells["upper"] - cells["lower"]).median(),
        state_count=None if cells is None else cells["state"].max(),
        genes=genes.to_dict("records"),
        flagged=genes[genes["check"] != OK].to_dict("records"),
        pairs=results.gene_order[results.gene_order["significant"]]
        .head(_MOST_LISTED_PAIRS)
        .to_dict("records"),
        pair_count=len(results.gene_order),
        significant_count=int(results.gene_order["significant"].sum()),
        has_trend=cells is None or tabulator.has_trend,
        is_approximate=fit.engine is Engine.LAPLACE,
        is_arbitrary=cells is not None and direction_is_arbitrary(data.problem.markers),
        r_hat=results.diagnostics["r_hat"].max(),
        effective=results.diagnostics["ess_bulk"].min(),
        chain_shape=fit.chains.log_density.shape,
        divergent=int(fit.chains.divergent.sum()),
        starts=len(fit.landscape.heights),
        agreeing=sum(height > -SAME_MODE for height in fit.landscape.heights),
    )


def _figures(tabulator: Tabulator, results: Results, times: Floats) -> dict[str, str]:
    data, fit, model = tabulator.data, tabulator.fit, tabulator.data.problem.model
    genes = results.genes.dropna(subset="time").assign(fitted=range(len(model.shapes)))
    drawn = genes.nlargest(_MOST_DRAWN_GENES, "agreement").sort_values("time", kind="stable")
    values = data.expression.values[drawn.index][:, data.cells]
    own = drawn["fitted"].to_numpy()[:, np.newaxis] * model.width + np.arange(TIME + 1)
    figures: dict[str, str] = {
        "expression": plots.expression(drawn, results.curves, data.user_time(times), values),
        "gene_times": plots.gene_times(genes.sort_values("time", kind="stable"), data.span),
        "priors": plots.prior_and_posterior(list(drawn["gene"]), model.priors[own], fit.draws[:, own]),
    }
    if results.cells is not None and results.consistency is not None and fit.cell_draws is not None:
        compared = results.consistency["index"]
        states = results.cells["state"].dropna().to_numpy(int)[compared]
        cell_draws = fit.cell_draws.reshape(-1, len(times))[:, compared]
        figures["orderings"] = plots.orderings(cell_draws, results.consistency["probability"], states)
    if fit.engine is not Engine.LAPLACE:
        slowest = int(results.diagnostics["ess_bulk"][: len(model.priors)].argmin())
        figures["convergence"] = plots.convergence(
            fit.chains, slowest, results.diagnostics["parameter"][slowest]
        )
    return figures
