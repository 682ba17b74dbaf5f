"""Every platforms setting with its default, flags and bounds. No numeric library is imported."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from txinfer.core.errors import InputError
from txinfer.core.settings import Scale, check_ranges, choose, setting, words


class Platform(StrEnum):
    ARRAY = "array"
    RNASEQ = "rnaseq"


class Method(StrEnum):
    LOG = "log"
    NPN = "npn"
    QN = "qn"
    TDM = "tdm"
    Z = "z"
    QN_Z = "qn-z"
    FSQN = "fsqn"
    COMBAT = "combat"
    RANK = "rank"


class Classifier(StrEnum):
    LOGISTIC = "logistic"
    LASSO = "lasso"
    SVM = "svm"


class Axis(StrEnum):
    ROWS = "rows"
    COLUMNS = "columns"


FALLBACK_METHOD = Method.NPN

_GUESSED = "told from the values"


@dataclass
class DataSettings:
    TITLE: ClassVar[str] = "Data"

    array: Path | None = setting(
        None, "--array", help="Microarray expression: a table, or a GEO series matrix."
    )
    rnaseq: Path | None = setting(
        None, "--rnaseq", help="RNA-seq expression: counts, TPM or their logarithms."
    )
    labels: Path | None = setting(None, "--labels", "--samples", help="A sheet with 'sample' and the labels.")
    array_scale: Scale | None = setting(
        None, "--array-scale", case_sensitive=False, show_default=_GUESSED, help="Are the arrays logged?"
    )
    rnaseq_scale: Scale | None = setting(
        None, "--rnaseq-scale", case_sensitive=False, show_default=_GUESSED, help="Is the RNA-seq logged?"
    )

    def __post_init__(self) -> None:
        self.array_scale = self.array_scale and choose(Scale, self.array_scale, "--array-scale")
        self.rnaseq_scale = self.rnaseq_scale and choose(Scale, self.rnaseq_scale, "--rnaseq-scale")
        if self.array is None and self.rnaseq is None:
            raise InputError("There is no expression table", fix="Give --array, --rnaseq or both")


@dataclass
class GeneSettings:
    TITLE: ClassVar[str] = "Genes"

    genes_in: Axis | None = setting(
        None,
        "--genes-in",
        case_sensitive=False,
        show_default="told from the names",
        help="Where the genes are.",
    )
    gene_map: Path | None = setting(
        None, "--gene-map", help="A table from probes or other ids to genes, such as GEO's platform file."
    )

    def __post_init__(self) -> None:
        self.genes_in = self.genes_in and choose(Axis, self.genes_in, "--genes-in")


@dataclass
class ModelSettings:
    TITLE: ClassVar[str] = "Model"

    method: Method | None = setting(
        None,
        "--method",
        case_sensitive=False,
        show_default=f"the best in cross-validation, given labels on both platforms; else {FALLBACK_METHOD}",
        help="The normalization.",
    )
    classifier: Classifier = setting(
        Classifier.LOGISTIC, "--classifier", case_sensitive=False, help="What is trained, given labels."
    )
    no_rescale: bool = setting(False, "--no-rescale", help="Leave out the last step to a range of 0 to 1.")

    def __post_init__(self) -> None:
        self.method = self.method and choose(Method, self.method, "--method")
        self.classifier = choose(Classifier, self.classifier, "--classifier")


@dataclass
class ComparisonSettings:
    TITLE: ClassVar[str] = "Comparison"

    contrast: str | None = setting(
        None,
        "--contrast",
        show_default="of two groups, against the control or else the first by name",
        help="A:B for group A against B, or A for it against all others.",
    )
    reference: str | None = setting(
        None, "--reference", help="Of two groups, the one that changes are measured from."
    )
    covariates: list[str] | None = setting(None, "--covariates", help="Columns of categories to adjust for.")
    numeric_covariates: list[str] | None = setting(None, "--numeric-covariates", help="Columns of numbers.")

    def __post_init__(self) -> None:
        self.covariates, self.numeric_covariates = words(self.covariates), words(self.numeric_covariates)


@dataclass
class StudySettings:
    TITLE: ClassVar[str] = "Study"

    methods: list[str] | None = setting(None, "--methods", show_default="all", help="Methods to compare.")
    repeats: int = setting(10, "--repeats", within=(1, 1000), help="Splits into training and holdout.")
    step: int = setting(10, "--step", within=(1, 100), help="Per cent of RNA-seq that each level adds.")
    contrasts: list[str] | None = setting(
        None,
        "--contrasts",
        show_default="Basal and Her2:LumA, or else the two largest classes",
        help="For differential expression, as A or A:B. The last serves the small-n study.",
    )

    def __post_init__(self) -> None:
        self.methods = list(
            dict.fromkeys(choose(Method, each, "--methods") for each in words(self.methods) or Method)
        )
        self.contrasts = words(self.contrasts)
        check_ranges(self)
