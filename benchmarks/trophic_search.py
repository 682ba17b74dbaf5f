"""The short-cut Pfam search against the full one, on simulated families of which 4% are needed.

Every protein counts as a protist species', so the short cut gains nothing here from the taxonomy.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from timing import check, finish

from txinfer.trophic.annotate import pfam_search
from txinfer.trophic.quantify.annotations import read_hits
from txinfer.trophic.quantify.contigs import best_pfams
from txinfer.trophic.simulate.community import NO_FAMILY, Families
from txinfer.trophic.simulate.sequences import family_domains, member, write_profiles

FAMILIES = Families(core=30, light=5, feeding=5, idle=960)
NEEDED = len(FAMILIES) - FAMILIES.idle
WITH_A_PFAM = 0.4


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proteins", type=int, default=20_000)
    parser.add_argument("--needed-share", type=float, default=0.1, help="of the proteins, in a needed family")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    domains = family_domains(rng, FAMILIES)
    chances = [arguments.needed_share / NEEDED] * NEEDED + [
        (WITH_A_PFAM - arguments.needed_share) / FAMILIES.idle
    ] * FAMILIES.idle
    families = rng.choice(
        [*range(len(FAMILIES)), NO_FAMILY], arguments.proteins, p=[*chances, 1 - WITH_A_PFAM]
    )
    contigs = pa.chunked_array([[f"c{n}" for n in range(len(families))]], pa.large_string())
    needed = [FAMILIES.accession(family) for family in range(NEEDED)]
    seconds, best, hit = {}, {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_profiles(folder / "pfam.hmm", rng, FAMILIES, domains)
        (folder / "all.faa").write_text(
            "".join(f">c{n}_1\n{member(rng, domains, family)}\n" for n, family in enumerate(families))
        )
        for name in ("short cut", "full"):
            started = cpu_seconds()
            pfam_search.split_profiles(folder / "pfam.hmm", needed, name != "full", folder)
            pfam_search.search(folder / "all.faa", folder, len(families), folder / "hits", threads=1)
            seconds[name] = cpu_seconds() - started
            pfams = pd.Series(best_pfams(contigs, folder, read_hits(folder / "hits")))
            best[name], hit[name] = (
                pfams.where(pfams.map("PF{}".format).isin(needed), -1),
                (pfams >= 0).mean(),
            )
            print(f"{name}: {seconds[name]:.1f} s CPU; {hit[name]:.1%} of the proteins hit")
    finish(
        check("contigs whose needed Pfam differs", (best["full"] != best["short cut"]).sum(), highest=0),
        check("speed over the full search", seconds["full"] / seconds["short cut"], lowest=5),
    )


if __name__ == "__main__":
    main()
