import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.errors import InputError
from txinfer.core.output import file_name, output_file, output_folder
from txinfer.core.provenance import describe_inputs, run_record


def write_run(target, *names, inputs=(), fail=False, outdates=("*",)):
    with output_folder(target, outdates=outdates) as staging:
        staging.record = run_record({}, describe_inputs(inputs))
        for name in names:
            (staging.path / name).parent.mkdir(exist_ok=True)
            (staging.path / name).write_text(" ".join(names))
        if fail:
            raise RuntimeError


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "run.json")
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_a_rerun_replaces_its_own_files_only(tmp_path):
    write_run(tmp_path / "out", "a", "sub/b")
    (tmp_path / "out/sub/notes").write_text("mine")
    write_run(tmp_path / "out", "a", "c")
    assert contents(tmp_path / "out") == {"a": "a c", "c": "a c", "sub/notes": "mine"}


def test_steps_share_a_folder_and_remove_only_what_they_outdate(tmp_path):
    write_run(tmp_path, "first", outdates=["second"])
    write_run(tmp_path, "second", outdates=[])
    write_run(tmp_path, "aside", outdates=[])
    assert sorted(contents(tmp_path)) == ["aside", "first", "second"]
    write_run(tmp_path, "first", outdates=["second"])
    assert sorted(contents(tmp_path)) == ["aside", "first"]
    record = json.loads((tmp_path / "run.json").read_text())
    assert [step["outputs"] for step in (*record["earlier_steps"], record)] == [["aside"], ["first"]]


def test_a_failed_run_changes_nothing(tmp_path):
    write_run(tmp_path / "old", "a")
    for folder in ("old", "new"):
        with pytest.raises(RuntimeError):
            write_run(tmp_path / folder, "a", "b", fail=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "old", "run.json"]
    assert contents(tmp_path) == {"old/a": "a"}


@pytest.mark.parametrize("name", ["a", "run.json"])
def test_a_file_of_the_user_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        write_run(tmp_path, "a")
    assert (tmp_path / name).read_text() == "mine"


def test_earlier_output_that_is_now_input_stays(tmp_path):
    write_run(tmp_path, "a", "sub/b")
    write_run(tmp_path, "a", inputs=[tmp_path / "sub/b"])
    assert contents(tmp_path) == {"a": "a", "sub/b": "a sub/b"}


def test_an_edited_record_cannot_reach_outside_the_folder(tmp_path):
    (tmp_path / "precious").write_text("mine")
    write_run(tmp_path / "out", "a")
    record = json.loads((tmp_path / "out/run.json").read_text())
    record["outputs"] += ["../precious", str(tmp_path / "precious")]
    (tmp_path / "out/run.json").write_text(json.dumps(record))
    write_run(tmp_path / "out", "a")
    assert (tmp_path / "precious").exists()


def test_a_file_output_spares_its_input(tmp_path):
    (tmp_path / "in").write_text("mine")
    with pytest.raises(InputError, match="replace an input"), output_file(tmp_path / "in", [tmp_path / "in"]):
        pass


@given(st.text(min_size=1, max_size=300), st.text(min_size=1))
def test_file_names_are_plain_and_distinct(first, second):
    name = file_name(first)
    assert len(name) < 200
    assert name[0] not in ".-~"
    assert all(character.isalnum() or character in "%._-~" for character in name)
    assert (name == file_name(second)) == (first == second)


@pytest.mark.parametrize("moves", [1, 2, 3, 4])
def test_a_run_that_ends_while_its_files_move_says_so_and_can_be_repeated(tmp_path, monkeypatch, moves):
    write_run(tmp_path, "a", "old", "sub/b")
    replace, left = Path.replace, list(range(moves))
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(Path, "replace", lambda *paths: (left.pop(), replace(*paths)))
        write_run(tmp_path, "a", "c", "sub/b")
    assert json.loads((tmp_path / "run.json").read_text())["unfinished"]
    assert set(contents(tmp_path).values()) <= {"a c sub/b"}
    write_run(tmp_path, "a")
    assert contents(tmp_path) == {"a": "a"}
    assert "unfinished" not in (tmp_path / "run.json").read_text()
