import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from txinfer import pseudotime
from txinfer.core.errors import InputError
from txinfer.pseudotime.inputs.panel import read_panel
from txinfer.pseudotime.inputs.sources import read_expression
from txinfer.pseudotime.inputs.tables import from_table
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.settings import InputSettings, PanelSettings

CELLS = ["NA", "001", "1-Mar", "a b"]
VALUES = [[0, 1.5, 2.25], [3.5, 0, -1], [0.125, 7, np.nan], [2, 2.5, 0]]
TABLE = pd.DataFrame(VALUES, pd.Index(CELLS, name="cell"), ["Sox2", "Other", "Gata3"])


def read(source, genes=("gata3", "Sox2"), **options):
    return read_expression(source, genes, InputSettings(**options))


def assert_is_the_table(expression):
    assert (expression.cells, expression.genes) == (CELLS, ["Gata3", "Sox2"])
    np.testing.assert_array_equal(expression.values, TABLE[["Gata3", "Sox2"]].T)


@given(
    transposed=st.booleans(),
    marks=st.sampled_from([",.", "\t.", ";,", "\t,", ";."]),
    title=st.sampled_from(["", "Figure 2\n\n", "Cells, as sorted\n"]),
    corner=st.sampled_from(["cell", "", False]),
    newline=st.sampled_from(["\n", "\r\n"]),
    missing=st.sampled_from(["", "NA"]),
)
def test_a_table_as_people_save_it(tmp_path_factory, transposed, marks, title, corner, newline, missing):
    table = (TABLE.T if transposed else TABLE).rename_axis(None)
    text = table.to_csv(sep=marks[0], decimal=marks[1], index_label=corner, na_rep=missing)
    path = tmp_path_factory.mktemp("table") / "cells.txt"
    path.write_text(f"\ufeff{title}{text}\n", newline=newline)
    assert_is_the_table(read(path))


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv.gz", "frame"])
def test_other_formats(tmp_path, transposed, suffix):
    table, path = TABLE.T if transposed else TABLE, tmp_path / f"cells.{suffix}"
    if suffix != "frame":
        {"xlsx": table.to_excel, "parquet": table.to_parquet, "csv.gz": table.to_csv}[suffix](path)
    assert_is_the_table(read(table if suffix == "frame" else path))


def test_genes_are_found_in_a_second_column_and_cells_may_have_no_names(tmp_path):
    TABLE.T.reset_index(names="symbol").set_axis(["E1", "E2", "E3"]).to_csv(tmp_path / "genes.csv")
    assert_is_the_table(read(tmp_path / "genes.csv"))
    TABLE.to_csv(tmp_path / "bare.csv", index=False)
    assert read(tmp_path / "bare.csv").cells == read(tmp_path / "bare.csv", ["Other"]).cells == list("1234")


def annotated(table, store=np.asarray, **parts):
    obs, var = (pd.DataFrame(index=pd.Index(list(names), dtype=object)) for names in table.axes)
    return anndata.AnnData(store(table.to_numpy()), obs, var, **parts)


def saved(data, path):
    data.write_h5ad(path)
    return path


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata_in_memory_and_on_disk(tmp_path, store, monkeypatch):
    monkeypatch.setattr("txinfer.pseudotime.inputs.annotated._VALUES_AT_ONCE", 7)
    data = annotated(TABLE.fillna(0) * 0 + 1, layers={"log": store(TABLE.to_numpy())})
    data.raw = annotated(TABLE[["Gata3", "Sox2"]], store)
    for source in (data, saved(data, tmp_path / "a.h5ad"), anndata.read_h5ad(tmp_path / "a.h5ad", "r")):
        assert_is_the_table(read(source, layer="log"))
        assert_is_the_table(read(source, layer="raw"))
        with pytest.raises(InputError, match=r"no layer 'lg'.*'log'"):
            read(source, layer="lg")
        with pytest.raises(InputError, match="raw counts"):
            read(source)


def test_anndata_with_symbols_beside_its_ids(tmp_path):
    data = annotated(TABLE.set_axis(["E1", "E2", "E3"], axis=1))
    data.var["feature_name"] = pd.Series(list(TABLE), data.var_names, object)
    assert_is_the_table(read(saved(data, tmp_path / "a.h5ad")))


