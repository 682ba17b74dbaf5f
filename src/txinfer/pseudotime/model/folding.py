"""Laying the posterior's modes over each other, so that a chain which cannot cross between them need not.

Each mode has a frame, x = centre + root z. The posterior is shared out among the frames, mostly to the
nearest, and the shares are summed at equal z. A draw of z from that sum, with a frame drawn by its share,
is an exact draw from the posterior (after Wang, Jones and Meng's Warp-U).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from txinfer.core.arrays import Floats, Ints

_SHARPNESS = 10


def symmetric_root(covariance: Floats) -> Floats:
    """Of all square roots, the one under which each z stays closest to its own parameter, in every frame."""
    scale = np.sqrt(np.diag(covariance))
    variances, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
    return scale[:, np.newaxis] * (axes * np.sqrt(variances.clip(1e-12))) @ axes.T


@dataclass
class Folded:
    """Call it with z."""

    density: Callable[[Floats], tuple[float, Floats]]
    centres: Sequence[Floats]
    roots: Sequence[Floats]
    inverses: Floats = field(init=False)
    log_volumes: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.inverses = np.array([np.linalg.inv(root) for root in self.roots])
        self.log_volumes = np.array([np.linalg.slogdet(root)[1] for root in self.roots])

    def __call__(self, z: Floats) -> tuple[float, Floats]:
        if len(self.roots) == 1:
            value, gradient = self.density(self.centres[0] + self.roots[0] @ z)
            return value, gradient @ self.roots[0]
        _, values, gradients = self._shares(z)
        total = np.logaddexp.reduce(values)
        return (
            (total, np.exp(values - total) @ gradients) if np.isfinite(total) else (-np.inf, np.zeros_like(z))
        )

    def unfold(self, z: Floats, rng: np.random.Generator) -> Floats:
        if len(self.roots) == 1:
            return self.centres[0] + self.roots[0] @ z
        points, values, _ = self._shares(z)
        return points[np.argmax(values + rng.gumbel(size=len(values)))]

    def offsets(self, points: Floats) -> Floats:
        """[frame, ..., coordinate]: the points' z in each frame."""
        return np.array(
            [(points - at) @ inverse.T for at, inverse in zip(self.centres, self.inverses, strict=True)]
        )

    def nearest(self, points: Floats) -> Ints:
        return (self.offsets(points) ** 2).sum(axis=-1).argmin(axis=0)

    def covers(self, point: Floats) -> bool:
        """Does the point lie as near to one of the modes as that mode's own draws do?"""
        return bool((self.offsets(point) ** 2).sum(axis=1).min() < len(point))

    def _shares(self, z: Floats) -> tuple[Floats, Floats, Floats]:
        """For each frame: the point, and the log of its share of the density there with its gradient in z."""
        points = np.array([centre + root @ z for centre, root in zip(self.centres, self.roots, strict=True)])
        values, gradients = np.empty(len(points)), np.empty_like(points)
        for frame, point in enumerate(points):
            value, gradient = self.density(point)
            offsets = self.offsets(point)
            distances = 1 + (offsets**2).sum(axis=1)
            claims = -_SHARPNESS * np.log(distances)
            claims -= np.logaddexp.reduce(claims)
            slopes = (
                -2 * _SHARPNESS * (offsets[:, np.newaxis] @ self.inverses)[:, 0] / distances[:, np.newaxis]
            )
            values[frame] = value + claims[frame] + self.log_volumes[frame]
            gradients[frame] = (gradient + slopes[frame] - np.exp(claims) @ slopes) @ self.roots[frame]
        return points, values, gradients
