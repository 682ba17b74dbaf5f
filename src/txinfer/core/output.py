"""Output that appears whole or not at all, and never at the cost of a file that is the user's."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from txinfer.core.errors import InputError, listing
from txinfer.core.provenance import write_record

RUN_RECORD = "run.json"

_LONGEST_STEM = 150


def file_name(text: str) -> str:
    """A user's identifier as a safe file name. Different identifiers give different names."""
    escaped = quote(text, safe="")
    if len(escaped) > _LONGEST_STEM:
        escaped = f"{escaped[:_LONGEST_STEM]}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"%{ord(escaped[0]):02X}{escaped[1:]}" if escaped.startswith((".", "-", "~")) else escaped


def _scratch_in(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f".txinfer-partial-{uuid.uuid4().hex[:12]}"


@contextmanager
def output_file(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path to write to; it becomes `target` if the block ends without an error."""
    if target.is_dir():
        raise InputError("this is a folder", file=target, fix="Give the name of a file to write")
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise InputError("the output would replace an input", file=target, fix="Choose another name")
    if target.exists() and not target.is_file():
        yield target  # a pipe or a device such as /dev/stdout, which a rename would destroy
        return
    target = target.resolve()
    scratch = _scratch_in(target.parent)
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@dataclass
class Staging:
    """A folder of results in the making. `record` becomes its `run.json`."""

    path: Path
    record: dict[str, Any] = field(default_factory=dict)


@contextmanager
def output_folder(target: Path, planned: Iterable[str] = ()) -> Iterator[Staging]:
    """Yield a scratch folder whose files replace the last run's in `target` if the block ends well.

    `run.json` lists what a run wrote, so a rerun removes exactly those files. Files that are `planned`
    are checked against the user's own before any work is spent.
    """
    if target.exists() and not target.is_dir():
        raise InputError("this is a file", file=target, fix="Give a folder for the results")
    _refuse_foreign_files(target, [*planned, RUN_RECORD])
    # Inside an existing target, because its parent may be read-only or on another file system.
    staging = Staging(_scratch_in(target if target.exists() else target.parent))
    staging.path.mkdir()
    try:
        yield staging
        files = (path for path in staging.path.rglob("*") if path.is_file())
        written = sorted(path.relative_to(staging.path).as_posix() for path in files)
        spared = _reused_outputs(target, staging.record.get("inputs", [])) - set(written)
        outputs = sorted({*written, *spared, *staging.record.get("outputs", [])})
        write_record(staging.path / RUN_RECORD, {**staging.record, "outputs": outputs})
        if target.exists():
            _replace_run(staging.path, target, [*written, RUN_RECORD], spared)
        else:
            staging.path.rename(target)
    finally:
        shutil.rmtree(staging.path, ignore_errors=True)


def _earlier_outputs(target: Path) -> list[str]:
    """What the last run wrote into `target`, its record last."""
    try:
        record = json.loads((target / RUN_RECORD).read_bytes())
        names = [*record["outputs"], RUN_RECORD] if "txinfer" in record["versions"] else []
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return []
    return [name for name in names if not Path(name).is_absolute() and ".." not in Path(name).parts]


def _reused_outputs(target: Path, inputs: Iterable[Mapping[str, str]]) -> set[str]:
    """Files of the last run that this one read, and so must leave in place."""
    read = {Path(each["path"]).resolve() for each in inputs} if target.exists() else set()
    return {name for name in _earlier_outputs(target) if (target / name).resolve() in read}


def _refuse_foreign_files(target: Path, names: Iterable[str]) -> None:
    ours = set(_earlier_outputs(target))
    foreign = [name for name in names if name not in ours and os.path.lexists(target / name)]
    if foreign:
        raise InputError(
            f"the results would replace {listing(foreign)}, which txinfer did not write",
            file=target,
            fix="Move them away or choose another output folder",
        )


def _replace_run(source: Path, target: Path, names: list[str], spared: set[str]) -> None:
    _refuse_foreign_files(target, names)
    for name in _earlier_outputs(target):
        if name not in spared:
            (target / name).unlink(missing_ok=True)
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