def test_results_go_into_a_copy_of_the_anndata(tmp_path, truth, named, txinfer):
    data, options = annotated(truth.expression, sparse.csr_matrix), named(truth)
    data.obs["batch"] = np.arange(len(data)) % 2
    before = saved(data, tmp_path / "in.h5ad").read_bytes()
    returned = pseudotime.fit(data, engine="laplace", **options)
    assert list(data.obs) == ["batch"]
    flags = [f"--{kind}={','.join(genes)}" for kind, genes in options.items() if genes]
    txinfer(
        "pseudotime", "fit", tmp_path / "in.h5ad", *flags, "--engine=laplace", "--write-h5ad", "-o", tmp_path
    )
    assert (tmp_path / "in.h5ad").read_bytes() == before
    cells = pd.read_csv(tmp_path / "cells.tsv", sep="\t")
    for copy in (
        anndata.read_h5ad(tmp_path / "annotated.h5ad"),
        anndata.read_h5ad(saved(returned, tmp_path / "r.h5ad")),
    ):
        assert (copy.X != data.X).nnz == 0
        assert list(copy.obs["batch"]) == list(data.obs["batch"])
        assert list(copy.obs["pseudotime_upper"]) == pytest.approx(cells["upper"], abs=1e-5)
        assert list(copy.obs["pseudotime_state"].astype(int)) == list(cells["state"])
        assert set(copy.uns["pseudotime_genes"]["gene"]) == set(truth.expression)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("change", "genes", "message"),
    [
        (lambda table: table, ["Sox2", "Gata33"], "no 'Gata33'. Did you mean 'Gata3'"),
        (lambda table: table, ["Sox22", "Gata33"], "Did you mean 'Sox2' for 'Sox22'"),
        (lambda table: table.set_axis(["A", "B", "A"], axis=1), ["A", "B"], "'A' stands 2 times"),
        (lambda table: table.rename(index={"001": "NA"}), ["Sox2"], "several cells are named 'NA'"),
        (lambda table: table.replace({2: "low"}), ["Sox2"], "'low' is not a finite number"),
        (lambda table: table.replace({0: "#REF!"}), ["Sox2", "Gata3"], "'#REF!' is not a finite number"),
        (lambda table: table.replace({2: -np.inf}), ["Sox2"], "'-inf' is not a finite number"),
        (lambda table: 28 - table.abs(), ["Sox2"], "look like a qPCR's Ct"),
        (lambda table: table.replace({0: -999}), ["Sox2"], "-999 lies far below"),
        (lambda table: table.replace({0: np.nan}), ["Sox2", "Other"], "25% of the markers' values are blank"),
        (lambda table: table * 8, ["Sox2"], "raw counts"),
        (lambda table: table * 101, ["Sox2"], "do not look logged.*--scale linear"),
    ],
)
def test_bad_tables(tmp_path, transposed, change, genes, message):
    (change(TABLE).T if transposed else change(TABLE)).to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", genes)


def test_blanks_for_undetected_and_columns_about_the_genes(tmp_path):
    TABLE.replace({0: np.nan}).T.assign(Length=4000, gc_content=0.4).to_csv(tmp_path / "t.csv")
    assert (
        read(tmp_path / "t.csv", ["Sox2"], blanks="undetected").values[0].tolist() == TABLE["Sox2"].tolist()
    )


def test_a_linear_scale_is_logged():
    assert read(2**TABLE - 1, ["Sox2"], scale="linear").values[0] == pytest.approx(TABLE["Sox2"])


def test_a_file_that_is_no_anndata(tmp_path):
    (tmp_path / "a.h5ad").write_text("cell,A\n")
    with pytest.raises(InputError, match="no readable AnnData"):
        read(tmp_path / "a.h5ad")


def test_a_marker_table_and_options_say_the_same(tmp_path):
    text = "Panel\n\nGene;Direction;Time;Time SD;Strength;notes\n"
    text += "A;ON;0,3;0,05;;x\nB;switch;;;-12;\nC;Peak;NA;;;\n"
    (tmp_path / "m.csv").write_text(text)
    wanted = [
        Marker("A", Kind.UP, time=0.3, time_sd=0.05),
        Marker("B", Kind.DOWN, 12),
        Marker("C", Kind.TRANSIENT),
    ]
    assert read_panel(PanelSettings(markers=tmp_path / "m.csv")) == wanted
    assert read_panel(PanelSettings(markers=pd.DataFrame(wanted))) == wanted
    assert read_panel(PanelSettings("A", "B", "C", time={"A": (0.3, 0.05)}, strength={"B": 12})) == wanted
    assert read_panel(PanelSettings("A, A", "B", "C", time="a=0.3:0.05", strength=["B=12"])) == wanted


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("", {}, "No marker is named"),
        ("", {"up": "A", "down": "a"}, "both up and down"),
        ("", {"up": "A", "time": "B=0.2"}, "names no marker"),
        ("", {"up": "A", "strength": "A=-5"}, "strength is negative"),
        ("gene,kind\nA,upp\n", {}, "row 2, column 'kind': 'upp' is no kind"),
        ("gene,kind,strenght\nA,up,3\n", {}, "Name it 'strength'"),
        ("gene,kind,time_sd\nA,up,0\n", {}, "row 2: the time_sd is 0"),
        ("gene,kind\nA,up\nA,up\n", {}, "already in row 2"),
        ("gene\nA\nB\n", {}, "no column 'kind'"),
        pytest.param("gene\n" + "\n".join(map(str, range(20_000))), {}, "20,000 genes", id="transcriptome"),
    ],
)
def test_bad_panels(tmp_path, table, options, message):
    (tmp_path / "m.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        read_panel(PanelSettings(markers=tmp_path / "m.csv" if table else None, **options))


def test_a_row_of_totals_is_no_cell(tmp_path):
    (tmp_path / "t.csv").write_text("cell,Gata3,Sox2\na,1,2\nb,3,0\nc,0,4\nTotal,4,6\n")
    assert from_table(tmp_path / "t.csv", ["Gata3", "Sox2"]).values.tolist() == [[1, 3, 0], [2, 0, 4]]
