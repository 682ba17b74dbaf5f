"""Sets of transcripts, and the small changes by which the search walks between them.

A transcript is an integer whose bit v says that it holds intron v. Every move keeps it free of conflicts.
"""

import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from txinfer.core.arrays import Flags, Floats, Ints

Structure = tuple[int, ...]
"""Distinct, non-empty transcripts in ascending order."""


def structure_of(transcripts: Iterable[int]) -> Structure:
    return tuple(sorted(set(transcripts) - {0}))


def as_flags(structures: Sequence[Structure], introns: int) -> Flags:
    """[structure, K, V]. Structures with fewer transcripts end in empty rows."""
    most, width = max(map(len, structures)), (introns + 7) // 8
    padded = (transcript for each in structures for transcript in each + (0,) * (most - len(each)))
    packed = np.frombuffer(
        b"".join([transcript.to_bytes(width, "little") for transcript in padded]), np.uint8
    )
    bits = np.unpackbits(packed.reshape(len(structures), most, width), 2, introns, bitorder="little")
    return bits.view(np.bool_)


def _mask(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


class Moves:
    """The moves that one gene's introns, sorted by start, allow."""

    def __init__(self, starts: Ints, ends: Ints, reads: Floats) -> None:
        self.overlaps: Flags = (starts[:, None] < ends) & (starts < ends[:, None])
        self._overlaps = [_mask(row) for row in self.overlaps]
        self._strongest_first: list[int] = np.argsort(-reads, kind="stable").tolist()
        self._reads = reads
        self._completed = functools.cache(self._complete)

    def first_guess(self, needed: Flags, most: int) -> Structure:
        """Peel off the strongest chain of `needed` introns until each of them is in a transcript."""
        wanted = needed | ~needed.any()
        left = self._reads.copy()
        uncovered = needed.copy()
        transcripts: list[int] = []
        while len(transcripts) < most and (uncovered.any() or not transcripts):
            order = np.lexsort((-left, ~uncovered))
            transcripts.append(self._fill(0, order[wanted[order]].tolist()))
            held = as_flags([(transcripts[-1],)], len(left))[0, 0]
            left[held] -= np.minimum(left[held], np.median(left[held & uncovered] if uncovered.any() else 0))
            uncovered &= ~held
        return structure_of(transcripts)

    def completed(self, structure: Structure) -> Structure:
        """The structure without gaps: each transcript takes what fits of the introns that the others hold."""
        held = functools.reduce(operator.or_, structure)
        return structure_of(self._completed(transcript, held) for transcript in structure)

    def neighbours(self, structure: Structure, gaps: bool) -> list[Structure]:
        """Every structure one move away: a transcript changed, added or dropped, or two recombined.

        Without `gaps`, the moves that cut introns out of one transcript are left out.
        """
        found: dict[Structure, None] = {}
        for transcript in structure:
            others = [other for other in structure if other != transcript]
            found[tuple(others)] = None
            for variant in self._variants(transcript, others, gaps):
                found[structure_of([*others, variant])] = None
                found[structure_of([*structure, variant])] = None
        found |= dict.fromkeys(self.rephasings(structure))
        for intron, overlapping in enumerate(self._overlaps):
            bit = 1 << intron
            found[structure_of(each & ~bit for each in structure)] = None
            found[structure_of(each if each & overlapping else each | bit for each in structure)] = None
        return [each for each in found if each and each != structure]

    def rephasings(self, structure: Structure) -> Iterator[Structure]:
        """The structures in which two transcripts have exchanged a segment or a tail."""
        for first, second in itertools.combinations(structure, 2):
            others = [other for other in structure if other not in (first, second)]
            for change in self._exchanges(first, second):
                yield structure_of([*others, first ^ change, second ^ change])

    def _variants(self, transcript: int, others: list[int], gaps: bool) -> Iterator[int]:
        for intron in range(len(self._overlaps)):
            bit = 1 << intron
            if not transcript & bit:
                yield from self._insertions(transcript, intron, gaps)
            elif gaps:
                yield from (transcript & ~bit, transcript & (bit - 1), transcript & ~(bit - 1))
        for other in others:
            for change in self._exchanges(transcript, other):
                yield transcript ^ change

    def _insertions(self, transcript: int, intron: int, gaps: bool) -> Iterator[int]:
        """Insert an intron and evict what it overlaps; then also fill the gap that this opens."""
        evicted = transcript & self._overlaps[intron]
        inserted = transcript & ~evicted | 1 << intron
        if gaps or not evicted:
            yield inserted
        if evicted:
            yield self._fill(inserted, (v for v in self._strongest_first if self._overlaps[v] & evicted))

    def _complete(self, transcript: int, held: int) -> int:
        lacking = held & ~transcript
        return self._fill(transcript, (v for v in self._strongest_first if lacking >> v & 1))

    def _fill(self, transcript: int, introns: Iterable[int]) -> int:
        for intron in introns:
            if not transcript & self._overlaps[intron]:
                transcript |= 1 << intron
        return transcript

    def _exchanges(self, first: int, second: int) -> Iterator[int]:
        """Bits whose flip swaps one event between two transcripts, or all events on one side of a point."""
        differing = first ^ second
        events: list[int] = []
        reach = 0
        for intron, overlapping in enumerate(self._overlaps):
            if differing >> intron & 1:
                if not reach >> intron & 1:
                    events.append(0)
                events[-1] |= 1 << intron
                reach |= overlapping
        head = 0
        for event in events[:-1]:
            head |= event
            yield from (event, head, differing ^ head)
