"""The list of samples over which a Nextflow workflow fans out."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from txinfer.core.output import file_name, output_file
from txinfer.core.provenance import describe_inputs, read_record, write_record
from txinfer.core.samples import Sample

# Nextflow writes input paths into a shell script without escaping these.
_UNSAFE_IN_PATHS = "$\t\n\r"


def write_samples(
    target: Path, sheet: Path, samples: Iterable[Sample], more: Mapping[str, Mapping[str, Any]] | None = None
) -> None:
    """`more` has further facts about the samples, by name."""
    listed = []
    for sample in samples:
        files = [(row, column, path) for row in sample.rows for column, path in row.files.items()]
        for row, column, path in files:
            if any(character in path for character in _UNSAFE_IN_PATHS):
                raise row.error(
                    f"Nextflow cannot stage {path!r}", "Take the $ or line break out of its name", column
                )
        entries = [{"row": row.line, "column": column, "path": path} for row, column, path in files]
        facts = {"id": file_name(sample.name), "name": sample.name, "kind": sample.kind, "files": entries}
        listed.append({**facts, **(more or {}).get(sample.name, {})})
    with output_file(target) as scratch:
        write_record(scratch, {"samples": listed, "inputs": describe_inputs([sheet])})


def staged_files(samples: Path, files: Sequence[Path]) -> list[tuple[dict[str, Any], Path]]:
    """Each listed sample with its file. The workflow hands files over in the order of the samples' ids."""
    listed = sorted(read_record(samples)["samples"], key=lambda sample: sample["id"])
    return list(zip(listed, files, strict=True))
