"""The search for a gene's transcripts, their number included, and for the rivals that the data allow.

Given the reads' origins, an intron that holds reads can never leave its transcript, so a Gibbs chain
stays near its start. This search sums the origins out and supplies the starts.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.splicing.gene import Gene
from txinfer.splicing.model import background
from txinfer.splicing.model.censoring import fill_below_floor
from txinfer.splicing.model.evidence import Observations, screen, settle
from txinfer.splicing.model.mode import Mode, Priors, inherit
from txinfer.splicing.model.moves import Moves, Structure, as_flags
from txinfer.splicing.model.noise import effective_counts

MOST_CHOSEN = 12
# Without -k, a transcript must reach one of these shares: in the cohort, or in some sample.
LEAST_TYPICAL_USAGE = 0.02
LEAST_PEAK_USAGE = 0.2

_FIRST_PRIORS = Priors(eta=2048.0, concentration=4.0)
_ETA_RANGE = (2.0, 2048.0)
# The most excess variance, and the most concentration of usage.
_STRICT_LIMITS, _LIMITS = (0.02, 4.0), (math.inf, 64.0)
_MOST_ESCAPES = 4
_ETA_OF_A_GOOD_FIT = 16.0
_MOST_CALIBRATIONS = 6
_MOST_MOVES = 40
_GAIN = 0.1
_SHORTLIST, _FINALISTS = 24, 4
_RIVAL_WITHIN = 4.0
_MOST_RIVAL_VISITS = 12
# Work is counted, not timed, so that results can be repeated. A unit is one candidate's intron,
# transcript and sample. No gene may stall a run: these bound one move, the escapes and the rivals.
_MOVE_BUDGET, _SEARCH_BUDGET, _RIVAL_BUDGET = 30_000_000, 600_000_000, 100_000_000


@dataclass(frozen=True)
class Candidate:
    structure: Structure
    mode: Mode
    score: float


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate]
    """The best first, then its rivals."""
    weights: Floats
    """Their posterior probabilities."""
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
        if gene.floor > 1:
            self.counts = fill_below_floor(self.counts, gene.floor)
        self.reads = self.counts.sum(axis=1)
        self.moves = Moves(gene.starts, gene.ends, self.reads)
        self.share_explained, self.stray_costs = background.allowances(gene, self.reads)
        self.needed = self.share_explained < 1
        self.backbone = np.flatnonzero(self.needed & (self.moves.overlaps[self.needed].sum(axis=0) == 1))
        self.priors = _FIRST_PRIORS
        self.excess_variance = 0.0
        self.work = 0
        # The noise and the priors are fitted to the best structure, which flatters it when samples are few.
        self.temperature = 1 + 3 / len(gene.samples)
        self.ranked: dict[tuple[Structure, bool], list[Structure]] = {}
        self.data = self._observations(self.counts)

    def run(self) -> Found:
        # A missing transcript passes for noise, for steady usage or for a gap, and then stays missing.
        # So the first round allows little of any of them.
        best = self._calibrate(self._first_guess(), strict=True)
        best = self._calibrate(self._climb(best, gaps=False), strict=True)
        best = self._escape(self._climb(best))
        for _ in range(_MOST_CALIBRATIONS):
            start = best.structure
            best = self._climb(self._calibrate(best))
            if best.structure == start:
                break
        candidates = self._with_rivals(best)
        weights = np.exp(
            (np.array([each.score for each in candidates]) - candidates[0].score) / self.temperature
        )
        return Found(candidates, weights / weights.sum(), self.data.counts, self.priors, self.excess_variance)

    def _observations(self, counts: Floats) -> Observations:
        return Observations(
            counts,
            background.background_scores(counts, self.share_explained) - self.stray_costs,
            self.moves.overlaps,
            self.backbone,
        )

    def _first_guess(self) -> Candidate:
        introns, samples = self.counts.shape
        structure = self.moves.first_guess(self.needed, self.k or MOST_CHOSEN)
        flat = Mode(np.ones((1, samples)), np.ones(1), np.ones(introns), np.ones((1, introns)))
        return self._fit(structure, flat)

    def _fit(self, structure: Structure, parent: Mode) -> Candidate:
        mode = inherit(parent, as_flags([structure], len(self.counts))[0])
        return Candidate(structure, mode, settle(self.data, mode, self.priors))

    def _refit(self, candidate: Candidate, priors: Priors) -> Candidate:
        mode = Mode(*(array.copy() for array in candidate.mode))
        return Candidate(candidate.structure, mode, settle(self.data, mode, priors))

    def _calibrate(self, best: Candidate, strict: bool = False) -> Candidate:
        """Fit the noise and the priors to the current transcripts."""
        self.ranked.clear()
        most_excess, most_concentration = _STRICT_LIMITS if strict else _LIMITS
        for _ in range(3):
            before = self.data.counts
            counts, self.excess_variance = effective_counts(
                self.counts, before, self.gene.starts, best.mode, self.priors, most_excess
            )
            self.data = self._observations(counts)
            best = self._refit(best, self.priors)
            if len(best.structure) > 1:
                best = self._tune(best, "eta", *_ETA_RANGE)
                best = self._tune(best, "concentration", 1.0, most_concentration)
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

    def _climb(self, best: Candidate, gaps: bool = True) -> Candidate:
        """Take the best move until none helps, or until the climb meets the path of an earlier one."""
        for _ in range(_MOST_MOVES):
            if (best.structure, gaps) in self.ranked:
                break
            ranked = self.ranked[best.structure, gaps] = self._rank(
                best, self._neighbours(best.structure, gaps)
            )
            finalists = [self._fit(structure, best.mode) for structure in ranked[:_FINALISTS]]
            challenger = max(finalists, key=self._merit, default=best)
            if self._merit(challenger) <= self._merit(best) + _GAIN:
                break
            best = challenger
        return best

    def _escape(self, best: Candidate) -> Candidate:
        """Climb again from nearby starts that no single move reaches, for as long as that leads higher."""
        for _ in range(_MOST_ESCAPES):
            ends = (
                self._climb(self._climb(start, gaps=False))
                for start in self._restarts(best)
                if self.work < _SEARCH_BUDGET
            )
            higher = next((end for end in ends if self._merit(end) > self._merit(best) + _GAIN), None)
            if higher is None:
                break
            best = higher
        return best

    def _restarts(self, best: Candidate) -> Iterator[Candidate]:
        """The gaps filled, and then one transcript dropped: each in turn if there are signs of misfit."""
        completed = self.moves.completed(best.structure)
        if completed != best.structure:
            yield self._fit(completed, best.mode)
        misfit = completed != best.structure or self.priors.eta < _ETA_OF_A_GOOD_FIT
        if len(best.structure) > 2:
            for dropped in best.mode.typical.argsort()[: None if misfit else 1]:
                others = best.structure[:dropped] + best.structure[dropped + 1 :]
                yield self._fit(self.moves.completed(others), best.mode)

    def _neighbours(self, structure: Structure, gaps: bool) -> list[Structure]:
        neighbours = self.moves.neighbours(structure, gaps)
        if not gaps:
            neighbours = list(dict.fromkeys(map(self.moves.completed, neighbours)))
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
        cost = introns * (len(parent.structure) + 1) * (samples + 16)
        affordable = max(_MOVE_BUDGET // cost, 300)
        if len(structures) > affordable:
            structures = [structures[i] for i in self.rng.choice(len(structures), affordable, replace=False)]
        for steps, keep in ((1, _SHORTLIST), (5, _SHORTLIST)):
            if structures:
                self.work += cost * steps * len(structures)
                scores = screen(self.data, parent.mode, self.priors, as_flags(structures, introns), steps)
                structures = [structures[i] for i in np.argsort(-scores, kind="stable")[:keep]]
        return structures

    def _with_rivals(self, best: Candidate) -> list[Candidate]:
        """Wander among the structures that score close to the best, and keep all that are met."""
        known = {best.structure: best}
        visited: set[Structure] = set()
        rivals, here, limit = [best], best, self.work + _RIVAL_BUDGET
        for _ in range(_MOST_RIVAL_VISITS):
            visited.add(here.structure)
            ranked = self.ranked.get((here.structure, True)) or self._rank(
                here, self._neighbours(here.structure, True)
            )
            for structure in [*ranked[: _SHORTLIST // 2], *self._rephasings(here)]:
                if structure not in known:
                    known[structure] = self._fit(structure, here.mode)
            bar = max(map(self._merit, known.values())) - _RIVAL_WITHIN * self.temperature
            rivals = [each for each in known.values() if self._merit(each) > bar]
            unvisited = [each for each in rivals if each.structure not in visited]
            if not unvisited or self.work > limit:
                break
            noise = self.temperature * self.rng.gumbel(size=len(unvisited))
            here = unvisited[int(np.argmax([each.score for each in unvisited] + noise))]
        return sorted(rivals, key=self._merit, reverse=True)

    def _rephasings(self, parent: Candidate) -> list[Structure]:
        found = dict.fromkeys(self.moves.rephasings(parent.structure))
        return self._rank(parent, [each for each in found if len(each) == len(parent.structure)])[
            : _SHORTLIST // 2
        ]
