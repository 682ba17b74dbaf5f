"""What made a result: versions, parameters and input checksums, as kept in `run.json`."""

import functools
import hashlib
import json
import platform
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import txinfer

_LIBRARIES = (
    "numpy",
    "numba",
    "pandas",
    "pyarrow",
    "pysam",
    "sklearn",
    "xgboost",
    "scipy",
    "nutpie",
    "gemmi",
    "jax",
    "keras",
)


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@functools.cache
def source_digest(folder: Path = Path(txinfer.__file__).parent) -> str:
    """A digest of the code, templates and weights under a folder, which changes whenever they do.

    The pipeline's `sourceDigest` computes the same.
    """
    sources = (path for path in folder.rglob("*") if path.suffix in {".py", ".html", ".stan", ".npz"})
    return hashlib.sha256("".join(sorted(map(checksum, sources))).encode()).hexdigest()


def describe_inputs(paths: Iterable[Path]) -> list[dict[str, str]]:
    return [{"path": str(path), "sha256": checksum(path)} for path in dict.fromkeys(paths)]


def run_record(parameters: Mapping[str, Any], inputs: Iterable[Mapping[str, str]]) -> dict[str, Any]:
    """The content of `run.json`. It holds no time, so the same run gives the same bytes."""
    libraries = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {
        "versions": {
            "txinfer": txinfer.__version__,
            "txinfer_source": source_digest(),
            "python": platform.python_version(),
            **libraries,
        },
        "parameters": dict(parameters),
        "seed": parameters.get("seed"),
        "inputs": list(inputs),
    }


def read_record(path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(path.read_bytes())
    return record


def write_record(target: Path, record: Mapping[str, Any]) -> None:
    target.write_text(json.dumps(record, indent=2, default=str) + "\n", encoding="utf-8")


def combine_records(records: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """One record for a pipeline, from those of its tasks."""
    versions: dict[str, str] = {}
    parameters: dict[str, Any] = {}
    inputs = []
    for record in records:
        versions |= record["versions"]
        parameters |= record["parameters"]
        inputs += record["inputs"]
    return {**run_record(parameters, sorted(inputs, key=lambda each: each["path"])), "versions": versions}
