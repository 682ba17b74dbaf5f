"""Compile an image's kernels into its cache, by running its stages on the demo's input."""

import contextlib
import sys
import tempfile
from pathlib import Path

import writable_caches


def splicing() -> None:
    from txinfer import splicing
    from txinfer.splicing import demo

    demo.simulate_inputs(Path("input"), 0)
    splicing.run(f"input/{demo.SHEET}", "annotated", gtf=f"input/{demo.ANNOTATION}")
    splicing.fit("annotated/junctions", k=2)
    splicing.fit("annotated/junctions", k=1, preset="published")


def translation() -> None:
    from txinfer.trophic.stages.translate import translate

    Path("contigs.fasta").write_text(f">contig\n{'GCT' * 200}\n")
    translate([Path("contigs.fasta")], Path("translated"))


def pseudotime() -> None:
    from txinfer import pseudotime
    from txinfer.pseudotime import demo

    demo.prepare(Path("input"), 0)
    for engine in ("native", "laplace"):
        pseudotime.fit("input/qpcr.tsv", engine, markers=f"input/{demo.MARKERS}", engine=engine)


def platforms() -> None:
    import numpy as np

    from txinfer import platforms
    from txinfer.core.tables import write_matrix, write_table
    from txinfer.platforms import demo
    from txinfer.platforms.learning.forest import train_forest

    truth = demo.prepare(Path("input"), 0)
    tables = {
        "array": f"input/{demo.ARRAY}",
        "rnaseq": f"input/{demo.RNASEQ}",
        "labels": f"input/{demo.LABELS}",
    }
    platforms.fit("model", **tables)
    platforms.apply("model", f"input/{demo.NEW}", platform="rnaseq")
    platforms.test(group="subtype", contrast="A:B", **tables)
    # The study needs samples that are on both platforms.
    write_matrix(truth.array, Path("array.tsv"))
    write_matrix(truth.rnaseq, Path("rnaseq.tsv"))
    write_table(truth.labels, Path("labels.tsv"))
    platforms.run_study(array="array.tsv", rnaseq="rnaseq.tsv", labels="labels.tsv", repeats=1, step=50)
    # A forest of over 255 samples has a kernel of its own.
    train_forest(np.random.default_rng(0).random((300, 2)), np.arange(300) % 2, seed=0)


def loops() -> None:
    from txinfer import loops
    from txinfer.loops import demo

    demo.prepare(Path("input"), 0)
    loops.predict(f"input/{demo.REPERTOIRE}", "shapes")


if __name__ == "__main__":
    writable_caches.use(writable_caches.READY)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        globals()[sys.argv[1]]()
    # Caches are written for their owner alone, and a task may be any user.
    for path in writable_caches.READY.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
