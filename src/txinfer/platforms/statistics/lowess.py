"""Cleveland's (1979) robust locally weighted regression, with the conventions of R's `lowess`."""

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.kernels import kernel

_ROBUST_ROUNDS = 3


def lowess(x: Floats, y: Floats, span: float) -> tuple[Floats, Floats]:
    """The curve at its knots, between which it is straight. Knots lie about 1% of the range of x apart."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    knots, reach = [0], 0.01 * (x[-1] - x[0])
    while (beyond_ties := int(np.searchsorted(x, x[knots[-1]], "right"))) < len(x):
        knots.append(max(beyond_ties, int(np.searchsorted(x, x[knots[-1]] + reach, "right")) - 1))
    at, neighbours = x[knots], min(max(int(span * len(x) + 1e-7), 2), len(x))
    trust = np.ones(len(x))
    for _ in range(_ROBUST_ROUNDS + 1):
        curve = _local_lines(x, y, trust, at, y[knots], neighbours)
        errors = np.abs(y - np.interp(x, at, curve))
        bound = 6 * np.median(errors)
        if bound <= 1e-7 * errors.mean():
            break
        trust = np.select(
            [errors <= 0.001 * bound, errors <= 0.999 * bound], [1, (1 - (errors / bound) ** 2) ** 2]
        )
    return at, curve


@kernel
def _local_lines(x: Floats, y: Floats, trust: Floats, at: Floats, own: Floats, neighbours: int) -> Floats:
    """A weighted line's value at each knot; or the knot's `own` y, where no neighbour is trusted."""
    curve, left = own.copy(), 0
    for knot, centre in enumerate(at):
        while left + neighbours < len(x) and centre - x[left] > x[left + neighbours] - centre:
            left += 1
        radius = max(centre - x[left], x[left + neighbours - 1] - centre)
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        for i in range(left, np.searchsorted(x, centre + radius, side="right")):
            offset = x[i] - centre
            if abs(offset) <= 0.999 * radius:
                weight = trust[i] * (
                    1.0 if abs(offset) <= 0.001 * radius else (1 - (abs(offset) / radius) ** 3) ** 3
                )
                total += weight
                sum_x += weight * offset
                sum_y += weight * y[i]
                sum_xx += weight * offset * offset
                sum_xy += weight * offset * y[i]
        if total > 0:
            mean_x, curve[knot] = sum_x / total, sum_y / total
            variance = sum_xx / total - mean_x**2
            if variance > (0.001 * (x[-1] - x[0])) ** 2:
                curve[knot] -= mean_x * (sum_xy / total - mean_x * curve[knot]) / variance
    return curve
