"""MultiQC's report of the STAR, fastp and kallisto logs."""

import json
import logging
import shutil
from pathlib import Path

from txinfer.core.commands import OutputFolder
from txinfer.core.programs import run_program, scratch_beside
from txinfer.core.work import working_in

REPORT = "multiqc_report.html"

_SUFFIXES = {"star": ".Log.final.out", "fastp": ".fastp.json", "kallisto": ".kallisto.log"}
_SETTINGS = {
    "run_modules": list(_SUFFIXES),
    # MultiQC's own cleaning of names would give `a.sorted1` and `a.sorted2` one row.
    "use_filename_as_sample_name": True,
    "fn_clean_exts": [{"type": "regex", "pattern": f"{suffix}$"} for suffix in _SUFFIXES.values()],
    "fn_clean_trim": [],
    "no_version_check": True,
    "no_ai": True,
    "show_analysis_paths": False,
}

log = logging.getLogger(__name__)


def summarise(logs: list[Path], outdir: OutputFolder) -> None:
    """Each log is named after its sample. No result depends on this report, so it can do without MultiQC."""
    with working_in(outdir, []) as work, scratch_beside(work.folder / REPORT) as scratch:
        if not shutil.which("multiqc"):
            log.warning("MultiQC is not on the PATH, so the logs are not summed up.")
            return
        for path in logs:
            (scratch / path.name).symlink_to(path.absolute())
        (scratch / "settings.yaml").write_text(json.dumps(_SETTINGS))
        run_program(["multiqc", "--config", "settings.yaml", "--outdir", "out", "."], scratch)
        shutil.move(scratch / "out" / REPORT, work.folder)
        shutil.move(scratch / "out/multiqc_data/multiqc_general_stats.txt", work.folder / "statistics.tsv")
        work.inputs = logs
        work.ran("multiqc", "--version")
