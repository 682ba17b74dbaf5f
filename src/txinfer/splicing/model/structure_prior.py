"""The prior on a set of transcripts, as a cost in nats.

Parsimony alone would pack unrelated rare events into one chimeric transcript, and explain uneven
coverage by fragments. So each further event between a transcript and its nearest relative costs as
much as a transcript does, and a gap costs as much or more.
"""

import numpy as np

from txinfer.core.arrays import Flags, Floats
from txinfer.core.kernels import inner_kernel, kernel
from txinfer.splicing.model.profiles import holders

TRANSCRIPT_COST = 4.0
FURTHER_EVENT_COST = 4.0
END_GAP_COST, INNER_GAP_COST = 6.0, 10.0
GAP_COST_AN_INTRON = 0.4


@kernel
def structure_cost(deviation: Floats, overlaps: Flags) -> float:
    transcripts = len(deviation)
    cost = TRANSCRIPT_COST * transcripts
    # Prim's algorithm: the cheapest tree that relates the transcripts.
    to_tree = np.full(transcripts, np.inf)
    outside = np.ones(transcripts, dtype=np.bool_)
    newest = 0
    for _ in range(transcripts - 1):
        outside[newest] = False
        nearest = -1
        for k in range(transcripts):
            if outside[k]:
                to_tree[k] = min(to_tree[k], _events(deviation[k], deviation[newest], overlaps))
                if nearest < 0 or to_tree[k] < to_tree[nearest]:
                    nearest = k
        newest = nearest
        cost += FURTHER_EVENT_COST * max(to_tree[newest] - 1, 0)
    for k in range(transcripts):
        cost += _gap_cost(deviation, k, overlaps)
    return cost


@inner_kernel
def _events(first: Floats, second: Floats, overlaps: Flags) -> int:
    """The places at which two transcripts hold conflicting introns."""
    events, in_event = 0, False
    last_of_first = last_of_second = -1
    for v in range(len(first)):
        if (first[v] > 0) != (second[v] > 0):
            rival = last_of_second if first[v] > 0 else last_of_first
            conflicts = rival >= 0 and overlaps[rival, v]
            events += conflicts and not in_event
            in_event = conflicts
            if first[v] > 0:
                last_of_first = v
            else:
                last_of_second = v
    return events


@inner_kernel
def _gap_cost(deviation: Floats, k: int, overlaps: Flags) -> float:
    """A gap is a run of introns that transcript k could hold and does not, though another does."""
    introns = deviation.shape[1]
    blocked = np.zeros(introns, dtype=np.bool_)
    for v in range(introns):
        if deviation[k, v] > 0:
            for other in range(introns):
                blocked[other] |= overlaps[v, other]
    cost, begun, in_gap = 0.0, False, False
    for v in range(introns):
        if deviation[k, v] > 0:
            if begun and in_gap:
                cost += INNER_GAP_COST - END_GAP_COST
            begun, in_gap = True, False
        elif not blocked[v] and holders(deviation, v):
            cost += GAP_COST_AN_INTRON if in_gap else END_GAP_COST
            in_gap = True
    return cost
