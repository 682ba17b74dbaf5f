"""The native engine: nutpie's NUTS on the gene parameters, in coordinates that make the posterior round."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import nutpie
from nutpie.compiled_pyfunc import from_pyfunc

from txinfer.core.arrays import Floats
from txinfer.core.parallel import thread_count
from txinfer.core.progress import track
from txinfer.pseudotime.model.chains import Chains
from txinfer.pseudotime.model.density import Posterior, parameters_at
from txinfer.pseudotime.model.priors import unconstrain

_WARM_UP = 150
_DEEPEST_TREE = 8


@dataclass
class Nuts:
    """A `Sampler`."""

    density: Posterior
    starts: Floats
    """[chain, coordinate]"""
    root: Floats
    """A square root of the covariance."""
    rng: np.random.Generator
    threads: int | None

    def __call__(self, draws: int, earlier: Chains | None, origins: Sequence[int]) -> Chains:
        model, starts, root, acceptance = self.density.model, self.starts, self.root, 0.8
        if earlier is not None:
            kept = earlier.values[list(origins), :: -max(1, earlier.values.shape[1] // 1000)]
            free = np.apply_along_axis(lambda values: unconstrain(model, values), -1, kept)
            starts, root, acceptance = free[:, 0], self._root_from(free), 0.9
        progress: Counter[int] = Counter()
        seeds = self.rng.integers(2**32, size=len(starts)).tolist()

        def launch(chain: int) -> Any:
            compiled = self._compiled(starts[chain], root, lambda: progress.update([chain]))
            return nutpie.sample(
                compiled,
                draws=draws,
                tune=_WARM_UP,
                chains=1,
                cores=1,
                seed=seeds[chain],
                target_accept=acceptance,
                maxdepth=_DEEPEST_TREE,
                progress_bar=False,
                save_warmup=False,
                blocking=False,
            )

        traces = _run(launch, len(starts), self.threads, progress, len(starts) * (draws + _WARM_UP))
        offsets = np.concatenate([trace.posterior["offset"] for trace in traces])
        statistics = (
            np.concatenate([trace.sample_stats[name] for trace in traces]) for name in ("logp", "diverging")
        )
        return Chains(parameters_at(model, starts[:, np.newaxis] + offsets @ root.T), *statistics)

    def _root_from(self, free: Floats) -> Floats:
        """From the draws so far, which know the tails, and the curvature, which is not noisy."""
        flat = free.reshape(-1, free.shape[2])
        trust = len(flat) / (len(flat) + 10 * flat.shape[1])
        covariance: Floats = trust * np.cov(flat.T) + (1 - trust) * self.root @ self.root.T
        return np.asarray(np.linalg.cholesky(covariance), np.float64)

    def _compiled(self, start: Floats, root: Floats, on_draw: Callable[[], None]) -> Any:
        def log_density(offset: Floats) -> tuple[float, Floats]:
            value, gradient = self.density(start + root @ offset)
            return value, gradient @ root

        def in_new_thread() -> Callable[[Floats], tuple[float, Floats]]:
            # Else Python builds and frees a state for nutpie's thread at every gradient.
            ctypes.pythonapi.PyGILState_Ensure()
            return log_density

        def expand(offset: Floats) -> dict[str, Floats]:
            on_draw()
            return {"offset": offset.copy()}

        return from_pyfunc(
            len(start),
            in_new_thread,
            lambda *_: expand,
            [np.dtype("float64")],
            [start.shape],
            ["offset"],
            make_initial_point_fn=lambda _: np.zeros_like(start),
        )


def _run(
    launch: Callable[[int], Any], chains: int, threads: int | None, progress: Counter[int], total: int
) -> list[Any]:
    """Each chain has a thread of nutpie's; this one stays free, to show progress and to hear Ctrl-C."""
    running: dict[int, Any] = {}
    traces: dict[int, Any] = {}

    def percents() -> Iterator[None]:
        shown = 0
        while len(traces) < chains:
            while len(running) < thread_count(threads) and (chain := len(running) + len(traces)) < chains:
                running[chain] = launch(chain)
            for chain in list(running):
                with suppress(TimeoutError):
                    traces[chain] = running[chain].wait(timeout=0.02)
                    del running[chain]
            reached = 100 * sum(progress[chain] for chain in range(chains)) // total
            yield from [None] * (reached - shown)
            shown = reached

    try:
        list(track(percents(), "Sampling, per cent", 100))
    except KeyboardInterrupt:
        for sampler in running.values():
            sampler.cancel()
        raise
    return [traces[chain] for chain in range(chains)]
