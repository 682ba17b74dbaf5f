import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.errors import InputError
from txinfer.splicing.cohort import filters, intervals
from txinfer.splicing.cohort.annotation import read_annotation
from txinfer.splicing.cohort.counts import gather
from txinfer.splicing.cohort.grouping import group_into_genes
from txinfer.splicing.cohort.junction_files import SampleJunctions, read_junction_file
from txinfer.splicing.settings import CohortSettings

EXONS = {"A": ("+", [1000, 2000, 3000, 4000]), "B": ("-", [2500, 5000, 6000])}
A = [(1100, 2000), (2100, 3000), (3100, 4000)]


def sample(name, *rows, contig="chr1"):
    columns = np.array([(0, start, end, "+-?".index(strand), reads) for start, end, strand, reads in rows]).T
    return SampleJunctions(name, f"{name}.bed", [contig], *np.ascontiguousarray(columns))


def group(samples, annotation=None, **settings):
    genes, catalogue = group_into_genes(samples, annotation, CohortSettings(**settings))
    return (
        {gene.id: list(zip(gene.starts.tolist(), gene.ends.tolist(), strict=True)) for gene in genes},
        genes,
        catalogue,
    )


@pytest.fixture(params=["gtf", "gff3.gz"])
def annotation(request, tmp_path):
    lines = ["##made up"]
    for gene, (strand, starts) in EXONS.items():
        features = [
            ("exon", start, f'gene_id "{gene}.1"; transcript_id "t{gene}"; gene_name "n{gene}";')
            for start in starts
        ]
        if request.param != "gtf":
            features = [
                ("exon", start, f"Parent=transcript:t{gene},transcript:u{gene}") for start in starts[::-1]
            ]
            features += [("mRNA", starts[0], f"ID=transcript:{t}{gene};Parent=gene:{gene}.1") for t in "tu"]
            features += [("gene", starts[0], f"ID=gene:{gene}.1;Name=%6E{gene}")]
        lines += [
            f"chr1\t.\t{kind}\t{start + 1}\t{start + 100}\t.\t{strand}\t.\t{text}"
            for kind, start, text in features
        ]
    path = tmp_path / f"genes.{request.param}"
    text = "\n".join([*lines, "##FASTA", ">chr1", "ACGT"]).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return read_annotation(path)


def test_introns_go_to_genes_by_identity_site_and_span(annotation):
    rows = [
        (*A[0], "?", 50),
        (1100, 3050, "?", 9),
        (3200, 3300, "+", 9),
        (2600, 5000, "?", 40),
        (3200, 3400, "-", 9),
    ]
    found, genes, _ = group([sample("s", *rows, (9000, 9500, "+", 9))], annotation)
    assert found == {
        "A.1": [A[0], (1100, 3050), (3200, 3300)],
        "B.1": [(2600, 5000), (3200, 3400)],
        "chr1:9000-9500:+": [(9000, 9500)],
    }
    assert [(gene.name, gene.strand) for gene in genes][:2] == [("nA", "+"), ("nB", "-")]


@pytest.mark.parametrize("name", ["A.1", "A", "nA", "NA"])
def test_one_gene_is_picked_by_any_of_its_names(annotation, name):
    assert group([sample("s", (*A[0], "+", 9), (2600, 5000, "-", 9))], annotation, gene=name)[0] == {
        "A.1": A[:1]
    }


def test_without_annotation_overlap_and_strand_decide():
    rows = [
        (100, 200, "+", 9),
        (150, 400, "+", 9),
        (300, 400, "?", 9),
        (400, 500, "+", 9),
        (120, 220, "-", 9),
    ]
    assert group([sample("s", *rows), sample("t", rows[0], contig="chr2")])[0] == {
        "chr1:100-400:+": [(100, 200), (150, 400), (300, 400)],
        "chr1:120-220:-": [(120, 220)],
        "chr1:400-500:+": [(400, 500)],
        "chr2:100-200:+": [(100, 200)],
    }


def test_unknown_strand_joins_its_twin_across_samples():
    _, (gene,), _ = group(
        [sample("s", (100, 200, "?", 4), (100, 200, "-", 3)), sample("t", (100, 200, "?", 5))]
    )
    assert (gene.strand, gene.counts.tolist()) == ("-", [[7], [5]])


def test_the_default_filter_judges_the_cohort_and_keeps_every_count():
    common = [sample(f"s{n}", (100, 200, "+", 900), (100, 250, "+", 1)) for n in range(8)]
    odd = sample("z", (100, 200, "+", 1), (100, 300, "+", 20), (500, 600, "+", 2))
    _, (gene,), catalogue = group([*common, odd])
    assert gene.counts.tolist() == [[900, 0]] * 8 + [[1, 20]]
    assert catalogue.introns["status"].tolist() == [
        "fitted",
        "rare beside an overlapping intron",
        "fitted",
        "under 3 reads in the cohort",
    ]


