"""Every pseudotime setting with its default, flags and bounds. No numeric library is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from txinfer.core.settings import (
    Preset,
    Scale,
    check_ranges,
    choose,
    preset_setting,
    seed_setting,
    setting,
    words,
)

MOST_MARKERS = 200
MOST_CELLS_SAMPLED_BY_DEFAULT = 5000


class Engine(StrEnum):
    NATIVE = "native"
    STAN = "stan"
    LAPLACE = "laplace"


class Blanks(StrEnum):
    MISSING = "missing"
    UNDETECTED = "undetected"


MOST_CELLS = {Engine.NATIVE: 50_000, Engine.STAN: 5000, Engine.LAPLACE: 5_000_000}


@dataclass
class PanelSettings:
    TITLE: ClassVar[str] = "Markers"

    up: list[str] | None = setting(None, "--up", help="Genes that switch on, as A,B.")
    down: list[str] | None = setting(None, "--down", help="Genes that switch off.")
    transient: list[str] | None = setting(None, "--transient", help="Genes that rise and fall again.")
    switch: list[str] | None = setting(
        None, "--switch", help="Genes that switch, if you do not know which way."
    )
    markers: Path | None = setting(
        None,
        "--markers",
        help="A table of 'gene' and 'kind', and priors: 'time', 'strength' and their '_sd'.",
    )
    time: list[str] | None = setting(
        None,
        "--time",
        help="Priors on when genes switch or peak, in units of the pseudotime, as GENE=MEAN or GENE=MEAN:SD.",
    )
    strength: list[str] | None = setting(
        None, "--strength", help="Priors on how sharply they do, in the same form. 5 is gentle, 25 is steep."
    )

    def __post_init__(self) -> None:
        for name in ("time", "strength"):
            if isinstance(given := getattr(self, name), Mapping):  # from Python: a mean, or a mean and an sd
                pairs = {
                    gene: prior if isinstance(prior, Sequence) else [prior] for gene, prior in given.items()
                }
                setattr(self, name, [f"{gene}={':'.join(map(str, prior))}" for gene, prior in pairs.items()])
        for name in ("up", "down", "transient", "switch", "time", "strength"):
            setattr(self, name, words(getattr(self, name)))


@dataclass
class InputSettings:
    TITLE: ClassVar[str] = "Input"

    layer: str | None = setting(
        None, "--layer", show_default="X", help="The AnnData layer to read, or 'raw'."
    )
    scale: Scale | None = setting(
        None,
        "--scale",
        case_sensitive=False,
        show_default="log, and values that do not look it are refused",
        help="Use the values as they are (log), or take log2(x + 1) of them (linear).",
    )
    blanks: Blanks | None = setting(
        None,
        "--blanks",
        case_sensitive=False,
        show_default="missing, and asked for where they may be undetected",
        help="What empty and NA values mean.",
    )

    def __post_init__(self) -> None:
        self.scale = self.scale and choose(Scale, self.scale, "--scale")
        self.blanks = self.blanks and choose(Blanks, self.blanks, "--blanks")


@dataclass
class OutputSettings:
    TITLE: ClassVar[str] = "Output"

    interval: float = setting(0.95, "--interval", within=(0.5, 0.999), help="The mass of every interval.")
    write_h5ad: bool = setting(
        False, "--write-h5ad", help="Also write a copy of the AnnData input, with the results in it."
    )

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass
class FitSettings:
    TITLE: ClassVar[str] = "Fit"

    preset: Preset = preset_setting("Ouija's model and priors.")
    engine: Engine | None = setting(
        None,
        "--engine",
        case_sensitive=False,
        show_default=f"native up to {MOST_CELLS_SAMPLED_BY_DEFAULT:,} cells, then laplace",
        help="native samples; laplace is quick but approximate; stan is a slow, independent check.",
    )
    detection_limit: float | None = setting(
        None,
        "--detection-limit",
        within=(-1e6, 1e6),
        show_default="each gene's lowest value",
        help="The value that stands for 'not detected'.",
    )
    draws: int = setting(
        1000, "--draws", within=(100, 100_000), help="Draws in each of four chains, at first."
    )
    max_draws: int = setting(
        16_000,
        "--max-draws",
        within=(100, 100_000),
        help="Draws a chain after which an unconverged fit fails.",
    )
    max_r_hat: float | None = setting(
        None,
        "--max-r-hat",
        within=(1, 1.2),
        show_default="1.01; 1.05 for stan",
        help="The highest R-hat that counts as converged.",
    )
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        self.preset = choose(Preset, self.preset, "--preset")
        self.engine = self.engine and choose(Engine, self.engine, "--engine")
        check_ranges(self)

    @property
    def published(self) -> bool:
        return self.preset is Preset.PUBLISHED
