"""What the user says of each marker gene before the fit."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    UP = "up"
    DOWN = "down"
    SWITCH = "switch"
    """Up or down: the fit says which."""
    TRANSIENT = "transient"


@dataclass(frozen=True)
class Marker:
    """A gene, with the mean and sd of its priors. Where one is None, the model's own applies."""

    gene: str
    kind: Kind
    strength: float | None = None
    """How steep a switch or how narrow a peak is, without a sign."""
    strength_sd: float | None = None
    time: float | None = None
    time_sd: float | None = None

    @property
    def sign(self) -> int:
        return {Kind.UP: 1, Kind.DOWN: -1}.get(self.kind, 0)

    @property
    def is_transient(self) -> bool:
        return self.kind is Kind.TRANSIENT
