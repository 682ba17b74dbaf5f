"""The default model, with simulated files in place of MarPRISM's on a loopback server."""

import hashlib
import http.server
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from txinfer import trophic
from txinfer.core.errors import InputError
from txinfer.trophic import marprism


@pytest.fixture
def server(cruise, tmp_path, monkeypatch):
    """The files that are served, by name, and the names that were asked for."""
    table = (
        pd.read_csv(cruise[0] / "training.tsv", sep="\t")
        .drop(columns="species")
        .rename(columns={"sample": "M_id"})
    )
    contents = {
        "TRAINING_TABLE": table.to_csv(index=False).encode(),
        "FEATURES": "\n".join(["pfam", *table.columns[20:]]).encode(),
        "CORE_GENES": (cruise[0] / "core_genes.txt").read_bytes(),
    }
    served, asked = {}, []
    for constant, content in contents.items():
        reference = replace(
            getattr(marprism, constant), checksum=f"sha256:{hashlib.sha256(content).hexdigest()}"
        )
        monkeypatch.setattr(marprism, constant, reference)
        served[reference.name] = content

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path[1:])
            self.send_response(200 if asked[-1] in served else 404)
            self.end_headers()
            self.wfile.write(served.get(asked[-1], b""))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("TXINFER_MIRROR", f"http://127.0.0.1:{running.server_port}")
        monkeypatch.setenv("TXINFER_REFERENCES", str(tmp_path / "references"))
        yield served, asked
        running.shutdown()


def test_files_are_fetched_once_and_the_model_trained_once(server, cruise, monkeypatch):
    first = trophic.predict(cruise[0] / "training.tsv")
    assert (first["prediction"] == first["Trophic mode"]).all()
    monkeypatch.setattr(marprism, "train_model", None)
    pd.testing.assert_frame_equal(trophic.predict(cruise[0] / "training.tsv"), first)
    assert sorted(server[1]) == sorted(server[0])


def test_runs_at_once_share_one_cache(server, cruise, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(trophic.predict, [cruise[0] / "training.tsv"] * 8)
    assert all(first.equals(other) for other in others)
    assert {path.name for path in (tmp_path / "references").iterdir()} == {*server[0], "MarPRISM-model-1"}


def test_a_fetched_folder_serves_without_a_network(server, cruise, tmp_path):
    folder = shutil.move(marprism.fetch(tmp_path / "fetched"), tmp_path / "moved")
    server[1].clear()
    assert set(trophic.predict(cruise[0] / "training.tsv", references=folder)["status"]) == {"predicted"}
    assert server[1] == []


def test_a_command_fetches_only_what_it_reads(server, cruise, tmp_path):
    trophic.train(cruise[0] / "training.tsv", tmp_path / "model", trees=5)
    trophic.predict(cruise[0] / "training.tsv", model=tmp_path / "model", min_coverage=0)
    assert server[1] == []
    trophic.predict(cruise[0] / "training.tsv", model=tmp_path / "model")
    assert server[1] == [marprism.CORE_GENES.name]


@pytest.mark.parametrize("content", [None, b"something else"])
def test_a_file_that_cannot_be_had(server, cruise, tmp_path, content):
    name = marprism.TRAINING_TABLE.name
    server[0].update({name: content}) if content else server[0].pop(name)
    with pytest.raises(
        InputError, match=rf"'{name}'.* Get http://127.0.0.1:\d+/{name}.* into {tmp_path}/references"
    ):
        trophic.predict(cruise[0] / "training.tsv", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_another_file_under_a_published_name_is_refused_and_left(server, tmp_path):
    path = tmp_path / marprism.FEATURES.name
    path.write_text("mine")
    with pytest.raises(InputError, match="not the published file"):
        marprism.fetch(tmp_path)
    assert path.read_text() == "mine"


def test_the_command_says_where_the_files_are(txinfer, tmp_path):
    assert (
        "trainingDataMarPRISM.csv" in txinfer("references", "fetch", "--references", tmp_path, code=2).stderr
    )


def test_git_checksums():
    # What `git hash-object` gives for "hello" and a line break.
    reference = replace(marprism.TRAINING_TABLE, checksum="git:ce013625030ba8dba906f756967f9e9ca394464a")
    assert reference.matches(b"hello\n") and not reference.matches(b"hello")


def test_the_pinned_checksums_are_those_of_the_real_files(data):
    for reference in (marprism.FEATURES, marprism.CORE_GENES):
        assert reference.matches((data / "trophic/marprism" / reference.name).read_bytes())
