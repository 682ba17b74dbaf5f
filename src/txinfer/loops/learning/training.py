"""Training a model: its members on all loops, and its error on loops that further fits left out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats, Ints
from txinfer.core.errors import InputError
from txinfer.core.parallel import thread_count
from txinfer.core.progress import track
from txinfer.loops.geometry.chain import physical
from txinfer.loops.geometry.frame import rmsd
from txinfer.loops.identity import cluster_folds, resembles, without_kin
from txinfer.loops.learning.backend import in_workers
from txinfer.loops.learning.engine import Weights
from txinfer.loops.learning.errors import ErrorModel
from txinfer.loops.learning.fitting import fit_member, pretrain
from txinfer.loops.learning.member import Member
from txinfer.loops.learning.model import Model, pooled
from txinfer.loops.loopset import LoopSet
from txinfer.loops.recipe import Recipe
from txinfer.loops.settings import IDENTITY, Kind

FEWEST_SEQUENCES = 20
SEQUENCES_FOR_A_LENGTH = 3

_HELD_OUT_FOLDS = 6


class Trained(NamedTuple):
    model: Model
    losses: pd.DataFrame
    held_out: pd.DataFrame


@dataclass
class Trainer:
    """It keeps the members' pretraining, for as long as the next loops bring the same fragments."""

    recipe: Recipe
    seed: int
    threads: int | None
    _fragments: list[int] | None = None
    _starts: list[Weights] = field(default_factory=list)

    def train(self, loops: LoopSet) -> Trained:
        loops = _with_cdr3s_as_such(loops)
        main = loops.main()
        folds = cluster_folds(main.sequences, _HELD_OUT_FOLDS, IDENTITY, self.seed)
        lengths = _supported_lengths(main, folds)
        self._pretrain(loops)
        held_out = [main[folds == fold] for fold in range(self.recipe.held_out_fits)]
        fits = [*enumerate([None] * self.recipe.members), *enumerate(held_out)]
        jobs = [self._job(loops, *fit) for fit in fits]
        members, losses = zip(*self._run(fit_member, jobs, "Networks"), strict=True)
        errors, scores = _calibrate(members[self.recipe.members :], held_out, main)
        names = [f"{'member' if part is None else 'held out'} {number + 1}" for number, part in fits]
        history = pd.concat(dict(zip(names, losses, strict=True)), names=["fit"]).reset_index(level=0)
        model = Model(list(members[: self.recipe.members]), errors, *lengths, _card(loops, scores))
        return Trained(model, history, scores)

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *purpose])

    def _pretrain(self, loops: LoopSet) -> None:
        fragments = loops[loops.is_in(Kind.PUTATIVE) & (loops.main_kind is not Kind.PUTATIVE)]
        # Held-out fits start from here too, so it must not know their sequences.
        fragments = fragments[~resembles(fragments.sequences, loops.main().sequences, IDENTITY)]
        if self._fragments != (used := fragments.about.index.tolist()):
            jobs = [(self.recipe.design(n), fragments, self._rng(0, n)) for n in range(self.recipe.members)]
            self._starts, self._fragments = self._run(pretrain, jobs, "Pretraining"), used

    def _job(self, loops: LoopSet, number: int, held_out: LoopSet | None) -> tuple[Any, ...]:
        member, rng = number % self.recipe.members, self._rng(1 if held_out is None else 2, number)
        seen = loops if held_out is None else without_kin(loops, held_out, IDENTITY)
        return self.recipe.design(member), self._starts[member], seen, rng, held_out

    def _run(self, function: Callable[..., Any], jobs: list[tuple[Any, ...]], description: str) -> list[Any]:
        workers = min(thread_count(self.threads), max(self.recipe.members, self.recipe.held_out_fits))
        try:
            return list(track(in_workers(function, jobs, workers), description, len(jobs)))
        except FloatingPointError as error:
            raise InputError(str(error), fix="Lower learning_rate and pretraining_rate") from None


def _with_cdr3s_as_such(loops: LoopSet) -> LoopSet:
    """The study's fragments include further copies of its CDR3s."""
    is_cdr3 = loops.about["cdr3"].isin(loops[loops.is_in(Kind.CDR)].sequences)
    return LoopSet(loops.about.assign(set=loops.about["set"].mask(is_cdr3, Kind.CDR.value)), loops.xyz)


def _supported_lengths(main: LoopSet, folds: Ints) -> tuple[int, int]:
    counts = main.counts()
    lengths = counts.loc[counts["sequences"] >= SEQUENCES_FOR_A_LENGTH, "length"]
    if counts["sequences"].sum() < FEWEST_SEQUENCES or lengths.empty or len(set(folds)) < _HELD_OUT_FOLDS:
        raise InputError(
            f"Training has {counts['sequences'].sum()} sequences of the set '{main.main_kind}'",
            fix=f"Give at least {FEWEST_SEQUENCES}, in {_HELD_OUT_FOLDS} or more groups of unlike sequences",
        )
    return int(lengths.min()), int(lengths.max())


def _calibrate(
    members: tuple[Member, ...], parts: list[LoopSet], main: LoopSet
) -> tuple[ErrorModel, pd.DataFrame]:
    found = [pooled([member], part.tokens) for member, part in zip(members, parts, strict=True)]
    means, signs = (np.concatenate(each) for each in zip(*found, strict=True))
    truth = main[main.about.index.get_indexer(pd.concat([part.about for part in parts]).index)]
    predicted: Floats = physical(means, truth.lengths)
    errors = ErrorModel.fit(signs, predicted, truth)
    scores = truth.about[["cdr3", "structure"]].assign(
        length=truth.lengths,
        rmsd=rmsd(predicted, truth.xyz, truth.lengths),
        expected_rmsd=errors.of_loops(errors.of_residues(signs, truth.lengths), truth.lengths),
    )
    return errors, scores.sort_index()


def _card(loops: LoopSet, scores: pd.DataFrame) -> dict[str, Any]:
    """Counts and means only: a model holds none of its training rows."""
    by_sequence = scores.groupby(["length", "cdr3"])["rmsd"].mean()
    by_length = by_sequence.groupby("length").agg(sequences="size", rmsd="mean").round(3).reset_index()
    return {
        "set": loops.main_kind,
        "training": loops.counts().to_dict("records"),
        "held_out_rmsd": round(float(by_sequence.mean()), 3),
        "held_out": by_length.to_dict("records"),
    }
