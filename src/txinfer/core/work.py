"""A step's results folder, with the record of what went into it."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from txinfer.core.output import output_folder
from txinfer.core.programs import program_version
from txinfer.core.provenance import describe_inputs, run_record
from txinfer.core.report import REPORT
from txinfer.core.settings import Where

log = logging.getLogger(__name__)


@dataclass
class Work:
    """A results folder in the making, and what its `run.json` will say."""

    folder: Path
    parameters: dict[str, Any]
    inputs: list[Path] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)

    def ran(self, program: str, version_flag: str) -> None:
        self.versions[program] = program_version(program, version_flag)

    def uses(self, *settings: Any, **paths: Any) -> None:
        """Record dataclasses of settings and named paths; the files among them get a checksum."""
        values = {name: value for each in settings for name, value in vars(each).items()} | paths
        values = {name: "a data frame" if hasattr(value, "iloc") else value for name, value in values.items()}
        self.parameters |= values
        self.inputs += [path for path in values.values() if isinstance(path, Path) and path.is_file()]


@contextmanager
def working_in(outdir: Path, writes: Sequence[str], outdates: Sequence[str] = ()) -> Iterator[Work]:
    """Other steps' files stay in `outdir`, but for those that this step `outdates`."""
    with output_folder(outdir, writes, [*writes, *outdates]) as staging:
        work = Work(staging.path, {})
        yield work
        given = [path for path in work.inputs if not path.is_relative_to(staging.path)]
        staging.record = run_record(work.parameters, describe_inputs(given))
        staging.record["versions"] |= work.versions
        has_report = (staging.path / REPORT).exists()
    log.info("Report: %s" if has_report else "Results: %s", outdir / REPORT if has_report else outdir)


@contextmanager
def folder_or_scratch(outdir: Where | None) -> Iterator[Path]:
    """For a Python function, whose files are kept only if it is given a folder."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch) / "results" if outdir is None else Path(outdir)
