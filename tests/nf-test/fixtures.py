"""Write nf-test's inputs into the given folder: simulated data, and what each stage hands to the next."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np

from txinfer.core.tables import write_matrix, write_table
from txinfer.loops import demo as loops
from txinfer.loops.simulate import simulate
from txinfer.platforms import demo as platforms
from txinfer.pseudotime import demo as pseudotime
from txinfer.splicing import demo as splicing
from txinfer.trophic import demo as trophic
from txinfer.trophic.simulate.community import Families, training_table
from txinfer.trophic.simulate.sequences import write_sequences

REPOSITORY = Path(__file__).resolve().parents[2]

STAGES = {
    "splicing": """
        for n in 1 2 3; do splicing-junctions S000$n.bam -o junctions/S000$n.bed; done
        splicing-check three.tsv -o samples.json
        splicing-group samples.json junctions/*.bed --gtf genes.gtf --gene GENE2 -o .
        splicing-fit shards/000001.npz -o fits
        splicing-index genome.fa -o star_index
        splicing-align star_index -1 reads.fq --name a.sorted1 -o alignments
        cp alignments/a.sorted1.Log.final.out alignments/a.sorted2.Log.final.out
    """,
    "trophic": """
        trophic-check samples.tsv -o samples.json --given={trophic,lca,pfam_hits,taxonomy}
        trophic-tpm samples.json north_?.tsv south_?.tsv --lca lca.tsv --pfam-hits pfam_hits.tsv \\
            --taxonomy taxonomy -o tpm
        trophic-coverage tpm/tpm.tsv --model model -o coverage
        trophic-predict tpm/tpm.tsv --model model --samples samples.tsv --taxonomy taxonomy -o predict
        trophic-consensus predict/predictions.tsv --samples samples.tsv -o consensus
        trophic-trim -1 north_A_1.fastq.gz -2 north_A_2.fastq.gz --name north_A -o trimming
        trophic-translate contigs.fasta -o assembly
        trophic-index assembly/contigs.fasta -o index
        trophic-quantify index/contigs.idx trimming/*.fastq.gz --name north_A -o counts
        trophic-database reference.faa taxon_map.tsv --taxonomy taxonomy -o database
        trophic-profiles pfam.hmm model -o profiles
        trophic-shard assembly/proteins.faa --lca lca.tsv --taxonomy taxonomy --shards 2 -o shards
        for n in 1 2; do trophic-search shards/000$n.faa profiles shards/run.json -o 000$n.tbl; done
        trophic-select training.tsv -o selection
        trophic-tune training.tsv --features selection/features.tsv -o tuning
    """,
    "pseudotime": """
        pseudotime-check samples.tsv -o samples.json
        for set in qpcr rna_seq; do
            pseudotime-fit $set.tsv --markers markers.tsv --engine laplace -o fits/$set
        done
    """,
    "platforms": """
        platforms-fit --array array.tsv --rnaseq rnaseq.tsv --labels labels.tsv -o model
        platforms-fit --array array.tsv --labels labels.tsv -o array_model
        platforms-prepare --array matched_array.tsv --rnaseq matched_rnaseq.tsv --labels matched_labels.tsv \\
            --methods npn --repeats 1 --step 50 -o prepared
        platforms-titrate prepared/matched.npz 1 npn --step 50 -o 1-npn.json
    """,
    "loops": """
        loops-check repertoire.tsv -o samples.json
        loops-trial solved_loops.tsv --settings small.toml --date 2015-01-01 --number 0 -o trial_0
    """,
}


def splicing_inputs(folder):
    """Beside the demo: reads across the one intron, 3000 to 3404, of a tiny genome; and what regtools and
    Portcullis would write of two junctions, of which the second fails."""
    splicing.simulate_inputs(folder, 0)
    (folder / "three.tsv").write_text("".join((folder / "samples.tsv").read_text().splitlines(True)[:4]))
    rng = np.random.default_rng(0)
    left, intron, right = ("".join(rng.choice(list("ACGT"), size)) for size in (3000, 400, 3000))
    (folder / "genome.fa").write_text(f">c\n{left}GT{intron}AG{right}\n")
    reads = ((left + right)[start : start + 80] for start in range(2945, 2975))
    (folder / "reads.fq").write_text("".join(f"@r\n{read}\n+\n{'I' * 80}\n" for read in reads))
    (folder / "reads.tsv").write_text("sample\tfastq_1\na\treads.fq\n")
    (folder / "cut.bam").write_bytes((folder / "S0001.bam").read_bytes()[:-100])
    line = "c\t{0}\t{1}\t{2}\t40\t+\t{0}\t{1}\t255,0,0\t2\t10,10\t0,210\n"
    (folder / "regtools.bed").write_text(line.format(90, 310, "kept") + line.format(990, 1210, "dropped"))
    (folder / "portcullis.tab").write_text("index\trefname\tstart\tend\n0\tc\t100\t299\n")


def trophic_inputs(folder):
    write_sequences(folder, np.random.default_rng(1), trophic.prepare(folder, 0), pairs=10_000)
    cultures = training_table(np.random.default_rng(2), Families())
    write_table(cultures.assign(sample="new_" + cultures["sample"]), folder / "cultures.tsv")


def pseudotime_inputs(folder):
    truth = pseudotime.prepare(folder, 0)["qpcr"]
    np.savetxt(folder / "true_times.tsv", truth.cell_times, header="time", comments="")


def platforms_inputs(folder):
    truth = platforms.prepare(folder, 0)
    write_matrix(truth.array, folder / "matched_array.tsv")
    write_matrix(truth.rnaseq, folder / "matched_rnaseq.tsv")
    write_table(truth.labels, folder / "matched_labels.tsv")


def loops_inputs(folder):
    loops.prepare(folder, 0)
    small = "members = 1\nheld_out_fits = 1\nblocks = 1\nbatches = 25\n"
    (folder / "small.toml").write_text(small)
    (folder / "two.toml").write_text(f"{small}[one]\n[other]\nblocks = 2\n")
    (folder / "sheet.csv").write_text("sample,repertoire\ndonor,repertoire.tsv\n")
    loop = simulate(2, 1)
    runpy.run_path(REPOSITORY / "tests/loops/test_structures.py")["receptor"](folder / "structures", loop)
    (folder / "true_cdr3.txt").write_text(loop.sequences[0])


if __name__ == "__main__":
    path = os.pathsep.join([str(REPOSITORY / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    for analysis, script in STAGES.items():
        folder = Path(sys.argv[1], analysis)
        globals()[f"{analysis}_inputs"](folder)
        subprocess.run(["bash", "-ec", script], cwd=folder, env={**os.environ, "PATH": path}, check=True)
