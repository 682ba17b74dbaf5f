"""The search for a gene's transcripts, their number included, and for the rivals that the data allow.

Given the reads' origins, an intron that holds reads can never leave its transcript, so a Gibbs chain
stays near its start. This search sums the origins out and supplies the starts.
"""

import math
from dataclasses import dataclass

import numpy as np

from txinfer.splicing.gene import Gene
from txinfer.splicing.model import background
from txinfer.splicing.model.arrays import Floats
from txinfer.splicing.model.evidence import Observations, screen, settle
from txinfer.splicing.model.mode import LOOSE_EVENNESS, Mode, Priors, inherit
from txinfer.splicing.model.moves import Moves, Structure, as_flags
from txinfer.splicing.model.noise import effective_counts

MOST_CHOSEN = 12
# Without -k, a transcript must reach one of these shares: in the cohort, or in some sample.
LEAST_TYPICAL_USAGE = 0.02
LEAST_PEAK_USAGE = 0.2

_FIRST_PRIORS = Priors(eta=32.0, evenness=6.0, concentration=4.0)
_ETA_RANGE = (2.0, 2048.0)
_CONCENTRATION_RANGE = (1.0, 64.0)
_MOST_EVENNESS = 12.0
_MOST_CALIBRATIONS = 6
_MOST_MOVES = 40
_GAIN = 0.1
_SHORTLIST, _FINALISTS = 24, 4
_RIVAL_WITHIN = 5.0
_MOST_RIVALS = 48
# Candidates times introns times transcripts times samples that one move may screen.
_SCREENING_BUDGET = 60_000_000


@dataclass(frozen=True)
class Candidate:
    structure: Structure
    mode: Mode
    score: float


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    """The best first, then its rivals."""
    counts: Floats
    """[V, N]: the effective counts that they were scored on."""
    priors: Priors
    excess_variance: float


def search(gene: Gene, k: int | None, rng: np.random.Generator) -> Found:
    return _Search(gene, k, rng).run()


