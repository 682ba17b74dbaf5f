"""What a Markov chain over one gene holds fixed, and what it samples."""

from typing import NamedTuple

from txinfer.core.arrays import Floats, Ints


class Target(NamedTuple):
    """The posterior to sample: BSEEJ's own if both flags are off and background and log odds are 0."""

    counts: Ints
    """[V, N]"""
    background: Floats
    """[V]: the chance that a read is a stray one on each intron."""
    following: Ints
    """[V]: the first later intron that does not overlap each one; V if there is none."""
    log_odds: Floats
    """[K, V]: prior log odds that a transcript holds an intron, on top of BSEEJ's. Infinities pin it."""
    eta: float
    r: float
    s: float
    shared_coverage: bool
    learn_alpha: bool


class State(NamedTuple):
    usage: Floats
    """[K, N]: BSEEJ's theta."""
    alpha: Floats
    """[K]"""
    coverage: Floats
    """[V]"""
    deviation: Floats
    """[K, V]: above 0 where BSEEJ's b is 1."""
    evenness: Floats
    """[1]: the Gamma shape of coverage."""
