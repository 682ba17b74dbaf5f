"""Finding the variable domains of T-cell receptors in a chain, without trusting its numbering or its name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import alignment_score
from txinfer.loops.settings import LONGEST, SHORTEST

# IMGT positions 21 to 104, which is the loop's Cys. Each is the consensus of a k-means group of IMGT's human
# and mouse germline V genes. The antibodies' are here so that they are not taken for receptors.
_CONSENSUS = {
    "TRA": [
        "LDCSYETSDSSYYLFWYKQLPSGEMVFLIRQPSYDTQNATSGRYSVNFQKSFKSISLVISASQPEDSAVYFC",
        "INCTYSTTYYPTLFWYVQYPGEGPQLLLKVSTANKKGSSRGFEATYDKSTTSFHLQKASVQESDSAVYYC",
        "LQCNFSTTANSVQWFYQRPGGSLVSLFYNPSGTKENGRLTSTTVSKERRSSLHISSSQTTDSGTYFC",
        "LRCKYSYSGTPYLFWYVQYPRQGLQLLLKYYSGDPVVQGVNGFEAEFSKSNSSFHLRKASVHWSDSAVYFC",
        "INCSYTDSAFNYFPWYKQEPGEGPALLISIRSNGDKKEDGRLTVFLNKKAKSSSLHITASQPGDSAVYFC",
        "LNCTFSDRASQYFWWYRQHSGKGPKALMSIFSNGEKEEGRFTAHLNKASLHVSLHIRDSQPSDSALYLC",
    ],
    "TRB": [
        "IECQADSFQATSMFWYRQFPKQSLMLMATSNEGSEATYEQGFTKDKFPISHPNLTFSTLTVTNAHPEDSSIYLC",
        "LRCDPISGHNTLYWYRQTLGQGLEFLIYFQNEAVIDDSGLPKDRFSAERPKGSFSTLKIQPTELGDSAVYLC",
        "LRCSPISGHDSVYWYQQALGQGLQFLFQYYEKEERDKGNFPDRFSAQQFPDYHSELNVSALELGDSALYLC",
        "LQCAQDMNHNYMYWYRQDPGMGLRLIHYSYGAGDTDKGEVPDGYNVSRSKTEDFPLTLESAAPSQTSVYFC",
        "LKCEQHLGHNAMYWYKQSAKKPLELMFVYNYKELIINETVPSRFSPECPNSSHLNLHIHALQPEDSALYFC",
    ],
    "TRG": [
        "ISCIVSLPYFSNTAIHWYRQKPNQQFEYLIYVSTNYNQRPLGGKNKKIEASKDFQTSTSTLKINYLKKEDEATYYC",
        "ITCDLAVGNTGYIHWYLHQEGKAPQRLLYYDSYNSKVVLESGLSPGKYYTYASTRKSLRLILRNLIENDSGVYYC",
        "ISCKLSGVPLHNTIVHWYQLKEGEPLRRIFYGSVKTYKQDKSHSRLEIDEKDDGTFYLIINNVVTSDEATYYC",
    ],
    "TRD": [
        "LDCTYDTSDTNYYLFWYKQQGGNVMLFIYREASKQYNATKDRFSVNFDKAAKSFSLEISASQLGDAATYFC",
        "LLCTYNTVYSNPDLFWYRIRPDYSFQFVFYGDNSRSEGADFTQGRFSVKHILTQKAFHLVISPVRTEDSATYYC",
    ],
    "IGH": [
        "LSCAASGFTFSSYAMSWVRQAPGKGLEWVATISSGGSSTYYADSVKGRFTISRDNAKNTLYLQMNSLRAEDTAVYYC",
        "ISCKASGYTFTSYWMHWVKQRPGQGLEWIGYIYPGNGGTNYNQKFKGKATLTVDKSSSTAYMQLSSLTSEDSAVYYC",
        "LTCTVSGFSLSSSYGVSWIRQPPGKGLEWLGVIWWDGSTYYNPSLKSRLTISKDTSKNQVFLKMNSVTTADTATYYC",
    ],
    "IGK": [
        "ISCRSSQSLLHSNGKTYLYWYLQKPGQSPQLLIYWVSNRASGVPDRFSGSGSGTDFTLKISRVEAEDVGVYYC",
        "ITCRASQSISSYLAWYQQKPGKSPKLLIYAASNLASGVPSRFSGSGSGTDFTLTISSLEPEDFATYYC",
    ],
    "IGL": [
        "ISCTGSSSNVGSNYVSWYQQLPGKAPKLLIYENSNRPSGVPDRFSGSKSGNSASLTISGLQAEDEADYYC",
        "LTCTLSSGISVGSYRIYWYQQKPGSPPRYLLKYKSDSSKSQGSGVPSRFSGSKDASGNAGILLISGLQSEDEADYYC",
        "ITCSGDALGKKYAYWYQQKPGQAPVLVIYKDSERPSGIPERFSGSSSGNTATLTISGAQAEDEADYYC",
    ],
}
_SPAN = (55, 92)
"""Residues from the domain's first Cys to the loop's."""
_DISULFIDE_REACH = 8.0
# Other proteins of this fold, such as CD8 and PD-1, score up to 92; 95% of receptors' germlines over 128.
_LIKE_A_RECEPTOR, _SURELY_A_RECEPTOR = 60, 120
_J_MOTIF = re.compile(r"(?=[FW][GA].G)")
# Alpha and delta chains share V genes, so only the J gene tells them apart.
_DELTA_J = re.compile(r"FG.G..(L[FI]|VT)VEP|FGKGTYLEV")
_USUAL_SPAN, _WIDEST_SPAN = 5.9, 10.0
"""Angstrom between a loop's two ends."""


