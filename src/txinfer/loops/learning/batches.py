"""Which loops go into a batch, and how much each weighs."""

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.loops.geometry.clusters import shape_clusters
from txinfer.loops.geometry.frame import local_angles
from txinfer.loops.learning.losses import Batch
from txinfer.loops.learning.targets import Target
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design
from txinfer.loops.settings import Kind


class Batches:
    def __init__(self, loops: LoopSet, design: Design, target: Target, rng: np.random.Generator) -> None:
        self._design, self._rng = design, rng
        self._cumulative = np.cumsum(chances(loops, design))
        weighted = design.sample_weights != "none"
        self._all = Batch(
            loops.tokens.astype(np.int32),
            loops.about["set"].map(list(Kind).index).to_numpy(np.int32),
            target.encode(loops).astype(np.float32),
            local_angles(loops.xyz).astype(np.float32),
            cluster_weights(loops, design.shape_clusters) if weighted else np.ones(len(loops)),
        )

    def draw(self, progress: Floats) -> Batch:
        """A batch for each of these shares of the training that is done, stacked."""
        draws = self._rng.random((len(progress), self._design.batch_size)) * self._cumulative[-1]
        drawn = Batch(*(values[np.searchsorted(self._cumulative, draws, "right")] for values in self._all))
        faded = progress[:, None] * (self._design.sample_weights == "fading")
        return drawn._replace(weights=(drawn.weights * (1 - faded) + faded).astype(np.float32))


def chances(loops: LoopSet, design: Design) -> Floats:
    """The lesser sets get their shares of a batch, and the main set the rest."""
    chance = loops.shares.copy()
    putative = loops.is_in(Kind.PUTATIVE)
    # Else the commonest length would drown the others.
    chance[putative] /= np.sqrt(np.bincount(loops.lengths[putative])[loops.lengths[putative]])
    lesser = {Kind.CANONICAL: design.canonical_share, Kind.PUTATIVE: design.putative_share}
    shares = {
        kind: share for kind, share in lesser.items() if kind != loops.main_kind and loops.is_in(kind).any()
    }
    for kind, share in (shares | {loops.main_kind: 1 - sum(shares.values())}).items():
        chance[loops.is_in(kind)] *= share / chance[loops.is_in(kind)].sum()
    return chance


def cluster_weights(loops: LoopSet, most_clusters: int) -> Floats:
    """ln(smallest cluster) / ln(own cluster) within a length of the main set: rare shapes count more."""
    main, weights = loops.main(), np.ones(len(loops))
    clusters = main.about.assign(length=main.lengths)
    clusters["cluster"] = shape_clusters(main.xyz, main.lengths, most_clusters, seed=0)
    # A cluster of one would give every other loop no weight.
    log_size = np.log(clusters.groupby(["length", "cluster"])["cdr3"].transform("size").clip(lower=2))
    weights[loops.is_in(loops.main_kind)] = log_size.groupby(main.lengths).transform("min") / log_size
    return weights
