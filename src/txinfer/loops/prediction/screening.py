"""Each entry's whole CDR3, or the reason why it gets no shape. Nothing depends on the other entries."""

import numpy as np
import pandas as pd

from txinfer.loops.alphabet import AMINO_ACIDS

OK = "ok"
MISSING_FLANKS = "missing flanks"

_NOTHING = ["", "NA", "N/A", "NONE", "NAN", "NULL", "-"]
_FALSE = ["F", "FALSE", "0", "NO", "NONE"]
# IMGT's human and mouse J genes with Trp in the place of the conserved Phe.
_TRP_GENES, _TRP_GENE_ENDS = r"(?i)TC?RAJ(?:33|38)(?:\D|$)", "(?:YQ|NRK|NSK)LI$"
_ANTIBODY = "(?i)IG[HKL]"


def screen(entries: pd.DataFrame, lengths: tuple[int, int], add_flanks: bool) -> pd.DataFrame:
    """The columns of `rows.tsv`, and each entry's `count`."""
    given, bare = (_letters(entries[name]) for name in ("given", "bare"))
    written = entries["given"].mask((given == "") & (bare != ""), entries["bare"])
    given = given.mask(given == "", bare)
    # Some programs keep the flanks in cdr3_aa, against the standard.
    is_bare = ((given == bare) | add_flanks) & (given != "") & ~given.str.fullmatch("C.*[FW]")
    is_bare &= add_flanks | ~given.str.startswith("C")
    cdr3 = given.mask(is_bare, _flanked(given[is_bare], entries[is_bare]))
    faults = {
        "no CDR3": cdr3 == "",
        "not a T-cell receptor chain": entries["chain"].str.match(_ANTIBODY)
        | entries["v_gene"].str.match(_ANTIBODY),
        "stop codon": cdr3.str.contains("*", regex=False),
        "frameshift": cdr3.str.contains("[_#~]"),
        "marked unproductive": entries["productive"].str.upper().isin(_FALSE),
        "nucleotides, not amino acids": given.str.fullmatch("[ACGTUN]{12,}"),
        "unknown residue": ~cdr3.str.fullmatch(f"[{AMINO_ACIDS}]*"),
        MISSING_FLANKS: ~cdr3.str.fullmatch("C.*[FW]"),
        f"length outside the training range {lengths[0]}-{lengths[1]}": ~cdr3.str.len().between(*lengths),
    }
    reason = np.select(list(faults.values()), range(len(faults)), len(faults))
    return entries[["sample", "row", "id", "chain"]].assign(
        given=written,
        cdr3=cdr3.where(reason == len(faults), ""),
        status=pd.Categorical.from_codes(reason, pd.Index([*faults, OK])),
        flanks_added=is_bare & (reason == len(faults)),
        count=entries["count"],
    )


def _letters(cells: pd.Series) -> pd.Series:
    letters = cells.str.upper()
    return letters.mask(letters.isin(_NOTHING), "")


def _flanked(bare: pd.Series, entries: pd.DataFrame) -> pd.Series:
    """The read's own residues where the table has the framework, and else the germline's."""
    first, last = _letters(entries["fwr3"]).str[-1:], _letters(entries["fwr4"]).str[:1]
    has_trp = entries["j_gene"].str.contains(_TRP_GENES) | bare.str.contains(_TRP_GENE_ENDS)
    germline = pd.Series("F", bare.index, dtype="str").mask(has_trp, "W")
    return first.mask(first == "", "C") + bare + last.mask(last == "", germline)
