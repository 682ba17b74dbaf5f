"""The Pfam search, in full or by an exact short cut.

Only the model's Pfams and the core genes affect a prediction, and only in protist species. So the short cut
searches those species' proteins with those profiles, and then searches the proteins that hit with all other
profiles, one of which may be their better hit. E-values are those of the full search.
"""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from txinfer.core.errors import InputError, listing
from txinfer.core.programs import run_program, scratch_beside
from txinfer.core.provenance import read_record, write_record
from txinfer.core.sources import open_source
from txinfer.trophic.annotate.fasta import read_fasta, record
from txinfer.trophic.pfams import pfam_of
from txinfer.trophic.quantify.annotations import SEARCHED_ONLY
from txinfer.trophic.settings import HIGHEST_E_VALUE

NEEDED, RIVALS, PLAN = "needed.hmm", "rivals.hmm", "plan.json"

_PROTEINS_A_SHARD, _MOST_SHARDS = 10_000, 500
_LONGEST_PROTEIN = 100_000  # HMMER's limit
_ACCESSION = re.compile(rb"^ACC +(\S+)", re.MULTILINE)
_CHUNK = 1 << 24


def split_profiles(pfam: Path, needed: Collection[str], short_cut: bool, folder: Path) -> list[str]:
    """Write the profiles to search with first, and their rivals. Return the needed Pfams that have none."""
    found = set()
    with (folder / NEEDED).open("wb") as first, (folder / RIVALS).open("wb") as second:
        for profile in _profiles(pfam):
            match = _ACCESSION.search(profile)
            accession = pfam_of(match[1].decode()) if match else None
            if accession is None:
                raise InputError("a profile has no Pfam accession", file=pfam, fix="Give Pfam-A.hmm, as text")
            found.add(accession)
            (first if accession in needed or not short_cut else second).write(profile)
    if found.isdisjoint(needed):
        raise InputError(
            f"it has no profile that the model needs: it has {listing(sorted(found), 3)}, "
            f"they are {listing(sorted(needed), 3)}",
            file=pfam,
            fix="Give the whole of Pfam-A.hmm",
        )
    write_record(folder / PLAN, {"searched": sorted(needed) if short_cut else None})
    return sorted(set(needed) - found)


def _profiles(pfam: Path) -> Iterator[bytes]:
    rest = b""
    with open_source(pfam) as stream:
        while chunk := stream.read(_CHUNK):
            *whole, rest = (rest + chunk).split(b"\n//\n")
            yield from (profile + b"\n//\n" for profile in whole)
            if rest[:6] != b"HMMER3"[: len(rest)]:
                break
    if rest.strip():
        raise InputError(
            "this is not a whole file of HMMER3 profiles",
            file=pfam,
            fix="Give Pfam-A.hmm, as text, plain or gzipped",
        )


def write_shards(proteins: Path, wanted: Collection[bytes] | None, shards: int | None, folder: Path) -> int:
    """Deal the `wanted` proteins, or all, into runs of equal length. Return the number of all proteins."""
    chosen = np.fromiter(
        (
            len(sequence) <= _LONGEST_PROTEIN and (wanted is None or name in wanted)
            for name, sequence in read_fasta(proteins)
        ),
        np.bool_,
    )
    total = int(chosen.sum())
    if not total:
        raise InputError(
            "no protein of the assembly has a protist species in the table of taxa",
            fix="Check that --lca is of this assembly, under the same ids",
        )
    count = min(shards or min(math.ceil(total / _PROTEINS_A_SHARD), _MOST_SHARDS), total)
    with ExitStack() as stack:
        files = [
            stack.enter_context((folder / f"{number + 1:04d}.faa").open("wb")) for number in range(count)
        ]
        places = (np.cumsum(chosen) - 1) * count // total
        for protein, keep, place in zip(read_fasta(proteins), chosen, places, strict=True):
            if keep:
                files[place].write(record(*protein))
    return len(chosen)


def search(shard: Path, profiles: Path, all_proteins: int, table: Path, threads: int) -> None:
    searched = read_record(profiles / PLAN)["searched"]
    with scratch_beside(table) as scratch, table.open("wb") as hits:

        def hmmsearch(name: str, proteins: Path) -> list[bytes]:
            # --cpu counts the threads beside the one that reads.
            flags = [
                "-E",
                HIGHEST_E_VALUE,
                "-Z",
                all_proteins,
                "--noali",
                "--cpu",
                threads if threads > 1 else 0,
            ]
            files = ["-o", "/dev/null", "--tblout", "hits", (profiles / name).absolute(), proteins.absolute()]
            run_program(["hmmsearch", "--tformat", "fasta", *flags, *files], scratch, bad_input={1})
            return [
                line
                for line in (scratch / "hits").read_bytes().splitlines(keepends=True)
                if not line.startswith(b"#")
            ]

        if searched:
            hits.write(f"{SEARCHED_ONLY} {' '.join(searched)}\n".encode())
        first = hmmsearch(NEEDED, shard)
        hits.writelines(first)
        if first and (profiles / RIVALS).stat().st_size:
            names = {line.split(maxsplit=1)[0] for line in first}
            (scratch / "hit.faa").write_bytes(
                b"".join(record(*each) for each in read_fasta(shard) if each[0] in names)
            )
            hits.writelines(hmmsearch(RIVALS, scratch / "hit.faa"))
