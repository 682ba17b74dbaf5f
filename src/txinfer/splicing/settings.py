"""Every splicing setting with its default, flags and bounds. No numeric library is imported."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from txinfer.core.errors import InputError
from txinfer.core.settings import Preset, check_ranges, choose, preset_setting, seed_setting, setting, words

PUBLISHED_ETA, PUBLISHED_ALPHA = 0.01, 1.0

_POSITION = (0, 2**31)
_SHIFT = (-1000, 1000)
_PRIOR = (1e-6, 1e6)
_LEARNT = "learnt for each gene"


class Strand(StrEnum):
    """Where an alignment's strand comes from."""

    XS = "xs"
    RF = "rf"
    FR = "fr"


class JunctionTools(StrEnum):
    BUILT_IN = "built-in"
    ORIGINAL = "original"


@dataclass
class JunctionSettings:
    """Which alignments and junctions count. The defaults are the published recipe's."""

    TITLE: ClassVar[str] = "Counting junctions"

    strand: str = setting(
        "xs",
        "-s",
        "--strand",
        metavar="xs|rf|fr",
        help="xs (or 0): from the aligner's tags. rf (1): first-strand library. fr (2): second-strand.",
    )
    min_anchor: int = setting(6, "-a", "--min-anchor", within=_POSITION, help="Aligned bases on each side.")
    min_intron: int = setting(50, "-m", "--min-intron", within=(1, 2**31), help="Shortest intron.")
    max_intron: int = setting(500_000, "-M", "--max-intron", within=_POSITION, help="Longest intron.")
    min_mapq: int = setting(0, "-q", "--min-mapq", within=(0, 255), help="Lowest mapping quality.")
    primary_only: bool = setting(False, "--primary-only", help="Skip secondary and supplementary alignments.")
    fragments: bool = setting(False, "--fragments", help="Count a junction once where mates overlap.")

    def __post_init__(self) -> None:
        numbered = dict(zip("012", Strand, strict=True))  # as regtools spelt them before 1.0
        self.strand = choose(Strand, numbered.get(str(self.strand), self.strand), "--strand")
        check_ranges(self)
        if self.max_intron < self.min_intron:
            raise InputError("--max-intron is below --min-intron", fix="Raise the one or lower the other")


@dataclass
class CohortSettings:
    """Which introns are kept, and which gene is fitted."""

    TITLE: ClassVar[str] = "Filtering and grouping"

    gene: str | None = setting(
        None,
        "-g",
        "--gene",
        help="With --gtf, fit only the gene of this ID or name. Without, the input is one gene so named.",
    )
    preset: Preset = preset_setting("30 reads in each sample, the 90% overlap step, and BSEEJ's priors.")
    min_reads: int = setting(
        3,
        "--min-reads",
        within=(1, math.inf),
        help="Reads over all samples that an unannotated intron needs.",
    )
    min_share: float = setting(
        0.01, "--min-share", within=(0, 1), help="And its share of the strongest overlapping intron's reads."
    )
    shift_starts: int = setting(0, "--shift-starts", within=_SHIFT, help="Add this to each intron's start.")
    shift_ends: int = setting(0, "--shift-ends", within=_SHIFT, help="Add this to each intron's end.")

    def __post_init__(self) -> None:
        self.preset = choose(Preset, self.preset, "--preset")
        check_ranges(self)
        if self.gene is not None and not (self.gene and self.gene.isprintable()):
            raise InputError(f"--gene is {self.gene!r}", fix="Give a name of one line")


@dataclass
class ModelSettings:
    """BSEEJ's parameters, under its flags."""

    TITLE: ClassVar[str] = "The model"

    k: int | None = setting(
        None, "-k", "--clusters", within=(1, 30), show_default=_LEARNT, help="Transcripts in each gene."
    )
    max_iter: int | None = setting(
        None,
        "-i",
        "--max_iter",
        "--max-iter",
        within=(1, 1_000_000),
        show_default="1000, more for small genes",
        help="Most sweeps of each chain.",
    )
    eta: float | None = setting(
        None, "-e", "--eta", within=_PRIOR, show_default=_LEARNT, help="Dirichlet prior on intron weights."
    )
    alpha: float | None = setting(
        None, "-a", "--alpha", within=_PRIOR, show_default=_LEARNT, help="Dirichlet prior on usage."
    )
    r: float = setting(1.0, "-r", "--r", within=_PRIOR, help="Beta prior on holding an intron.")
    s: float = setting(1.0, "-s", "--s", within=_PRIOR, help="Beta prior on not holding one.")
    seed: int = seed_setting(math.inf)
    bseej_csv: bool = setting(
        False, "--bseej-csv", help="Write BSEEJ's CSV for every gene, not only when there is one gene."
    )

    def __post_init__(self) -> None:
        check_ranges(self)

    def apply_preset(self, preset: str) -> None:
        """Priors that were not given take the preset's values."""
        if preset == Preset.PUBLISHED:
            self.eta, self.alpha = self.eta or PUBLISHED_ETA, self.alpha or PUBLISHED_ALPHA


@dataclass
class DesignSettings:
    """Which groups are compared. Each setting names columns of the sample sheet."""

    TITLE: ClassVar[str] = "Comparing groups"

    group: str | None = setting(None, "--group", help="Column of the groups to compare.")
    reference: str | None = setting(
        None,
        "--reference",
        show_default="the first by name",
        help="The group that changes are measured from.",
    )
    covariates: list[str] | None = setting(
        None, "--covariates", help="Columns to allow for, such as batch or the pair's donor, with commas."
    )
    numeric_covariates: list[str] | None = setting(
        None, "--numeric-covariates", help="Columns of amounts to allow for, such as age or RNA integrity."
    )

    def __post_init__(self) -> None:
        self.covariates, self.numeric_covariates = words(self.covariates), words(self.numeric_covariates)
