import pytest

from txinfer.splicing.cohort.counts import gather
from txinfer.splicing.cohort.filters import published_filter
from txinfer.splicing.cohort.junction_files import read_junction_file
from txinfer.splicing.stages.overlap import overlap


@pytest.mark.parametrize("run", ["SRR446027", "SRR446031", "SRR446039", "SRR446043"])
def test_the_real_tools_output_gives_the_published_presets_junctions(data, tmp_path, run):
    folder = data / "alignments/arabidopsis/expected"
    overlap(folder / f"{run}.XS.junc", folder / f"{run}.portcullis_pass.tab", tmp_path / "kept.bed")
    kept = gather([read_junction_file(tmp_path / "kept.bed", run)]).introns
    cohort, reasons = published_filter(gather([read_junction_file(folder / f"{run}.XS.junc", run)]))
    assert kept.to_numpy().tolist() == cohort.introns[reasons == ""].to_numpy().tolist()
    assert run != "SRR446027" or len(kept) == 123


@pytest.mark.parametrize("junctions", ["", "c\t90\t210\tJ\t9\t+\t90\t210\t255,0,0\t2\t10,10\t0,110\n"])
def test_nothing_passes(tmp_path, junctions):
    (tmp_path / "regtools").write_text(junctions)
    (tmp_path / "portcullis").write_text("index\trefname\tstart\tend\n\n")
    overlap(tmp_path / "regtools", tmp_path / "portcullis", tmp_path / "kept.bed")
    assert (tmp_path / "kept.bed").read_text() == ""
