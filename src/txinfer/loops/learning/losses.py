"""What training makes small."""

from typing import NamedTuple

from txinfer.loops.learning.backend import keras
from txinfer.loops.learning.features import Layout, Tensor
from txinfer.loops.learning.networks import ANGLES, LOG_ERROR, TARGET
from txinfer.loops.learning.targets import gain, sum_from_left
from txinfer.loops.recipe import Design

ops = keras.ops

# Under a root, it keeps the gradient finite where a loop is fitted exactly.
_SOFTENING = 0.05
_ERROR_WEIGHT = 0.1
# Bends vary a third as much as torsions do.
_ANGLE_UNITS = (3.0, 1.0, 1.0)


class Batch(NamedTuple):
    tokens: Tensor
    kinds: Tensor
    targets: Tensor
    angles: Tensor
    weights: Tensor


def total_loss(design: Design, outputs: Tensor, batch: Batch, offset: Tensor, scale: Tensor) -> Tensor:
    layout = Layout.of(batch.tokens)

    def mean(values: Tensor) -> Tensor:
        return layout.mean(values)[:, 0, 0]

    predicted = outputs[..., TARGET] * gain(design)
    # One factor for all keeps the scaling's effect, and stops the other terms from drowning this one.
    squared = ops.sum(((predicted - batch.targets) * ops.mean(scale)) ** 2, axis=-1, keepdims=True)
    loss = ops.sqrt(mean(squared) + _SOFTENING) if design.loss == "rmsd" else mean(squared) / 3
    # The network also guesses its own error, which the error model later corrects on held-out loops.
    log_error = ops.stop_gradient(ops.log(squared + _SOFTENING) / 2)
    loss += _ERROR_WEIGHT * mean((outputs[..., LOG_ERROR, None] - log_error) ** 2)
    if design.angle_weight:
        defined = ((layout.from_start > 0) & (layout.from_end > 1))[..., None]
        missed = (outputs[..., ANGLES] - batch.angles * ops.array(_ANGLE_UNITS)) ** 2
        loss += design.angle_weight * mean(ops.sum(missed, axis=-1, keepdims=True) * defined)
    if design.distance_weight:
        found, true = (_distances(each * scale + offset, design) for each in (predicted, batch.targets))
        loss += design.distance_weight * mean(ops.swapaxes(layout.mean(ops.abs(found - true)), 1, 2))
    return ops.average(loss, weights=batch.weights)


def _distances(values: Tensor, design: Design) -> Tensor:
    xyz = sum_from_left(values) if design.target == "steps" else values
    return ops.sqrt(ops.sum((xyz[:, :, None] - xyz[:, None]) ** 2, axis=-1) + _SOFTENING)