def test_a_cut_off_in_the_input_is_noticed_but_round_numbers_are_not():
    def floor(counts):
        return group([sample(f"s{n}", (100, 200, "+", count)) for n, count in enumerate(counts)])[1][0].floor

    assert floor(list(range(30, 40)) * 12) == 30
    assert floor([50, 100] * 60) == floor(list(range(1, 11)) * 12) == 1


@pytest.mark.parametrize(
    ("samples", "settings", "message"),
    [
        ([sample("s", (*A[0], "+", 9), contig="1")], {}, "junctions are on '1', the annotation on 'chr1'"),
        ([sample("s", *[(s + 1, e, "+", 9) for s, e in A])], {}, "Add --shift-starts -1 --shift-ends 0"),
        ([sample("s", *[(s, e + 1, "+", 9) for s, e in A])], {"shift_ends": 1}, "--shift-ends -1"),
        (
            [
                sample("ok", *[(s, e, "+", 9) for s, e in A]),
                sample("off", *[(s, e - 1, "+", 9) for s, e in A]),
            ],
            {},
            r"off\.bed: the introns are off.*Other inputs are not",
        ),
        ([sample("s", *[(*intron, "-", 9) for intron in A])], {}, "opposite strand"),
        ([sample("s", *[(1203 + 7 * n, 1700 + 11 * n, "+", 9) for n in range(12)])], {}, "another assembly"),
        ([sample("s", (90_000, 90_500, "+", 9))], {}, "no intron lies in an annotated gene"),
        ([sample("s", (*A[0], "+", 9))], {"gene": "nAA"}, "Did you mean 'nA'"),
        ([sample("s", (*A[0], "+", 9))], {"gene": "nB"}, "no intron of 'nB'"),
        ([sample("s", (*A[0], "+", 9))], {"preset": "published"}, "leaves none"),
    ],
)
def test_input_that_does_not_fit_the_annotation(annotation, samples, settings, message):
    with pytest.raises(InputError, match=message):
        group(samples, annotation, **settings)


def test_the_named_shift_mends_the_input(annotation):
    assert group([sample("s", *[(s + 1, e, "+", 9) for s, e in A])], annotation, shift_starts=-1)[0] == {
        "A.1": A
    }


def test_a_genome_is_not_taken_for_one_gene():
    with pytest.raises(InputError, match="Add --gtf"):
        group([sample("s", (100, 200, "+", 9)), sample("t", (100, 200, "+", 9), contig="chr2")], gene="G")


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(1, 40), st.integers(0, 9)), min_size=1, max_size=12)
)
def test_interval_kernels_against_all_pairs(rows):
    start, length, strength = np.array(sorted(rows)).T.copy()
    end = start + length
    shared = np.minimum(end[:, None], end) - np.maximum(start[:, None], start)
    strongest = intervals.strongest_overlapping(start, end, strength)
    assert (strength[strongest] == np.where(shared > 0, strength, -1).max(axis=1)).all()
    close = (10 * shared >= 9 * np.maximum(length[:, None], length)) & (strength > 5)
    assert (intervals.overlaps_reciprocally(start, end, strength > 5, 90) == close.any(axis=1)).all()
    groups = intervals.overlap_groups(start, end)
    assert ((groups[:, None] == groups) == (np.linalg.matrix_power((shared > 0) * 1.0, 12) > 0)).all()


@pytest.mark.parametrize("run", ["SRR446027", "SRR446031", "SRR446039", "SRR446043"])
def test_the_published_filter_passes_what_portcullis_does(data, run):
    folder = data / "alignments/arabidopsis/expected"
    cohort = gather([read_junction_file(folder / f"{run}.XS.junc", run)])
    passing = cohort.introns[
        filters.well_covered(*filters.track_bounds(cohort.introns, False), cohort.samples[0])
    ]
    theirs = pd.read_csv(folder / f"{run}.portcullis_pass.tab", sep="\t", index_col=False)
    assert set(zip(passing.chrom, passing.start, passing.end, strict=True)) == set(
        zip(theirs.refname, theirs.start, theirs.end + 1, strict=True)
    )
    if run == "SRR446027":
        assert len(filters.published_filter(cohort)[0].samples[0].introns) == 123


def test_an_unstranded_library_counted_as_stranded_is_refused():
    def library(antisense):
        sites = [(start, start + 100) for start in range(0, 2000, 200)]
        return sample("a", *((*site, *row) for site in sites for row in (("+", 20), ("-", antisense))))

    assert len(group([library(antisense=1)])[0]) == 10
    with pytest.raises(InputError, match="not stranded"):
        group([library(antisense=17)])
