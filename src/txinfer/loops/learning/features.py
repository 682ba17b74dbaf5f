"""What a network sees of a residue: its place in the loop, and the amino acids in a window around it."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from txinfer.loops.alphabet import AMINO_ACIDS, KIDERA_FACTORS
from txinfer.loops.learning.backend import keras
from txinfer.loops.recipe import Design
from txinfer.loops.settings import Kind

ops = keras.ops
Tensor = Any
# Training draws its own first weights, and drawing these too would hold up every prediction by seconds.
Dense = functools.partial(keras.layers.Dense, kernel_initializer="zeros")

_PLACES_TOLD_APART = 10
_USUAL_LENGTH = 14


class Layout(NamedTuple):
    """Tensors of [loop, position]."""

    from_start: Tensor
    from_end: Tensor
    length: Tensor
    present: Tensor
    """1 or 0, with a last axis of one."""

    @classmethod
    def of(cls, tokens: Tensor) -> "Layout":
        place = ops.broadcast_to(ops.arange(tokens.shape[1]), ops.shape(tokens))
        length = ops.broadcast_to(ops.count_nonzero(tokens, axis=1)[:, None], ops.shape(tokens))
        return cls(
            place, ops.maximum(length - 1 - place, 0), length, ops.cast(tokens > 0, "float32")[..., None]
        )

    def reversed(self, values: Tensor) -> Tensor:
        """Each residue gets the values of the one that faces it across the hairpin."""
        return ops.take_along_axis(values, self.from_end[..., None], axis=1)

    def mean(self, values: Tensor) -> Tensor:
        return ops.sum(values * self.present, axis=1, keepdims=True) / self.length[:, :1, None]


def context(design: Design, layout: Layout, kinds: Tensor) -> Tensor:
    """[loop, position, feature]: the loop's set, and as much of the position as the design gives."""
    relative, length = (layout.from_start + 1) / layout.length, (layout.length - _USUAL_LENGTH) / 3
    numbers = {"none": [], "relative": [relative]}.get(design.position, [relative, length])
    classes = [ops.one_hot(ops.broadcast_to(kinds[:, None], ops.shape(length)), len(Kind))]
    if design.position == "ends":
        turn = math.pi * layout.from_start / (layout.length - 1)
        numbers += [wave(turn * times) for wave in (ops.sin, ops.cos) for times in (1, 2)]
        for place in (layout.from_start, layout.from_end):
            numbers.append((place - _USUAL_LENGTH / 2) / 4)
            classes.append(ops.one_hot(ops.minimum(place, _PLACES_TOLD_APART - 1), _PLACES_TOLD_APART))
    return ops.concatenate([*classes, *(each[..., None] for each in numbers)], axis=-1)


class Windows(keras.layers.Layer):  # type: ignore[misc]
    """[loop, position, place in the window, feature]."""

    def __init__(self, design: Design) -> None:
        super().__init__(name="windows")
        self.design = design
        # A hidden residue is a symbol of its own, after the amino acids.
        self.masking = keras.layers.Dropout(design.masking, noise_shape=(None, None, 1), name="masking")
        if design.encoding == "embedding":
            self.embedding = Dense(design.embedding_size, use_bias=False, name="embedding")
            self.noise = keras.layers.GaussianNoise(design.embedding_noise, name="noise")

    def call(self, tokens: Tensor, training: bool = False) -> Tensor:
        layout = Layout.of(tokens)
        codes = self._encode(tokens, layout, training) * layout.present
        reach = self.design.window
        if reach == 0:
            return codes[:, :, None]
        places = layout.from_start[..., None] + ops.arange(-reach, reach + 1)
        wrapped = places % layout.length[..., None]
        windows = ops.take_along_axis(codes[:, None], wrapped[..., None], axis=2)
        if self.design.padding == "null":
            windows *= (wrapped == places)[..., None]
        if self.design.encoding == "two_hot":
            windows = ops.concatenate([windows, ops.broadcast_to(codes[:, :, None], ops.shape(windows))], -1)
        return windows

    def _encode(self, tokens: Tensor, layout: Layout, training: bool) -> Tensor:
        shown = self.masking(layout.present, training=training)[..., 0] > 0
        symbols = ops.one_hot(ops.where(shown, tokens - 1, len(AMINO_ACIDS)), len(AMINO_ACIDS) + 1)
        if self.design.encoding == "kidera":
            return symbols[..., :-1] @ KIDERA_FACTORS.astype(np.float32)
        if self.design.encoding == "embedding":
            return self.noise(self.embedding(symbols), training=training)
        return symbols
