"""A small simulated cruise with its own model, and how many of its planted modes a run recovers."""

from pathlib import Path

import numpy as np

from txinfer.core.work import working_in
from txinfer.trophic import api
from txinfer.trophic.files import Results
from txinfer.trophic.simulate.community import (
    Community,
    Families,
    simulate_community,
    write_references,
    write_tables,
)


def prepare(outdir: Path, seed: int) -> Community:
    """Write the counts, annotations and references, and train a model on simulated cultures."""
    rng = np.random.default_rng(seed)
    community = simulate_community(rng, Families())
    with working_in(outdir, []) as work:
        work.parameters["seed"] = seed
        write_references(work.folder, rng, community.families)
        write_tables(work.folder, rng, community)
    api.train(outdir / "training.tsv", outdir / "model", core_genes=outdir / "core_genes.txt")
    return community


def run(inputs: Path, outdir: Path, threads: int | None) -> Results:
    files = {"lca": "lca.tsv", "pfam_hits": "pfam_hits.tsv", "taxonomy": "taxonomy", "model": "model"}
    options = {option: inputs / name for option, name in files.items()}
    return api.run(inputs / "samples.tsv", outdir, threads=threads, **options)


def recovered(results: Results, community: Community) -> int:
    assert results.consensus is not None
    found = results.consensus.set_index(["group", "species"])["consensus"]
    return sum(found.get(place) == mode for place, mode in community.planted().items())
