import pandas as pd
import pytest

from txinfer import loops
from txinfer.loops import demo

SMALL = "members = 1\nheld_out_fits = 1\nblocks = 1\nbatches = 25\n"


@pytest.mark.slow
def test_structures_to_a_model_a_comparison_and_a_sheets_shapes(nextflow, same_tables, data, tmp_path):
    folder = tmp_path / "it's here"
    demo.prepare(folder, seed=0)
    (folder / "small.toml").write_text(SMALL)
    (folder / "two.toml").write_text(f'{SMALL}["z <b>"]\n["a b"]\nheld_out_fits = 2\n')
    (folder / "list.txt").write_text("CASSLGQGYEQYF\n")
    (folder / "sheet.csv").write_text(f"sample,repertoire\nz z,{demo.REPERTOIRE}\nz!,list.txt\n")
    structure = data / "loops/structures/1kj2.cif.gz"
    ran = nextflow(
        *("--loops", folder / "sheet.csv", "--max_models", 2, "--model_format", "cif"),
        *("--structures", structure, "--solved_loops", folder / demo.SOLVED),
        *("--train_loops", "true", "--loops_settings", folder / "small.toml"),
        *("--compare_loops", folder / "two.toml", "--date", "2015-01-01"),
    )
    assert sorted(ran["LOOPS_TRIAL"]) == ["0", "1"]
    out, tables = tmp_path / "out/loops", [folder / demo.SOLVED, tmp_path / "library"]
    loops.extract(structure, tmp_path / "library")
    same_tables(out / "library", tmp_path / "library")
    loops.compare(tables, tmp_path / "comparison", settings=folder / "two.toml", date="2015-01-01")
    same_tables(out / "comparison", tmp_path / "comparison")
    assert pd.read_table(out / "comparison/scores.tsv")["method"][:3].tolist() == [
        "z <b>",
        "a b",
        "mean shape",
    ]
    loops.predict(
        folder / "sheet.csv", tmp_path / "shapes", model=out / "model", max_models=2, model_format="cif"
    )
    same_tables(out, tmp_path / "shapes")
    assert len(list((out / "models").glob("*.cif"))) == 2
