"""Training one network."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.loops.identity import cluster_folds, without_kin
from txinfer.loops.learning.batches import Batches
from txinfer.loops.learning.engine import Weights, engine_of
from txinfer.loops.learning.member import Member
from txinfer.loops.learning.targets import Target
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Design
from txinfer.loops.settings import IDENTITY

BATCHES_AN_EPOCH = 25

_WARM_UP_BATCHES = 30
_STEERING_FOLDS = 8


class Schedule:
    def __init__(self, design: Design) -> None:
        self._design, self._rate = design, design.learning_rate
        self._best, self._epochs_without_gain = math.inf, 0

    def rates(self, batches: Floats, total: int) -> Floats:
        if self._design.schedule == "linear":
            return self._rate * np.minimum(1, (batches + 1) / _WARM_UP_BATCHES) * (1 - batches / total)
        return np.full(len(batches), self._rate)

    def observe(self, error: float) -> None:
        self._epochs_without_gain = 0 if error < self._best else self._epochs_without_gain + 1
        self._best = min(self._best, error)
        if self._epochs_without_gain >= self._design.plateau_patience:
            self._rate *= self._design.plateau_factor
            self._epochs_without_gain = 0


def pretrain(design: Design, fragments: LoopSet, rng: np.random.Generator) -> Weights:
    """The weights that a member starts from."""
    start = engine_of(design).fresh_weights(rng)
    if not (fragments and design.pretraining_batches):
        return start
    changes = {"batches": design.pretraining_batches, "learning_rate": design.pretraining_rate}
    plain = design.model_copy(update=changes | {"schedule": "linear", "sample_weights": "none"})
    return _descend(design, plain, start, fragments, rng, None, None)[0].weights


def fit_member(
    design: Design, start: Weights, loops: LoopSet, rng: np.random.Generator, watched: LoopSet | None = None
) -> tuple[Member, pd.DataFrame]:
    """The member, and its loss in each epoch. `watched` loops are scored for the plot, and steer nothing."""
    steering = None
    if design.schedule == "plateau":
        main = loops.main()
        steering = main[
            cluster_folds(main.sequences, _STEERING_FOLDS, IDENTITY, int(rng.integers(2**31))) == 1
        ]
        loops = without_kin(loops, steering, IDENTITY)
    member, losses = _descend(design, design, start, loops, rng, steering, watched)
    # Half precision halves a stored model and changes no result by much. What is scored is what is stored.
    stored = {
        path: each.astype(np.float16) if each.ndim > 1 else each for path, each in member.weights.items()
    }
    member = replace(member, weights=stored)
    if design.target == "steps":
        main = loops.main()
        member = replace(member, target=member.target.joined(member.scaled(main.tokens)[0], main))
    return member, losses


def _descend(
    design: Design,
    stage: Design,
    start: Weights,
    loops: LoopSet,
    rng: np.random.Generator,
    steering: LoopSet | None,
    watched: LoopSet | None,
) -> tuple[Member, pd.DataFrame]:
    """The network of `design`, trained on the batches and at the rates of `stage`."""
    engine, schedule, target = engine_of(design), Schedule(stage), Target.of(loops.main(), design)
    batches, state = Batches(loops, stage, target, rng), engine.start(start, rng)
    scaling = [each[: loops.width].astype(np.float32) for each in (target.offset, target.scale)]
    epochs, rows = math.ceil(stage.batches / BATCHES_AN_EPOCH), []
    total = epochs * BATCHES_AN_EPOCH
    for epoch, numbers in enumerate(np.arange(float(total)).reshape(epochs, -1), 1):
        rates = schedule.rates(numbers, total)
        state, loss = engine.train(state, batches.draw(numbers / total), rates.astype(np.float32), *scaling)
        if not math.isfinite(loss):
            raise FloatingPointError("Training diverged")
        member = Member(design, engine.weights(state), target, loops.main_kind)
        if steering:
            schedule.observe(member.mean_rmsd(steering))
        rows.append((epoch, rates[-1], loss, member.mean_rmsd(watched) if watched else math.nan))
    return member, pd.DataFrame(rows, columns=["epoch", "learning_rate", "loss", "held_out_rmsd"])
