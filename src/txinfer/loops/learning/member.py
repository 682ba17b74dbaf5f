"""One trained network."""

from dataclasses import dataclass

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import Tokens
from txinfer.loops.geometry.frame import rmsd
from txinfer.loops.learning.engine import Weights, engine_of
from txinfer.loops.learning.networks import LOG_ERROR, TARGET
from txinfer.loops.learning.targets import Target, gain
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design
from txinfer.loops.settings import Kind


@dataclass(frozen=True)
class Member:
    design: Design
    weights: Weights
    target: Target
    kind: Kind
    """The set whose loops it predicts."""

    def scaled(self, tokens: Tokens) -> tuple[Floats, Floats]:
        """The targets as it learnt them, and its guess at the logarithm of each residue's error."""
        outputs = engine_of(self.design).outputs(self.weights, tokens, self.kind)
        return outputs[..., TARGET] * gain(self.design), outputs[..., LOG_ERROR]

    def predict(self, tokens: Tokens) -> tuple[Floats, Floats]:
        """Coordinates, which are not yet physical; and that guess."""
        scaled, log_error = self.scaled(tokens)
        return self.target.decode(scaled, (tokens > 0).sum(axis=1)), log_error

    def mean_rmsd(self, loops: LoopSet) -> float:
        errors = rmsd(self.predict(loops.tokens)[0], loops.xyz, loops.lengths)
        return float(errors @ loops.shares / loops.shares.sum())
