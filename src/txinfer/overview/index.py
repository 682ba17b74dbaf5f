"""The page that links every report in the output folder, and the table of the versions that made them."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder
from txinfer.core.output import output_file
from txinfer.core.provenance import read_record
from txinfer.core.report import REPORT, render
from txinfer.overview import quality

_TOPICS = {
    "splicing": "Transcripts, and their use in each sample",
    "trophic": "Protists' trophic modes",
    "trophic_model/evaluation": "The new trophic model, cross-validated",
    "trophic_model/cultures": "The new trophic model, on other cultures",
    "pseudotime": "Cells' times and markers' timings",
    "platforms": "Arrays and RNA-seq, normalized together",
    "platforms/calibrated": "The model, calibrated to a platform",
    "platforms/new_samples": "New samples, normalized and classified",
    "platforms/differential": "Differential expression across platforms",
    "platforms/study": "The normalization methods, compared",
    "loops": "CDR3 loop shapes",
    "loops/library": "Loops from solved structures",
    "loops/model": "The new model of loops",
    "loops/comparison": "Models of loops, compared",
    "multiqc": "The reads' quality, alignment and counting",
}


def index(
    records: Annotated[list[Path], typer.Argument(help="The run.json of each folder.")],
    outdir: OutputFolder,
    folder: Annotated[list[str], typer.Option(help="Where each is published, in the same order.")],
    earlier: Annotated[list[str] | None, typer.Option(help="A folder that an earlier run wrote.")] = None,
    nextflow: Annotated[str, typer.Option(help="Its version.")] = "",
    page: Annotated[str, typer.Option(help="The page's file name.")] = "index.html",
) -> None:
    """Write the page and pipeline_info/versions.tsv."""
    by_folder = {name: read_record(path) for name, path in zip(folder, records, strict=True)}
    reports = [
        {"folder": name, "topic": topic, "page": file, "is_earlier": name in (earlier or [])}
        for name, topic in _TOPICS.items()
        for file in (REPORT, quality.REPORT)
        if file in by_folder.get(name, {}).get("outputs", [])
    ]
    versions = [("pipeline", "nextflow", nextflow)] + [
        (name, *each) for name in sorted(by_folder) for each in by_folder[name].get("versions", {}).items()
    ]
    with (
        output_file(outdir / "pipeline_info/versions.tsv") as scratch,
        scratch.open("w", encoding="utf-8") as stream,
    ):
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(
            [("results", "tool", "version"), *versions]
        )
    lacks_multiqc = "multiqc" in by_folder and quality.REPORT not in by_folder["multiqc"]["outputs"]
    with output_file(outdir / page) as scratch:
        text = render("txinfer.overview", "index.html", reports=reports, lacks_multiqc=lacks_multiqc)
        scratch.write_text(text, encoding="utf-8")
