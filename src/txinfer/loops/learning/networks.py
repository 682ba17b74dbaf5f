"""The networks. Each turns residues' windows and context into features, and a last layer into outputs.

Layers are named, because a stored model finds its weights by those names.
"""

from txinfer.loops.learning.backend import keras
from txinfer.loops.learning.features import Dense, Layout, Tensor, Windows, context
from txinfer.loops.recipe import Design

layers, ops = keras.layers, keras.ops

TARGET, ANGLES, LOG_ERROR = slice(0, 3), slice(3, 6), 6
"""The outputs for each residue."""

_FLANK = 8
_SUMMARY_DROPOUT = 0.3


def _flat(windows: Tensor) -> Tensor:
    return ops.reshape(windows, (*ops.shape(windows)[:2], windows.shape[2] * windows.shape[3]))


class WindowReader(layers.Layer):  # type: ignore[misc,name-defined]
    """The study's networks, which see one window at a time. The context goes into every dense layer."""

    def __init__(self, design: Design) -> None:
        super().__init__(name="body")
        self.readers = []
        if "convolutional" in design.network:
            self.readers += [
                layers.Conv1D(design.channels, 3, padding="same", activation="relu", name=f"convolution_{n}")
                for n in range(2)
            ]
        if "gru" in design.network:
            gru = layers.GRU(design.channels, name="gru")
            both_ways = design.network == "bidirectional_gru"
            self.readers.append(layers.Bidirectional(gru, name="both_ways") if both_ways else gru)
        self.stages = [
            (
                Dense(units, name=f"dense_{n}"),
                layers.BatchNormalization(momentum=0.9, name=f"batch_norm_{n}"),
                layers.PReLU(shared_axes=[1], name=f"prelu_{n}"),
                layers.Dropout(design.dropout, name=f"dropout_{n}"),
            )
            for n, units in enumerate(design.dense_layers)
        ]

    def call(self, windows: Tensor, around: Tensor, tokens: Tensor, training: bool = False) -> Tensor:
        features = ops.reshape(windows, (-1, *windows.shape[2:]))
        for reader in self.readers:
            features = reader(features)
        features = ops.reshape(features, (*ops.shape(tokens), -1))
        for dense, normalize, activate, drop in self.stages:
            features = dense(ops.concatenate([features, around], axis=-1))
            features = drop(
                activate(normalize(features, mask=tokens > 0, training=training)), training=training
            )
        return ops.concatenate([features, around], axis=-1)


class Block(layers.Layer):  # type: ignore[misc,name-defined]
    """A residue hears from its two neighbours, from the residue that faces it, and from the whole loop."""

    def __init__(self, design: Design, name: str) -> None:
        super().__init__(name=name)
        self.normalize = layers.LayerNormalization(name="normalize")
        self.near = Dense(design.channels, name="near")
        self.whole = Dense(design.channels, use_bias=False, name="whole")
        self.drop = layers.Dropout(design.dropout, name="dropout")
        self.update = Dense(design.channels, name="update")

    def call(self, state: Tensor, tokens: Tensor, training: bool = False) -> Tensor:
        layout = Layout.of(tokens)
        own = self.normalize(state) * layout.present
        padded = ops.pad(own, ((0, 0), (1, 1), (0, 0)))
        near = ops.concatenate([padded[:, :-2], own, padded[:, 2:], layout.reversed(own)], axis=-1)
        heard = ops.relu(self.near(near) + self.whole(layout.mean(own)))
        return state + self.update(self.drop(heard, training=training))


class LoopReader(layers.Layer):  # type: ignore[misc,name-defined]
    """A residual network over the whole loop."""

    def __init__(self, design: Design) -> None:
        super().__init__(name="body")
        self.start = Dense(design.channels, name="start")
        self.summary = []
        if design.summary_units:
            self.summary += [
                Dense(design.summary_units, activation="relu", name="flanks"),
                layers.Dropout(_SUMMARY_DROPOUT, name="summary_dropout"),
                Dense(design.channels, name="summary"),
            ]
        self.blocks = [Block(design, f"block_{n}") for n in range(design.blocks)]
        self.normalize = layers.LayerNormalization(name="normalize")

    def call(self, windows: Tensor, around: Tensor, tokens: Tensor, training: bool = False) -> Tensor:
        state = self.start(ops.concatenate([_flat(windows), around], axis=-1))
        if self.summary:
            state += self._summarize(
                windows[:, :, windows.shape[2] // 2], around, Layout.of(tokens), training
            )
        for block in self.blocks:
            state = block(state, tokens, training=training)
        return self.normalize(state)

    def _summarize(self, residues: Tensor, around: Tensor, layout: Layout, training: bool) -> Tensor:
        """The two ends, read at once: they tell the V and J genes, which set much of the shape."""
        ends = ops.stack([residues, layout.reversed(residues)], axis=2) * layout.present[..., None]
        ends = ops.pad(ends, ((0, 0), (0, _FLANK), (0, 0), (0, 0)))[:, :_FLANK]
        flanks, drop, summary = self.summary
        read = flanks(ops.concatenate([_flat(_flat(ends)[:, None]), around[:, :1]], axis=-1))
        return summary(drop(read, training=training))


class LoopNetwork(keras.Model):  # type: ignore[misc]
    def __init__(self, design: Design) -> None:
        super().__init__(name="loop")
        self.design = design
        self.windows = Windows(design)
        self.body = LoopReader(design) if design.network == "residual" else WindowReader(design)
        self.head = Dense(LOG_ERROR + 1, name="head")

    def call(self, tokens: Tensor, kinds: Tensor, training: bool = False) -> Tensor:
        around = context(self.design, Layout.of(tokens), kinds)
        return self.head(
            self.body(self.windows(tokens, training=training), around, tokens, training=training)
        )
