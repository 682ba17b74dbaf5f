"""Output that appears whole or not at all, and never at the cost of a file that is the user's."""

import filecmp
import fnmatch
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from txinfer.core.errors import InputError, listing
from txinfer.core.provenance import write_record

RUN_RECORD = "run.json"

_LONGEST_STEM = 150
_UNFINISHED: set[Path] = set()


def file_name(text: str) -> str:
    """A user's identifier as a safe file name. Different identifiers give different names."""
    escaped = quote(text, safe="")
    if len(escaped) > _LONGEST_STEM:
        escaped = f"{escaped[:_LONGEST_STEM]}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    return f"%{ord(escaped[0]):02X}{escaped[1:]}" if escaped.startswith((".", "-", "~")) else escaped


@contextmanager
def _unfinished(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    scratch = folder / f".txinfer-partial-{uuid.uuid4().hex[:12]}"
    _UNFINISHED.add(scratch)
    try:
        yield scratch
    finally:
        _discard(scratch)
        _UNFINISHED.remove(scratch)


def _discard(scratch: Path) -> None:
    if scratch.is_dir():
        shutil.rmtree(scratch, ignore_errors=True)
    else:
        scratch.unlink(missing_ok=True)


def discard_unfinished() -> None:
    """For a process that is about to end without unwinding."""
    for scratch in _UNFINISHED.copy():
        _discard(scratch)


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
    with _unfinished(target.parent) as scratch:
        yield scratch
        scratch.replace(target)


@dataclass
class Staging:
    """A folder of results in the making. `record` becomes its `run.json`."""

    path: Path
    record: dict[str, Any] = field(default_factory=dict)


@contextmanager
def output_folder(
    target: Path, planned: Iterable[str] = (), outdates: Sequence[str] = ("*",)
) -> Iterator[Staging]:
    """Yield a scratch folder whose files replace the last run's in `target` if the block ends well.

    `run.json` lists what earlier runs wrote. Of those files, the ones that match a pattern in `outdates`
    are removed; the others, such as an earlier step's, stay with their run's record.
    Files that are `planned` are checked against the user's own before any work is spent.
    """
    if target.exists() and not target.is_dir():
        raise InputError("this is a file", file=target, fix="Give a folder for the results")
    _refuse_foreign_files(target, [*planned, RUN_RECORD])
    # Inside an existing target, because its parent may be read-only or on another file system.
    with _unfinished(target if target.exists() else target.parent) as scratch:
        scratch.mkdir()
        staging = Staging(scratch)
        yield staging
        files = (path for path in staging.path.rglob("*") if path.is_file())
        written = {path.relative_to(staging.path).as_posix() for path in files}
        outputs = sorted({*written, *staging.record.get("outputs", [])})
        record = {**staging.record, "outputs": outputs}
        if target.exists():
            _replace_run(staging.path, target, written, record, outdates)
        else:
            write_record(staging.path / RUN_RECORD, record)
            staging.path.rename(target)


def _earlier_steps(target: Path) -> list[dict[str, Any]]:
    """The records of the runs whose files are in `target`, oldest first."""
    try:
        record = json.loads((target / RUN_RECORD).read_bytes())
        steps = [*record.pop("earlier_steps", []), record] if "txinfer" in record["versions"] else []
        return [{**step, "outputs": list(filter(_stays_inside, step["outputs"]))} for step in steps]
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return []


def _stays_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _outputs(steps: Iterable[Mapping[str, Any]]) -> set[str]:
    return {name for step in steps for name in step["outputs"]}


def _refuse_foreign_files(target: Path, names: Iterable[str]) -> None:
    steps = _earlier_steps(target)
    ours = _outputs(steps) | ({RUN_RECORD} if steps else set())
    foreign = [name for name in names if name not in ours and os.path.lexists(target / name)]
    if foreign:
        raise InputError(
            f"the results would replace {listing(foreign)}, which txinfer did not write",
            file=target,
            fix="Move them away or choose another output folder",
        )


def _is_detail(name: str) -> bool:
    """Subfolders hold the thousands of files. The tables and the report go before them, and come after."""
    return "/" in name


def _replace_run(
    source: Path, target: Path, written: set[str], record: dict[str, Any], outdates: Sequence[str]
) -> None:
    _refuse_foreign_files(target, [*sorted(written), RUN_RECORD])
    earlier = _earlier_steps(target)
    inputs = {Path(each["path"]).resolve() for each in record.get("inputs", [])}
    for name in sorted(written):
        if (target / name).resolve() in inputs and not filecmp.cmp(
            source / name, target / name, shallow=False
        ):
            raise InputError(
                "the results would replace this input", file=target / name, fix="Choose another folder"
            )
    matched = {name for pattern in outdates for name in fnmatch.filter(_outputs(earlier), pattern)}
    outdated = {name for name in matched if (target / name).resolve() not in inputs} | written
    kept = [
        {**step, "outputs": left} for step in earlier if (left := sorted(set(step["outputs"]) - outdated))
    ]
    record = {**record, "earlier_steps": kept} if kept else record
    write_record(source / RUN_RECORD, record)
    # Files move one at a time. If that is cut short, this says so, and lets a rerun clear them away.
    with output_file(target / RUN_RECORD) as scratch:
        write_record(scratch, {**record, "outputs": sorted(outdated), "unfinished": True})
    for name in sorted(outdated, key=_is_detail):
        (target / name).unlink(missing_ok=True)
    for name in [*sorted(written, key=_is_detail, reverse=True), RUN_RECORD]:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