class _Search:
    def __init__(self, gene: Gene, k: int | None, rng: np.random.Generator) -> None:
        self.gene, self.k, self.rng = gene, k, rng
        self.counts = np.ascontiguousarray(gene.counts.T, dtype=np.float64)
        self.reads = self.counts.sum(axis=1)
        self.moves = Moves(gene.starts, gene.ends, self.reads)
        ceilings = background.ceilings(gene.starts, gene.ends, gene.annotated, self.reads)
        self.share_explained = np.minimum(ceilings / self.reads, 1.0)
        self.priors = _FIRST_PRIORS
        self.excess_variance = 0.0
        self.data = self._observations(self.counts)

    def run(self) -> Found:
        best = self._calibrate(self._first_guess())
        for _ in range(_MOST_CALIBRATIONS):
            start = best.structure
            best, ranked = self._climb(best)
            if best.structure == start:
                break
            best = self._calibrate(best)
        else:
            best, ranked = self._climb(best)
        return Found(self._with_rivals(best, ranked), self.data.counts, self.priors, self.excess_variance)

    def _observations(self, counts: Floats) -> Observations:
        return Observations(
            counts, background.background_scores(counts, self.share_explained), self.moves.overlaps
        )

    def _first_guess(self) -> Candidate:
        introns, samples = self.counts.shape
        needed = self.share_explained < 1
        structure = self.moves.first_guess(needed, needed | ~needed.any(), self.k or MOST_CHOSEN)
        flat = Mode(np.ones((1, samples)), np.ones(1), np.ones(introns), np.ones((1, introns)))
        return self._fit(structure, flat)

    def _fit(self, structure: Structure, parent: Mode) -> Candidate:
        mode = inherit(parent, as_flags([structure], len(self.counts))[0])
        return Candidate(structure, mode, settle(self.data, mode, self.priors))

    def _refit(self, candidate: Candidate, priors: Priors) -> Candidate:
        mode = Mode(*(array.copy() for array in candidate.mode))
        return Candidate(candidate.structure, mode, settle(self.data, mode, priors))

    def _calibrate(self, best: Candidate) -> Candidate:
        """Fit the noise and the priors to the current transcripts."""
        for _ in range(3):
            before = self.data.counts
            counts, self.excess_variance = effective_counts(
                self.counts, before, self.gene.starts, best.mode, self.priors
            )
            self.data = self._observations(counts)
            self.priors = self.priors._replace(evenness=_evenness(best.mode, counts))
            best = self._refit(best, self.priors)
            if len(best.structure) > 1:
                best = self._tune(best, "eta", *_ETA_RANGE)
                best = self._tune(best, "concentration", *_CONCENTRATION_RANGE)
            if np.abs(counts - before).sum() < 0.03 * counts.sum():
                break
        return best

    def _tune(self, best: Candidate, name: str, lowest: float, highest: float) -> Candidate:
        """Double or halve one prior for as long as the score rises."""
        for factor in (2.0, 0.5):
            start = best
            while lowest <= (value := getattr(self.priors, name) * factor) <= highest:
                priors = self.priors._replace(**{name: value})
                trial = self._refit(best, priors)
                if trial.score < best.score + _GAIN:
                    break
                best, self.priors = trial, priors
            if best is not start:
                break
        return best

    def _climb(self, best: Candidate) -> tuple[Candidate, list[Structure]]:
        """Take the best move until none helps. Also return the last neighbours, most promising first."""
        for _ in range(_MOST_MOVES):
            ranked = self._rank(best, self._neighbours(best.structure))
            finalists = [self._fit(structure, best.mode) for structure in ranked[:_FINALISTS]]
            challenger = max(finalists, key=self._merit, default=best)
            if self._merit(challenger) <= self._merit(best) + _GAIN:
                break
            best = challenger
        return best, ranked

    def _neighbours(self, structure: Structure) -> list[Structure]:
        neighbours = self.moves.neighbours(structure)
        if self.k is None:
            return [each for each in neighbours if len(each) <= MOST_CHOSEN]
        size = min(len(structure) + 1, self.k)
        return [each for each in neighbours if len(each) == size] or [
            each for each in neighbours if len(each) == len(structure)
        ]

    def _merit(self, candidate: Candidate) -> float:
        """The score, less a prohibitive amount for each transcript that is missing or too rare."""
        if self.k is None:
            usage, typical = candidate.mode.usage, candidate.mode.typical
            faults = int(((typical < LEAST_TYPICAL_USAGE) & (usage.max(axis=1) < LEAST_PEAK_USAGE)).sum())
        else:
            faults = self.k - len(candidate.structure)
        return candidate.score - 1e12 * faults

    def _rank(self, parent: Candidate, structures: list[Structure]) -> list[Structure]:
        """Screen all with one step and the best of them with more; return those, best first."""
        introns, samples = self.counts.shape
        affordable = max(_SCREENING_BUDGET // (introns * (len(parent.structure) + 1) * (samples + 16)), 200)
        if len(structures) > affordable:
            structures = [structures[i] for i in self.rng.choice(len(structures), affordable, replace=False)]
        for steps, keep in ((1, _SHORTLIST), (5, _SHORTLIST)):
            if structures:
                scores = screen(self.data, parent.mode, self.priors, as_flags(structures, introns), steps)
                structures = [structures[i] for i in np.argsort(-scores, kind="stable")[:keep]]
        return structures

    def _with_rivals(self, best: Candidate, ranked: list[Structure]) -> list[Candidate]:
        """Fit the near neighbours in full, and follow rephasings outward while they stay close to the best."""
        known = {best.structure: best}
        queue = [(structure, best) for structure in [*self._rephasings(best), *ranked[: _SHORTLIST // 2]]]
        rivals = [best]
        for structure, parent in queue:
            if structure in known or len(known) > _MOST_RIVALS:
                continue
            known[structure] = rival = self._fit(structure, parent.mode)
            if self._merit(rival) > self._merit(best) - _RIVAL_WITHIN and math.isfinite(rival.score):
                rivals.append(rival)
                if len(queue) < _MOST_RIVALS:
                    queue += [(each, rival) for each in self._rephasings(rival)]
        return sorted(rivals, key=self._merit, reverse=True)

    def _rephasings(self, parent: Candidate) -> list[Structure]:
        found = dict.fromkeys(self.moves.rephasings(parent.structure))
        return self._rank(parent, [each for each in found if len(each) == len(parent.structure)])


def _evenness(mode: Mode, counts: Floats) -> float:
    """The Gamma shape that matches the spread of coverage over the introns that all transcripts hold."""
    shared = (mode.deviation > 0).all(axis=0)
    logs = np.log(counts[shared].sum(axis=1) + 0.5)
    spread = ((logs - logs.mean()) ** 2).sum() if len(logs) else 0.0
    pooled = (spread + 3 / _FIRST_PRIORS.evenness) / (len(logs) + 3)
    return float(np.clip(1 / pooled, LOOSE_EVENNESS, _MOST_EVENNESS))
