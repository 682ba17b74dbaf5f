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
from txinfer.pseudotime.model.folding import Folded, symmetric_root
from txinfer.pseudotime.model.priors import unconstrain
from txinfer.pseudotime.model.search import MOST_MODES, climb, covariance_root

_WARM_UP = 150
_DEEPEST_TREE = 8


@dataclass
class Nuts:
    """A `Sampler`."""

    folded: Folded
    exact: Posterior
    """The density in double precision, for climbing."""
    starts: Floats
    """[chain, free coordinate]"""
    rng: np.random.Generator
    threads: int | None

    def __call__(self, draws: int, earlier: Chains | None, origins: Sequence[int]) -> Chains:
        model, points, acceptance = self.exact.model, self.starts, 0.8
        if earlier is not None:
            kept = earlier.values[list(origins), :: -max(1, earlier.values.shape[1] // 1000)]
            free = np.apply_along_axis(lambda values: unconstrain(model, values), -1, kept)
            points, acceptance = free[:, 0], 0.9
            self._add_modes_near(points)
            self._learn_from(free.reshape(-1, free.shape[2]))
        starts = self.folded.offsets(points)[self.folded.nearest(points), np.arange(len(points))]
        progress: Counter[int] = Counter()
        seeds = self.rng.integers(2**32, size=len(starts)).tolist()

        def launch(chain: int) -> Any:
            compiled = self._compiled(starts[chain], lambda: progress.update([chain]))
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
        free = np.apply_along_axis(lambda z: self.folded.unfold(z, self.rng), -1, offsets)
        return Chains(parameters_at(model, free), *statistics)

    def _add_modes_near(self, points: Floats) -> None:
        """A chain may have wandered into a mode that the search missed."""
        for point in points:
            folded = self.folded
            top = climb(self.exact, point, folded.roots[int(folded.nearest(point))]).free
            if not folded.covers(top) and len(folded.roots) < MOST_MODES:
                root = covariance_root(self.exact, top, self.threads)
                self.folded = Folded(folded.density, [*folded.centres, top], [*folded.roots, root])

    def _learn_from(self, free: Floats) -> None:
        """Each frame from the draws so far, which know the tails, and from what it was, which is steady."""
        centres, roots, nearest = (
            list(self.folded.centres),
            list(self.folded.roots),
            self.folded.nearest(free),
        )
        for frame, root in enumerate(roots):
            if len(own := free[nearest == frame]) > 1:
                trust = len(own) / (len(own) + 10 * own.shape[1])
                centres[frame] = trust * own.mean(axis=0) + (1 - trust) * centres[frame]
                roots[frame] = symmetric_root(trust * np.cov(own.T) + (1 - trust) * root @ root.T)
        self.folded = Folded(self.folded.density, centres, roots)

    def _compiled(self, start: Floats, on_draw: Callable[[], None]) -> Any:
        def in_new_thread() -> Callable[[Floats], tuple[float, Floats]]:
            # Else Python builds and frees a state for nutpie's thread at every gradient.
            ctypes.pythonapi.PyGILState_Ensure()
            return self.folded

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
            make_initial_point_fn=lambda _: start.copy(),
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
