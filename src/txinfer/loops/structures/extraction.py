"""The loops of many structures, and the reason for each one that is left out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError
from txinfer.core.progress import track
from txinfer.loops.library import MOST_LOOPS
from txinfer.loops.loopset import LoopSet
from txinfer.loops.settings import ExtractSettings, Kind
from txinfer.loops.structures.chains import Chain, read_chains
from txinfer.loops.structures.domains import receptor_domains
from txinfer.loops.structures.fragments import ShapeIndex

_COLUMNS = ["cdr3", "set", "locus", "structure", "chain", "first_residue", "last_residue", "deposited"]
_COLUMNS += ["like", "like_rmsd"]


class Extraction:
    def __init__(self) -> None:
        self._rows: list[dict[str, Any]] = []
        self._chains: list[Floats] = []
        self._taken: set[tuple[str, str, bytes]] = set()
        self._left_out: list[tuple[str, str, str]] = []

    def loops(self) -> LoopSet:
        return LoopSet.of(pd.DataFrame(self._rows, columns=_COLUMNS).astype({"cdr3": "str"}), self._chains)

    def left_out(self) -> pd.DataFrame:
        return pd.DataFrame(self._left_out, columns=["file", "chain", "reason"])

    def add_cdr3s(self, file: Path) -> None:
        found = [
            (chain, each)
            for chain in read_chains(file)
            for each in receptor_domains(chain.sequence, chain.xyz)
        ]
        if not found:
            self._left_out.append((file.name, "", "no T-cell receptor"))
        for chain, (locus, first, last) in found:
            if last is None:
                fault = f"no J motif (F or W, G, any, G) beside the Cys at {chain.numbers[first]}"
            elif not (fault := chain.fault(first, last)):
                is_new = self._add(chain, first, last, set=Kind.CDR.value, locus=locus, like="")
                fault = "" if is_new else "the same loop of the same structure is in another file"
            if fault:
                self._left_out.append((file.name, chain.name, fault))

    def add_fragments(self, file: Path, index: ShapeIndex) -> None:
        for chain in read_chains(file):
            for first, last, kind, like, rmsd in index.search(chain):
                self._add(chain, first, last, set=kind.value, locus="", like=like, like_rmsd=round(rmsd, 3))

    def _add(self, chain: Chain, first: int, last: int, **facts: Any) -> bool:
        xyz = chain.xyz[first : last + 1].copy()
        key = chain.structure.lower(), chain.sequence[first : last + 1], xyz.tobytes()
        if key in self._taken:
            return False
        if len(self._rows) >= MOST_LOOPS:
            raise InputError(
                f"There are over {MOST_LOOPS:,} loops", fix="Lower --fragment-rmsd, or give fewer files"
            )
        self._taken.add(key)
        self._rows.append(chain.describe(first, last) | facts)
        self._chains.append(xyz)
        return True


def extract(files: Sequence[Path], settings: ExtractSettings, like: LoopSet | None) -> Extraction:
    extraction = Extraction()
    for file in track(files, "Structures", len(files)):
        extraction.add_cdr3s(file)
    shapes = [each for each in (extraction.loops(), like) if each]
    if (settings.fragments or like) and shapes:
        about = pd.concat([each.about[["cdr3"]] for each in shapes])
        wanted = LoopSet.of(
            about, [xyz[:n] for each in shapes for xyz, n in zip(each.xyz, each.lengths, strict=True)]
        )
        index = ShapeIndex(wanted, settings.fragment_rmsd)
        # The files are read again, since a whole archive's chains would not fit in memory.
        for file in track(files, "Fragments", len(files)):
            extraction.add_fragments(file, index)
    return extraction
