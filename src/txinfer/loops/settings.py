"""Every option of the loops commands with its default, flags and bounds. No numeric library is imported."""

import datetime
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar

from txinfer.core.errors import InputError, require_extra
from txinfer.core.settings import check_ranges, choose, setting, words

SHORTEST, LONGEST = 6, 32
"""Residues in a loop, with both flanks."""
IDENTITY = 0.8


class Kind(StrEnum):
    """The sets of loops, from the most to the least like a real CDR3."""

    CDR = "cdr"
    CANONICAL = "can"
    PUTATIVE = "put"


class Split(StrEnum):
    CLUSTER = "cluster"
    DATE = "date"
    SETS = "sets"


class ModelFormat(StrEnum):
    PDB = "pdb"
    CIF = "cif"


@dataclass
class ExtractSettings:
    TITLE: ClassVar[str] = "Fragments and shapes"

    fragments: bool = setting(
        False, "--fragments", help="Also search every chain for fragments with the shape of a CDR3."
    )
    like: Path | None = setting(
        None, "--like", help="A table of further CDR3 loops whose shapes to search for. Implies --fragments."
    )
    fragment_rmsd: float = setting(
        1.5, "--fragment-rmsd", within=(0, 3), help="Greatest RMSD between a fragment and a CDR3."
    )
    merge_threshold: float = setting(
        0.05,
        "--merge-threshold",
        within=(0, float("inf")),
        help="A fragment's copy is merged if its MSE to a CDR3 is within this of the best copy's.",
    )
    clusters: int = setting(8, "--clusters", within=(1, 200), help="Most shape clusters in a set and length.")

    def __post_init__(self) -> None:
        check_ranges(self)


@dataclass
class TrainSettings:
    TITLE: ClassVar[str] = "Training"

    settings: Path | None = setting(None, "--settings", help="A TOML file; see docs/loops-training.md.")
    train_sets: list[str] | None = setting(
        None, "--train-sets", show_default="all", help="The sets to learn from: cdr, can, put."
    )
    keep_broken: bool = setting(False, "--keep-broken", help="Use loops with impossible steps, as published.")

    def __post_init__(self) -> None:
        named = words(self.train_sets)
        self.train_sets = named and [choose(Kind, name, "--train-sets") for name in named]

    @property
    def kinds(self) -> list[Kind]:
        return [Kind(name) for name in self.train_sets or Kind]


@dataclass
class SplitSettings:
    TITLE: ClassVar[str] = "Split"

    split: Split | None = setting(
        None,
        "--split",
        case_sensitive=False,
        show_default="date with --date, else cluster",
        help="Hold out clusters of alike sequences, or later ones; or a whole set, shared sequences and all.",
    )
    date: str | None = setting(None, "--date", help="The last day of training loops, as 2017-04-30.")
    test_set: Kind = setting(Kind.CDR, "--test-set", case_sensitive=False, help="The set to test on.")
    drop_shared: bool = setting(False, "--drop-shared", help="With --split sets: learn no test sequence.")
    test_sequences: Path | None = setting(None, "--test-sequences", help="Test only the CDR3s in this file.")
    identity: float = setting(
        IDENTITY, "--identity", within=(0.3, 1), help="Sequences that are this alike are never split."
    )
    folds: int = setting(5, "--folds", within=(2, 50), help="Folds of the cluster split.")
    repeats: int = setting(1, "--repeats", within=(1, 100), help="Seeds to train with, from --seed up.")

    def __post_init__(self) -> None:
        check_ranges(self)
        self.split = choose(Split, self.split or (Split.DATE if self.date else Split.CLUSTER), "--split")
        self.test_set = choose(Kind, self.test_set, "--test-set")
        if (self.split is Split.DATE) != bool(self.date):
            raise InputError("--split date and --date go together", fix="Give both, or neither")
        try:
            self.date = self.date and datetime.date.fromisoformat(str(self.date)).isoformat()
        except ValueError:
            raise InputError(f"--date is '{self.date}'", fix="Write it as 2017-04-30") from None


@dataclass
class RepertoireSettings:
    TITLE: ClassVar[str] = "Repertoire"

    column: list[str] | None = setting(
        None, "--column", show_default="told from the header", help="The columns of CDR3s, in amino acids."
    )
    add_flanks: bool = setting(
        False, "--add-flanks", help="The CDR3s lack the conserved C and F: add them where they are missing."
    )

    def __post_init__(self) -> None:
        self.column = words(self.column)


@dataclass
class ModelFileSettings:
    TITLE: ClassVar[str] = "3D models"

    model_format: ModelFormat = setting(
        ModelFormat.PDB, "--model-format", "--format", case_sensitive=False, help="PDB or mmCIF."
    )
    max_models: int = setting(
        1000, "--max-models", within=(0, 100_000), help="Write a file for this many of the commonest CDR3s."
    )

    def __post_init__(self) -> None:
        check_ranges(self)
        self.model_format = choose(ModelFormat, self.model_format, "--model-format")


def require_libraries(*modules: str) -> None:
    """Those that every step needs, and these."""
    require_extra("loops", "gemmi", "matplotlib", *modules)


TO_PREDICT = ("keras", "jax", "pydantic")
TO_TRAIN = (*TO_PREDICT, "loky", "rapidfuzz", "sklearn")
