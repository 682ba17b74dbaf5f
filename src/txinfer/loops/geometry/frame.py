"""The loop frame, and measures of shape. Arrays are [loop, position, axis], with zeros past a loop's end."""

import numpy as np

from txinfer.core.arrays import Flags, Floats, Ints

# A cis peptide gives a step of 2.9 angstrom, and a trans one 3.8. Beyond these, residues are not bonded.
SHORTEST_STEP, LONGEST_STEP = 2.6, 4.3


def present(lengths: Ints, width: int) -> Flags:
    """[loop, position]: is there a residue?"""
    return np.arange(width) < lengths[:, None]


def in_frame(xyz: Floats, lengths: Ints) -> Floats:
    """First C-alpha at the origin, last on +x, centroid in the xz plane with z > 0; right-handed."""
    moved = (xyz - xyz[:, :1]) * present(lengths, xyz.shape[1])[..., None]
    x = _unit(moved[np.arange(len(xyz)), lengths - 1])
    towards_centroid = moved.sum(axis=1)
    z = _unit(towards_centroid - x * (towards_centroid * x).sum(axis=1, keepdims=True))
    return moved @ np.stack([x, np.cross(z, x), z], axis=2)


def step_lengths(xyz: Floats, lengths: Ints) -> Floats:
    """[loop, step], with NaN past a loop's end."""
    steps = np.linalg.norm(np.diff(xyz, axis=1), axis=2)
    return np.where(present(lengths - 1, steps.shape[1]), steps, np.nan)


def is_unbonded(steps: Floats) -> Flags:
    return (steps < SHORTEST_STEP) | (steps > LONGEST_STEP)


def rmsd(first: Floats, second: Floats, lengths: Ints | int) -> Floats:
    """In the frame: nothing is superposed."""
    return np.sqrt(((first - second) ** 2).sum(axis=(-2, -1)) / lengths)


def local_angles(xyz: Floats) -> Floats:
    """[loop, position, 3]: the cosine of the bend at a residue, and the cosine and sine of the torsion
    about the step after it. They are defined from the second residue to the third last."""
    steps = _unit(np.diff(xyz, axis=1))
    normals = _unit(np.cross(steps[:, :-1], steps[:, 1:]))
    bend = (steps[:, :-2] * steps[:, 1:-1]).sum(axis=2)
    cosine = (normals[:, :-1] * normals[:, 1:]).sum(axis=2)
    sine = (np.cross(normals[:, :-1], normals[:, 1:]) * steps[:, 1:-1]).sum(axis=2)
    return np.pad(np.stack([bend, cosine, sine], axis=2), ((0, 0), (1, 2), (0, 0)))


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
