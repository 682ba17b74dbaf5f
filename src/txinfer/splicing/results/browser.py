"""Transcripts for a genome browser, as GTF and BED12, and what the annotation knows of each."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

GTF, BED = "transcripts.gtf", "transcripts.bed"
KNOWN, PART, NOVEL_CHAIN, NOVEL_INTRON = "known", "part of known", "novel combination", "novel intron"
UNANNOTATED = "no annotation"
END_EXON = 30
"""Junctions do not show where the first exon starts or the last ends, so each is drawn this long."""

_COLOURS = {
    KNOWN: "0,114,178",
    PART: "86,164,217",
    NOVEL_CHAIN: "230,159,0",
    NOVEL_INTRON: "213,94,0",
    UNANNOTATED: "85,85,85",
}

Chain = tuple[tuple[int, int], ...]


def chains_of(introns: pd.DataFrame) -> Iterator[tuple[str, str, Chain]]:
    """Gene, transcript and introns, from rows that are in order."""
    rows = zip(*(introns[name].tolist() for name in ("gene", "transcript", "start", "end")), strict=True)
    for (gene, transcript), own in itertools.groupby(rows, key=lambda row: row[:2]):
        yield gene, transcript, tuple(row[2:] for row in own)


def against_annotation(transcripts: pd.DataFrame, annotated: pd.DataFrame | None) -> pd.DataFrame:
    """For each transcript: `annotation`, and the annotated transcript that it `matches` whole or in part."""
    known = defaultdict(list)
    for gene, name, chain in chains_of(annotated) if annotated is not None else ():
        known[gene].append((name, chain))
    rows = [
        (UNANNOTATED, "") if annotated is None else _match(chain, known[gene])
        for gene, _, chain in chains_of(transcripts)
    ]
    return pd.DataFrame(rows, columns=["annotation", "matches"])


def _match(chain: Chain, known: list[tuple[str, Chain]]) -> tuple[str, str]:
    containing = [
        (len(other), name)
        for name, other in known
        if chain[0] in other and other[other.index(chain[0]) :][: len(chain)] == chain
    ]
    if containing:
        length, name = min(containing)
        return KNOWN if length == len(chain) else PART, name
    return NOVEL_CHAIN if set(chain) <= {
        intron for _, other in known for intron in other
    } else NOVEL_INTRON, ""


def write_browser_files(
    folder: Path, transcripts: pd.DataFrame, summary: pd.DataFrame, genes: pd.DataFrame
) -> None:
    """Both are sorted by position, so that they can be indexed."""
    about = summary.merge(genes[["gene", "gene_name", "chrom", "strand"]], on="gene").to_dict("records")
    bed, gtf = [], []
    for row, (_, _, chain) in zip(about, chains_of(transcripts), strict=True):
        sites = [max(chain[0][0] - END_EXON, 0), *itertools.chain(*chain), chain[-1][1] + END_EXON]
        exons = [(start, end) for start, end in zip(sites[::2], sites[1::2], strict=True) if start < end]
        bed.append(_bed_line(row, exons))
        gtf += _gtf_lines(row, exons)
    for name, lines in ((BED, bed), (GTF, gtf)):
        lines.sort(key=lambda fields: (fields[0], fields[1 if name == BED else 3]))
        (folder / name).write_text(
            "".join("\t".join(map(str, fields)) + "\n" for fields in lines), encoding="utf-8", newline="\n"
        )


def _bed_line(row: dict[Any, Any], exons: list[tuple[int, int]]) -> list[Any]:
    """The thick part runs from the first splice site to the last, so the two made-up exons are drawn thin."""
    first, last = exons[0][0], exons[-1][1]
    starts, ends = np.array(exons).T
    name = _plain(
        row["gene_name"]
        + row["transcript"].removeprefix(row["gene"])
        + "|"
        + row["annotation"].replace(" ", "_")
    )
    thick = sorted([exons[0][1], exons[-1][0]])
    blocks = (",".join(map(str, each)) for each in (ends - starts, starts - first))
    score = round(1000 * row["mean_proportion"])
    return [
        row["chrom"],
        first,
        last,
        name,
        score,
        row["strand"].replace("?", "."),
        *thick,
        _COLOURS[row["annotation"]],
        len(exons),
        *blocks,
    ]


def _gtf_lines(row: dict[Any, Any], exons: list[tuple[int, int]]) -> list[list[Any]]:
    names = {"gene_id": "gene", "transcript_id": "transcript", "gene_name": "gene_name"}
    names |= {name: name for name in ("annotation", "matches", "mean_proportion", "probability", "phasing")}
    attributes = [
        f'{key} "{_plain(str(row[column]), also=" ")}";' for key, column in names.items() if row[column] != ""
    ]
    features = [
        ("transcript", exons[0][0], exons[-1][1], attributes),
        *(("exon", *exon, attributes[:3]) for exon in exons),
    ]
    strand = row["strand"].replace("?", ".")
    return [
        [row["chrom"], "txinfer", kind, start + 1, end, ".", strand, ".", " ".join(text)]
        for kind, start, end, text in features
    ]


def _plain(text: str, also: str = "") -> str:
    """Without what would end a field or an attribute."""
    return quote(text, safe=":+?|/()@,'" + also)
