"""How far a predicted residue is expected to lie from the true one, as learnt on held-out loops."""

from dataclasses import dataclass

import numpy as np

from txinfer.core.arrays import Floats, Ints
from txinfer.loops.geometry.chain import STEP
from txinfer.loops.geometry.frame import present, rmsd, step_lengths
from txinfer.loops.loopset import LoopSet

SIGNS = 2
UPPER_SHARE = 0.9

_PLACES_NEAR_AN_END = 4
_RIDGE = 0.003


def signs_of_doubt(xyz: Floats, log_error: Floats, lengths: Ints) -> Floats:
    """[loop, position, sign]: a network's guess at its error, and how short it made the adjoining steps."""
    shortfall = np.nan_to_num(STEP - step_lengths(xyz, lengths)).clip(0, None)
    padded = np.pad(shortfall, ((0, 0), (1, 1)))
    signs = np.stack([log_error, (padded[:, 1:] + padded[:, :-1]) / 2], axis=2)
    return signs * present(lengths, xyz.shape[1])[..., None]


@dataclass(frozen=True)
class ErrorModel:
    """A gamma regression of the distance on those signs, the length and the place in the loop."""

    coefficients: list[float]
    intercept: float
    rmsd_factor: float = 1.0
    upper_factor: float = 1.0
    """`UPPER_SHARE` of held-out residues lay within this many times their expected error."""

    @classmethod
    def fit(cls, signs: Floats, predicted: Floats, truth: LoopSet) -> "ErrorModel":
        from sklearn.linear_model import GammaRegressor

        free = present(truth.lengths, truth.width) & (np.arange(truth.width) > 0)
        distances = np.linalg.norm(predicted - truth.xyz, axis=2)[free].clip(1e-3, None)
        weights = np.broadcast_to(truth.shares[:, None], free.shape)[free]
        regression = GammaRegressor(alpha=_RIDGE, max_iter=500)
        regression.fit(_terms(signs, truth.lengths)[free], distances, weights)
        plain = cls(regression.coef_.tolist(), float(regression.intercept_))
        expected = plain.of_residues(signs, truth.lengths)
        observed = rmsd(predicted, truth.xyz, truth.lengths)
        factor = observed @ truth.shares / (plain.of_loops(expected, truth.lengths) @ truth.shares)
        upper = np.quantile(distances / expected[free], UPPER_SHARE, weights=weights, method="inverted_cdf")
        return cls(plain.coefficients, plain.intercept, float(factor), float(upper))

    def of_residues(self, signs: Floats, lengths: Ints) -> Floats:
        """[loop, position], in angstrom. The first residue is the origin, and so has none."""
        errors = np.exp((_terms(signs, lengths) * self.coefficients).sum(axis=2) + self.intercept)
        errors[:, 0] = 0
        return errors * present(lengths, signs.shape[1])

    def of_loops(self, errors: Floats, lengths: Ints) -> Floats:
        """The expected RMSD."""
        return self.rmsd_factor * np.sqrt((errors**2).sum(axis=1) / lengths)


def _terms(signs: Floats, lengths: Ints) -> Floats:
    from_start = np.broadcast_to(np.arange(signs.shape[1]), signs.shape[:2])
    from_end = lengths[:, None] - 1 - from_start
    depth = np.log1p(np.minimum(from_start, from_end).clip(0, None))
    of_loop = np.column_stack([signs.sum(axis=1) / lengths[:, None], (lengths - 14) / 3])
    near_an_end = [from_start == place + 1 for place in range(_PLACES_NEAR_AN_END)]
    near_an_end += [from_end == place for place in range(_PLACES_NEAR_AN_END)]
    repeated = np.broadcast_to(of_loop[:, None], (*signs.shape[:2], of_loop.shape[1]))
    return np.concatenate([signs, repeated, np.stack([depth, *near_an_end], axis=2)], axis=2)
