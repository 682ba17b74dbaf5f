"""Every trophic setting with its default, flags and bounds. No numeric library is imported."""

import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from txinfer.core.settings import Preset, check_ranges, choose, preset_setting, seed_setting, setting, words

EXCLUDED_CLADES = ("Metazoa", "Fungi", "Embryophyta")
HIGHEST_E_VALUE = 1e-5


class Learner(StrEnum):
    XGBOOST = "xgboost"
    FOREST = "random-forest"


class PfamSearch(StrEnum):
    SHORT_CUT = "short-cut"
    FULL = "full"


@dataclass
class TaxonSettings:
    """Which bins count as protist species."""

    TITLE: ClassVar[str] = "Taxa"

    taxonomy: Path | None = setting(
        None, "--taxonomy", help="NCBI's nodes.dmp and names.dmp, as a folder or zip; or a taxtastic table."
    )
    exclude_clades: list[str] | None = setting(
        None,
        "--exclude-clades",
        show_default=",".join(EXCLUDED_CLADES),
        help="All eukaryotes that are no protists, by name or taxid.",
    )

    def __post_init__(self) -> None:
        given = self.exclude_clades
        self.exclude_clades = words(EXCLUDED_CLADES if given is None else given) or []


@dataclass
class ReferenceSettings:
    TITLE: ClassVar[str] = "References"

    core_genes: Path | None = setting(
        None,
        "--core-genes",
        show_default="the model's, else MarFERReT's 605",
        help="Pfams that coverage counts.",
    )
    references: Path | None = setting(
        None,
        "--references",
        show_default="TXINFER_REFERENCES, else ~/.cache/txinfer",
        help="Folder where MarPRISM's files lie, or are downloaded to.",
    )


@dataclass
class PredictionSettings:
    TITLE: ClassVar[str] = "Prediction"

    model: Path | None = setting(
        None, "--model", show_default="MarPRISM", help="A folder that `train` wrote."
    )
    min_coverage: float = setting(
        0.7, "--min-coverage", within=(0, 1), help="Share of the core genes that a prediction needs."
    )

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass
class GroupSettings:
    """Which samples are replicates of each other."""

    TITLE: ClassVar[str] = "Replicates"

    group: list[str] | None = setting(
        None,
        "--group",
        show_default="the column 'group'",
        help="Columns in which replicates agree, with commas.",
    )
    diel: str | None = setting(None, "--diel", help="Column of dates and times: each day is one group.")
    utc_offset: float | None = setting(
        None, "--utc-offset", within=(-24, 24), help="Hours to add to those times to make them local."
    )

    def __post_init__(self) -> None:
        self.group = words(self.group)
        check_ranges(self)


@dataclass
class TrainingSettings:
    """Which rows and Pfams of a table are learnt from."""

    TITLE: ClassVar[str] = "Training data"

    labels: Path | None = setting(
        None, "--labels", "--samples", help="Sheet of the rows' labels, if the table has none."
    )
    label: str | None = setting(None, "--label", show_default="'Trophic mode'", help="Column of the labels.")
    features: Path | None = setting(None, "--features", show_default="all", help="List of the Pfams to use.")
    exclude: Path | None = setting(None, "--exclude", help="List of samples or species to leave out.")
    min_pfams: int = setting(
        1, "--min-pfams", within=(0, math.inf), help="Pfams above zero that a row needs."
    )
    min_row_coverage: float = setting(
        0.0, "--min-row-coverage", within=(0, 1), help="Share of the core genes that a row needs."
    )
    require: list[str] | None = setting(
        None, "--require", help="Thresholds on other columns, such as 'contamination<=50,sequences>=1200'."
    )

    def __post_init__(self) -> None:
        self.require = words(self.require)
        check_ranges(self)


@dataclass
class LearnerSettings:
    """The defaults are MarPRISM's."""

    TITLE: ClassVar[str] = "The learner"

    learner: str = setting("xgboost", "--learner", metavar="xgboost|random-forest", help="Kind of model.")
    trees: int = setting(1000, "--trees", within=(1, 10_000), help="Boosting rounds, or trees of a forest.")
    depth: int | None = setting(
        None, "--depth", within=(1, 100), show_default="3, and 100 in a forest", help="Levels of a tree."
    )
    learning_rate: float = setting(0.1, "--learning-rate", within=(1e-4, 1), help="XGBoost's step size.")
    gamma: float = setting(0.0, "--gamma", within=(0, 1e6), help="XGBoost's least gain of a split.")
    reg_lambda: float = setting(1.0, "--reg-lambda", within=(0, 1e6), help="XGBoost's L2 penalty.")
    min_leaf: int = setting(1, "--min-leaf", within=(1, 10_000), help="Fewest rows in a forest's leaf.")
    seed: int = seed_setting()

    def __post_init__(self) -> None:
        self.learner = choose(Learner, str(self.learner).replace("_", "-"), "--learner")
        check_ranges(self)


@dataclass
class SearchSettings:
    """How features and settings are searched for."""

    TITLE: ClassVar[str] = "Selection and tuning"

    preset: Preset = preset_setting(
        "splits that ignore species, exact fits in selection, and the grid of 324 settings."
    )

    def __post_init__(self) -> None:
        self.preset = choose(Preset, self.preset, "--preset")

    @property
    def published(self) -> bool:
        return self.preset == Preset.PUBLISHED


@dataclass
class EvaluationSettings:
    TITLE: ClassVar[str] = "Evaluation"

    configurations: Path | None = setting(
        None, "--configurations", help="Sheet of named variants to compare."
    )
    folds: int | None = setting(
        None, "--folds", within=(2, 1000), show_default="5; published: 6", help="Folds, or shuffled splits."
    )
    select: bool | None = setting(
        None,
        "--select/--no-select",
        show_default="yes, unless published or with --features",
        help="Select features inside each fold.",
    )
    tune: bool | None = setting(
        None, "--tune/--no-tune", show_default="yes, unless published", help="Tune inside each fold."
    )

    def __post_init__(self) -> None:
        check_ranges(self)
