"""A model: an ensemble whose mean is made physical, with the error to expect."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import Tokens
from txinfer.loops.geometry.chain import physical
from txinfer.loops.learning.errors import SIGNS, ErrorModel, signs_of_doubt
from txinfer.loops.learning.member import Member


class Shapes(NamedTuple):
    xyz: Floats
    errors: Floats
    rmsds: Floats
    regressed: Floats
    """The ensemble's mean, before it was made physical."""


@dataclass(frozen=True)
class Model:
    members: list[Member]
    errors: ErrorModel
    shortest: int
    longest: int
    card: dict[str, Any]
    """What it was trained on, and how it did on held-out loops."""

    def predict(self, tokens: Tokens) -> Shapes:
        lengths = (tokens > 0).sum(axis=1)
        mean, signs = np.zeros((*tokens.shape, 3)), np.zeros((*tokens.shape, SIGNS))
        # Short loops are spared most of their padding. Each further width would take a second to compile.
        middle = min((self.shortest + self.longest + 1) // 2, tokens.shape[1])
        for rows, width in ((lengths <= middle, middle), (lengths > middle, tokens.shape[1])):
            if rows.any():
                mean[rows, :width], signs[rows, :width] = pooled(self.members, tokens[rows, :width])
        errors = self.errors.of_residues(signs, lengths)
        return Shapes(physical(mean, lengths), errors, self.errors.of_loops(errors, lengths), mean)


def pooled(members: Sequence[Member], tokens: Tokens) -> tuple[Floats, Floats]:
    """Mean coordinates, and mean signs of doubt. Those are each member's own, as in the held-out fits."""
    found, lengths = [member.predict(tokens) for member in members], (tokens > 0).sum(axis=1)
    signs = [signs_of_doubt(xyz, log_error, lengths) for xyz, log_error in found]
    return np.mean([xyz for xyz, _ in found], axis=0), np.mean(signs, axis=0)
