"""Running chains until they agree, whichever engine draws them."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.convergence import strict_convergence
from txinfer.core.errors import InputError, listing

_FAR_WORSE = 10.0
_PARAMETERS_AT_ONCE = 256

log = logging.getLogger(__name__)


class Chains(NamedTuple):
    values: Floats
    """[chain, draw, parameter]"""
    log_density: Floats
    divergent: Floats
    """[chain, draw]"""


Sampler = Callable[[int, Chains | None, Sequence[int]], Chains]
"""Makes so many draws a chain. After earlier ones, each goes on from the end of the chain named for it."""


@dataclass(frozen=True)
class Demands:
    draws: int
    most_draws: int
    r_hat: float
    effective: float


class NotConvergedError(InputError):
    """The chains disagree, so no result can be given."""


def diagnose(draws: Floats) -> tuple[Floats, Floats]:
    """R-hat and effective size, in pieces that stay in the processor's cache."""
    starts = range(0, draws.shape[2], _PARAMETERS_AT_ONCE)
    pieces = [strict_convergence(draws[:, :, at : at + _PARAMETERS_AT_ONCE].astype(float)) for at in starts]
    r_hat, effective = np.concatenate(pieces, axis=1)
    return r_hat, effective


def converge(sampler: Sampler, demands: Demands, names: Sequence[str]) -> Chains:
    """Double the draws until they meet the demands. A chain in a far worse mode moves to the best."""
    chains = sampler(demands.draws, None, [])
    spent = demands.draws
    while True:
        r_hat, effective = diagnose(chains.values)
        if r_hat.max() <= demands.r_hat and effective.min() >= demands.effective:
            return chains
        if spent >= demands.most_draws:
            raise _failure(chains, demands, names, r_hat, effective)
        heights = chains.log_density.mean(axis=1)
        stuck = heights < heights.max() - max(_FAR_WORSE, 2 * chains.log_density.std(axis=1).min())
        count = min(max(spent, demands.draws), max(demands.most_draws - spent, demands.draws))
        log.info(
            "Not converged yet (R-hat %.3f, effective size %.0f): %d more draws a chain",
            *(r_hat.max(), effective.min(), count),
        )
        more = sampler(count, chains, np.where(stuck, heights.argmax(), np.arange(len(heights))).tolist())
        pooled = Chains(*(np.concatenate(pair, axis=1) for pair in zip(chains, more, strict=True)))
        # The earlier draws count as warm-up if they would only spoil the later ones.
        is_spoilt = stuck.any() or diagnose(more.values)[0].max() < diagnose(pooled.values)[0].max()
        chains, spent = more if is_spoilt else pooled, spent + count


def _failure(
    chains: Chains, demands: Demands, names: Sequence[str], r_hat: Floats, effective: Floats
) -> NotConvergedError:
    failing = np.flatnonzero(~((r_hat <= demands.r_hat) & (effective >= demands.effective)))
    worst = failing[np.argsort(-r_hat[failing])].tolist()
    means = ", ".join(f"{mean:.3g}" for mean in chains.values[:, :, worst[0]].mean(axis=1))
    heights = ", ".join(f"{height:.0f}" for height in chains.log_density.mean(axis=1))
    cause = "the chains sit in different solutions" if r_hat.max() > 1.1 else "the chains move too slowly"
    return NotConvergedError(
        f"The fit has not converged at the limit of {demands.most_draws} draws a chain: {cause}. "
        f"R-hat reaches {r_hat.max():.3f} (at most {demands.r_hat} is needed) and the effective size "
        f"falls to {effective.min():.0f} (at least {demands.effective:.0f}), "
        f"for {listing(names[index] for index in worst)}. "
        f"The chains' means of {names[worst[0]]} are {means}, and of the log density {heights}; "
        f"{chains.divergent.sum():.0f} draws diverged",
        fix="Give those genes a prior on their time or leave them out, fit each branch of the cells apart, "
        "or raise --max-draws",
    )
