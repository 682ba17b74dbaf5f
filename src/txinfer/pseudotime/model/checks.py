"""Does each marker behave as the user said? It is judged against the time that the other markers give."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from txinfer.core.arrays import Floats
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model.cells import grid_weights
from txinfer.pseudotime.model.curves import curves, expected
from txinfer.pseudotime.model.density import even_grid
from txinfer.pseudotime.model.fit import Problem
from txinfer.pseudotime.model.priors import LOG_NORMAL, STRENGTH, TIME

OK = "ok"

_BINS = 8
_TOLERATED_MISFIT = 0.05
_NODES = 100


class Check(NamedTuple):
    verdict: str
    agreement: float
    """Spearman's correlation of the gene with the course that it should take."""
    misfit: float
    """The share of its variance that follows time but not its curve."""


def check_markers(problem: Problem, best: Floats, draws: Floats) -> list[Check]:
    """`best` are the parameters at the mode, and `draws` is [draw, parameter]."""
    model, grid = problem.model, even_grid(problem.model, _NODES)
    means, activities = expected(model, best, grid.times)[0], curves(model, best, grid.times).activity
    checks = []
    for gene, marker in enumerate(problem.markers):
        measured = ~np.isnan(problem.expression[gene])
        if problem.known_times is None:
            others = problem.expression[:, measured]
            others[gene] = np.nan
            weights = grid_weights(model, best, grid, others)
        else:
            weights = np.eye(_NODES)[
                np.minimum(problem.known_times[measured] * _NODES, _NODES - 1).astype(int)
            ]
        y, times = problem.expression[gene, measured], weights @ grid.times
        course = weights @ activities[gene] if marker.is_transient else times
        agreement = _rank_correlation(y, course)
        if not marker.is_transient:
            agreement = agreement * marker.sign if marker.sign else abs(agreement)
        misfit, is_significant = _misfit(y, weights @ means[gene], times)
        own = slice(gene * model.width, (gene + 1) * model.width)
        z = agreement * np.sqrt(len(y) - 1)
        if z < -3:
            verdict = f"contradicts '{marker.kind}'"
        elif conflict := _prior_conflict(marker, model.priors[own], draws[:, own]):
            verdict = f"contradicts its prior {conflict}"
        elif is_significant and misfit > _TOLERATED_MISFIT:
            verdict = "has another shape"
        elif z < 3 or agreement < 0.1:
            verdict = "follows time weakly or not at all"
        elif marker.is_transient and not 0.05 < draws[:, own][:, TIME].mean() < 0.95:
            verdict = "peaks at an end, like a switch"
        else:
            verdict = OK
        checks.append(Check(verdict, agreement, misfit))
    return checks


def _rank_correlation(first: Floats, second: Floats) -> float:
    return float(stats.spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else 0.0


def _misfit(y: Floats, predicted: Floats, times: Floats) -> tuple[float, bool]:
    """An analysis of variance of the residuals, in equal bins of time. The curve's height is not judged."""
    centred = predicted - predicted.mean()
    residuals = y - y.mean() - centred * max(centred @ y, 0) / (centred @ centred + 1e-12)
    bins = np.array_split(residuals[np.argsort(times, kind="stable")], min(_BINS, len(y) // 3 or 1))
    between = sum(len(each) * each.mean() ** 2 for each in bins)
    within = sum(len(each) * each.var() for each in bins) / max(len(y) - len(bins), 1) + 1e-12
    chance = stats.f.sf(between / len(bins) / within, len(bins), max(len(y) - len(bins), 1))
    return max(between - len(bins) * within, 0) / (len(y) * y.var() + 1e-12), bool(chance < 1e-4)


def _prior_conflict(marker: Marker, priors: Floats, draws: Floats) -> str | None:
    """A posterior moves from its prior's mean by about the root of the variance that it loses."""
    for name, column, given in (("time", TIME, marker.time), ("strength", STRENGTH, marker.strength)):
        _, family, mean, sd = priors[column]
        values = np.log(draws[:, column]) if family == LOG_NORMAL else draws[:, column]
        if given is not None and abs(values.mean() - mean) > 3 * np.sqrt(
            max(sd**2 - values.var(), sd**2 / 10)
        ):
            return name
    return None
