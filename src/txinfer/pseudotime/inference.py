"""Fitting a prepared problem with the engine that the user chose."""

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, in_image, require_extra, require_program
from txinfer.pseudotime.model import fit
from txinfer.pseudotime.model.cells import cell_times
from txinfer.pseudotime.model.chains import Chains, Demands, converge
from txinfer.pseudotime.model.density import parameters_at
from txinfer.pseudotime.model.fit import Landscape, Problem
from txinfer.pseudotime.model.folding import Folded
from txinfer.pseudotime.model.priors import parameter_names
from txinfer.pseudotime.model.summaries import Summary, evenly, summarise
from txinfer.pseudotime.settings import MOST_CELLS, MOST_CELLS_SAMPLED_BY_DEFAULT, Engine, FitSettings

_MOST_CELL_DRAWS = 20_000_000
_FEWEST_DRAWS = 40

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inference:
    engine: Engine
    landscape: Landscape
    chains: Chains
    """Of the gene parameters."""
    cells: Summary | None = None
    cell_draws: NDArray[np.float32] | None = None
    """[chain, draw, N], for `kept` draws. Both are None if the times were known."""

    @property
    def draws(self) -> Floats:
        """[draw, parameter]"""
        return self.chains.values.reshape(-1, self.chains.values.shape[2])

    @property
    def kept(self) -> NDArray[np.int64]:
        return evenly(self.chains.values.shape[1], 0 if self.cell_draws is None else self.cell_draws.shape[1])


def choose_engine(wanted: Engine | None, problem: Problem) -> Engine:
    cells, is_timed = problem.expression.shape[1], problem.known_times is not None
    engine = wanted or (Engine.NATIVE if cells <= MOST_CELLS_SAMPLED_BY_DEFAULT else Engine.LAPLACE)
    if cells > MOST_CELLS[engine]:
        raise InputError(
            f"There are {cells:,} cells, and the limit of the {engine} engine is {MOST_CELLS[engine]:,}",
            fix="Fit some and `place` the rest" + ("" if engine is Engine.LAPLACE else ", or use laplace"),
        )
    if engine is Engine.STAN:
        if is_timed:
            raise InputError("Stan only fits cells whose times are unknown", fix="Leave out --engine stan")
        require_extra("stan", "stan", "httpstan")
    return engine


def infer(problem: Problem, settings: FitSettings, mass: float, threads: int | None) -> Inference:
    engine, rng = choose_engine(settings.engine, problem), np.random.default_rng(settings.seed)
    landscape = fit.survey(problem, rng, threads)
    if engine is Engine.STAN:
        return _with_stan(problem, landscape, settings, mass, rng, threads)
    if engine is Engine.LAPLACE:
        log.info("This fit is approximate (Laplace). --engine native samples the exact posterior.")
        chains = fit.approximate(problem, landscape, rng)
    else:
        from txinfer.pseudotime.model.nuts import Nuts

        density = problem.density(landscape.nodes, np.float32)
        folded = Folded(density, [mode.free for mode in landscape.modes], landscape.roots)
        starts = fit.chain_starts(landscape, density, rng)
        sampler = Nuts(folded, problem.density(landscape.nodes), starts, rng, threads)
        names = parameter_names(problem.markers, problem.model.published)
        chains = converge(sampler, _demands(settings, 1.01), names)
    if problem.known_times is not None:
        return Inference(engine, landscape, chains)
    count, length, width = chains.values.shape
    affordable = max(_MOST_CELL_DRAWS // problem.expression.shape[1], _FEWEST_DRAWS) // count
    kept = chains.values[:, evenly(length, min(affordable, settings.draws))].reshape(-1, width)
    cells, drawn = cell_times(problem.model, kept, problem.expression, landscape.bins, mass, rng, threads)
    return Inference(engine, landscape, chains, cells, drawn.reshape(count, -1, drawn.shape[1]))


def _demands(settings: FitSettings, usual_r_hat: float) -> Demands:
    """An R-hat of 1.01 goes with 400 effective draws (Vehtari et al. 2021); a looser one asks for fewer."""
    r_hat = settings.max_r_hat or usual_r_hat
    return Demands(settings.draws, settings.max_draws, r_hat, 4 / max(r_hat - 1, 0.01))


def _with_stan(
    problem: Problem,
    landscape: Landscape,
    settings: FitSettings,
    mass: float,
    rng: np.random.Generator,
    threads: int | None,
) -> Inference:
    """Stan starts where the native engine would, since from a start of its own it may never find the mode."""
    from txinfer.pseudotime.stan.sampler import Stan

    if not in_image():  # which holds the program built
        require_program("gcc", "g++")
    model, expression = problem.model, problem.expression
    values = parameters_at(model, fit.chain_starts(landscape, problem.density(landscape.nodes), rng))
    times = cell_times(model, values, expression, landscape.bins, mass, rng, threads)[1].clip(1e-4, 1 - 1e-4)
    names = parameter_names(problem.markers, model.published)
    with tempfile.TemporaryDirectory() as scratch:
        sampler = Stan(model, expression, np.hstack([values, times]), Path(scratch), rng, threads)
        cell_names = [f"t[cell {index + 1}]" for index in range(expression.shape[1])]
        chains = converge(sampler, _demands(settings, 1.05), [*names, *cell_names])
    genes, drawn = np.split(chains.values, [len(names)], axis=2)
    cells = summarise(drawn.reshape(-1, drawn.shape[2]), mass)
    chains = chains._replace(values=np.ascontiguousarray(genes))
    return Inference(Engine.STAN, landscape, chains, cells, drawn.astype(np.float32))
