"""A design's network as compiled functions of its weights, so members and folds share a compilation."""

import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import Tokens
from txinfer.loops.learning.backend import jax, keras
from txinfer.loops.learning.losses import Batch, total_loss
from txinfer.loops.learning.networks import LoopNetwork
from txinfer.loops.recipe import Design
from txinfer.loops.settings import LONGEST, Kind

Weights = dict[str, NDArray[Any]]

# Every call has this many rows, so that a loop's result cannot depend on its company.
_LOOPS_A_CALL = 128
_BUILDING = threading.Lock()  # Keras's layers cannot be built or traced by two threads at once


class State(NamedTuple):
    trainable: list[Any]
    other: list[Any]
    """Batch statistics, and the seeds of the dropout layers."""
    optimizer: list[Any]


class Engine:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.network = LoopNetwork(design)
        self.network(keras.Input((LONGEST,), 1, "int32"), keras.Input((), 1, "int32"))
        self._descend = jax.jit(self._steps)
        self._compiled: dict[int, Callable[..., Any]] = {}

    def fresh_weights(self, rng: np.random.Generator) -> Weights:
        weights = {variable.path: variable.numpy() for variable in self.network.weights}
        for path, value in weights.items():
            seed = int(rng.integers(2**31))
            if path.endswith("/recurrent_kernel"):
                weights[path] = np.asarray(keras.initializers.Orthogonal(seed=seed)(value.shape))
            elif path.endswith("head/kernel"):
                weights[path] = np.zeros_like(value)
            elif path.endswith("/kernel"):
                weights[path] = np.asarray(keras.initializers.GlorotUniform(seed)(value.shape))
        return weights

    def check(self, weights: Weights) -> None:
        shapes = {variable.path: tuple(variable.shape) for variable in self.network.weights}
        if shapes != {path: value.shape for path, value in weights.items()}:
            raise ValueError("the weights do not fit the network")

    def outputs(self, weights: Weights, tokens: Tokens, kind: Kind) -> Floats:
        """[loop, position, output]."""
        variables = jax.device_put(self._variables(weights))
        padded = np.resize(tokens, (-(-len(tokens) // _LOOPS_A_CALL), _LOOPS_A_CALL, tokens.shape[1]))
        kinds = np.full(_LOOPS_A_CALL, list(Kind).index(kind), np.int32)
        found = [self._forward(*variables, each, kinds) for each in padded.astype(np.int32)]
        return np.concatenate(found, dtype=np.float64)[: len(tokens)]

    def start(self, weights: Weights, rng: np.random.Generator) -> State:
        trainable, other = self._variables(weights)
        seeded = [
            value if variable.path in weights else rng.integers(2**31, size=2).astype(value.dtype)
            for variable, value in zip(self.network.non_trainable_variables, other, strict=True)
        ]
        return State(trainable, seeded, [variable.numpy() for variable in self._optimizer.variables])

    def train(
        self, state: State, batches: Batch, rates: NDArray[Any], *scaling: NDArray[Any]
    ) -> tuple[State, float]:
        """A step for each of the stacked batches; and their mean loss."""
        state, losses = self._descend(state, batches, rates, scaling)
        return state, float(np.mean(np.asarray(losses)))

    def weights(self, state: State) -> Weights:
        variables = [*self.network.trainable_variables, *self.network.non_trainable_variables]
        values = dict(zip((each.path for each in variables), state.trainable + state.other, strict=True))
        return {variable.path: np.asarray(values[variable.path]) for variable in self.network.weights}

    def _variables(self, weights: Weights) -> list[list[Any]]:
        return [
            [weights[each.path].astype(np.float32) if each.path in weights else each.value for each in group]
            for group in (self.network.trainable_variables, self.network.non_trainable_variables)
        ]

    def _forward(self, *arguments: Any) -> Any:
        width = arguments[2].shape[1]
        with _BUILDING:
            if width not in self._compiled:
                outputs = jax.jit(lambda *given: self.network.stateless_call(*given)[0])
                self._compiled[width] = outputs.lower(*arguments).compile()
        return self._compiled[width](*arguments)

    @functools.cached_property
    def _optimizer(self) -> Any:
        kind = keras.optimizers.AdamW if self.design.optimizer == "adamw" else keras.optimizers.Nadam
        optimizer = kind(beta_2=0.99, weight_decay=self.design.weight_decay)
        optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta", "alpha"])
        optimizer.build(self.network.trainable_variables)
        return optimizer

    def _steps(self, state: State, batches: Batch, rates: Any, scaling: tuple[Any, Any]) -> Any:
        rate_place = [variable.name for variable in self._optimizer.variables].index("learning_rate")

        def loss(trainable: list[Any], other: list[Any], batch: Batch) -> Any:
            outputs, other = self.network.stateless_call(
                trainable, other, batch.tokens, batch.kinds, training=True
            )
            return total_loss(self.design, outputs, batch, *scaling), other

        def step(state: State, given: tuple[Batch, Any]) -> Any:
            (value, other), gradients = jax.value_and_grad(loss, has_aux=True)(*state[:2], given[0])
            settings = [*state.optimizer[:rate_place], given[1], *state.optimizer[rate_place + 1 :]]
            trainable, settings = self._optimizer.stateless_apply(settings, gradients, state.trainable)
            return State(trainable, other, settings), value

        return jax.lax.scan(step, state, (batches, rates))


_engine = functools.lru_cache(maxsize=8)(Engine)


def engine_of(design: Design) -> Engine:
    with _BUILDING:
        return _engine(design)
