"""Does each marker behave as the user said? It is judged against the time that the other markers give."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from txinfer.core.arrays import Floats
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model.cells import grid_weights
from txinfer.pseudotime.model.curves import curves, expected
from txinfer.pseudotime.model.density import even_grid, parameters_at, posterior
from txinfer.pseudotime.model.fit import Problem
from txinfer.pseudotime.model.priors import LOG_NORMAL, STRENGTH, TIME, build_model
from txinfer.pseudotime.model.scaling import Scaling
from txinfer.pseudotime.model.search import Search, covariance_root

OK, WEAK = "ok", "follows time weakly or not at all"

_BINS = 8
_TOLERATED_MISFIT = 0.05
_NODES = 100


class Check(NamedTuple):
    verdict: str
    agreement: float
    """Spearman's correlation of the gene with the course that it should take."""
    misfit: float
    """The share of its variance that follows time but not its curve."""

    @property
    def follows_time(self) -> bool:
        return self.verdict != WEAK and self.agreement > 0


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
        elif marker.time is not None and _time_conflicts(problem, gene, y, times):
            verdict = "contradicts its prior time"
        elif marker.strength and _strength_conflicts(model.priors[own][STRENGTH], draws[:, own][:, STRENGTH]):
            verdict = "contradicts its prior strength"
        elif is_significant and misfit > _TOLERATED_MISFIT:
            verdict = "has another shape"
        elif z < 3 or agreement < 0.1:
            verdict = WEAK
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


def _time_conflicts(problem: Problem, gene: int, y: Floats, times: Floats) -> bool:
    """The gene is fitted again without its priors, since a narrow one can hold it in a mode of its own."""
    model, free_marker = problem.model, [Marker("", problem.markers[gene].kind)]
    scaling = Scaling(np.zeros(1), np.ones(1), np.sqrt(model.least_variance[[gene]]), model.trace)
    alone = build_model(free_marker, model.published, scaling)
    density = posterior(alone, y[np.newaxis], times, 1)
    free = Search(density, free_marker, y[np.newaxis]).mode_from(times).free
    step = np.linalg.norm(covariance_root(density, free, 1)[TIME]) * np.eye(len(free))[TIME]
    low, middle, high = parameters_at(alone, np.array([free - step, free, free + step]))[:, TIME]
    _, _, mean, sd = model.priors[gene * model.width + TIME]
    return bool(abs(middle - mean) > 3 * np.hypot(sd, (high - low) / 2))


def _strength_conflicts(prior: Floats, draws: Floats) -> bool:
    """A posterior moves from its prior's mean by about the root of the variance that it loses."""
    _, family, mean, sd = prior
    values = np.log(draws) if family == LOG_NORMAL else draws
    return bool(abs(values.mean() - mean) > 3 * np.sqrt(max(sd**2 - values.var(), sd**2 / 10)))