class Domain(NamedTuple):
    locus: str
    first: int
    last: int | None
    """The places of the loop's Cys, and of its Phe or Trp if that was found."""


def receptor_domains(sequence: str, xyz: Floats) -> Iterator[Domain]:
    taken: list[int] = []
    for score, locus, first in sorted(_candidates(sequence, xyz), reverse=True):
        if score < _LIKE_A_RECEPTOR or any(abs(first - other) < _SPAN[0] for other in taken):
            continue  # a second Cys in or near a loop
        taken.append(first)
        last = _loop_end(sequence, xyz, first)
        if locus in ("TRA", "TRD") and last is not None:
            locus = "TRD" if _DELTA_J.match(sequence, last) else "TRA"
        if locus.startswith("TR") and (last is not None or score >= _SURELY_A_RECEPTOR):
            yield Domain(locus, first, last)


def _candidates(sequence: str, xyz: Floats) -> Iterator[tuple[int, str, int]]:
    """Each pair of Cys that may be a domain's disulfide, by its likest consensus."""
    cysteines = [found.start() for found in re.finditer("C", sequence)]
    for second in cysteines:
        for first in cysteines:
            # Unsolved residues may shorten the span.
            is_spaced = _SPAN[0] - 15 <= second - first <= _SPAN[1]
            if is_spaced and np.linalg.norm(xyz[second] - xyz[first]) < _DISULFIDE_REACH:
                domain = sequence[max(first - 2, 0) : second + 1]
                scores = (
                    (alignment_score(domain, each), locus)
                    for locus, group in _CONSENSUS.items()
                    for each in group
                )
                yield *max(scores), second


def _loop_end(sequence: str, xyz: Floats, first: int) -> int | None:
    """The J motif whose first residue lies beside the Cys, as the next strand of the sheet."""
    motifs = _J_MOTIF.finditer(sequence, first + SHORTEST - 1, first + LONGEST + 3)
    spans = {found.start(): float(np.linalg.norm(xyz[found.start()] - xyz[first])) for found in motifs}
    near = [place for place, span in spans.items() if span < _WIDEST_SPAN]
    return min(near, key=lambda place: abs(spans[place] - _USUAL_SPAN), default=None)
