"""Every splicing setting with its default, and the checks on them. No numeric library is imported."""

import math
from dataclasses import dataclass
from enum import StrEnum

from txinfer.core.errors import InputError

MOST_TRANSCRIPTS = 30
MOST_SWEEPS = 1_000_000


class Strand(StrEnum):
    """Where an alignment's strand comes from."""

    XS = "xs"
    RF = "rf"
    FR = "fr"

    @classmethod
    def _missing_(cls, value: object) -> "Strand":
        numbered = {"0": cls.XS, "1": cls.RF, "2": cls.FR}  # regtools before 1.0
        known = {**{member.value: member for member in cls}, **numbered}
        if str(value).lower() not in known:
            raise InputError(f"--strand is '{value}'", fix="Give xs (or 0), rf (or 1) or fr (or 2)")
        return known[str(value).lower()]


def _require(option: str, value: float | None, lowest: float, highest: float = math.inf) -> None:
    if value is not None and not lowest <= value <= highest:
        wanted = f"from {lowest:g} to {highest:g}" if highest < math.inf else f"of at least {lowest:g}"
        raise InputError(f"{option} is {value}", fix=f"Give a value {wanted}")


@dataclass(frozen=True)
class JunctionSettings:
    """Which alignments and junctions count. The defaults are the published recipe's."""

    strand: Strand | str = Strand.XS
    min_anchor: int = 6
    min_intron: int = 50
    max_intron: int = 500_000
    min_mapq: int = 0
    primary_only: bool = False
    fragments: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "strand", Strand(self.strand))
        _require("--min-anchor", self.min_anchor, 0, 2**31)
        _require("--min-intron", self.min_intron, 0)
        _require("--max-intron", self.max_intron, self.min_intron, 2**32)
        _require("--min-mapq", self.min_mapq, 0, 255)


@dataclass(frozen=True)
class ModelSettings:
    """BSEEJ's parameters. `k`, `eta` and `alpha` are learnt from each gene's data when they are None."""

    k: int | None = None
    max_iter: int = 1000
    eta: float | None = None
    alpha: float | None = None
    r: float = 1.0
    s: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        _require("--clusters", self.k, 1, MOST_TRANSCRIPTS)
        _require("--max_iter", self.max_iter, 1, MOST_SWEEPS)
        for name in ("eta", "alpha", "r", "s"):
            _require(f"--{name}", getattr(self, name), 1e-6, 1e6)
        _require("--seed", self.seed, 0)
