"""Genes and their introns from a GTF or GFF3 file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from txinfer.core.errors import InputError
from txinfer.core.sources import open_source
from txinfer.splicing.strands import MINUS, PLUS, UNKNOWN

_COLUMNS = ["chrom", "source", "feature", "start", "end", "score", "strand", "phase", "attributes"]
_TYPES = {"start": pa.int64(), "end": pa.int64()} | dict.fromkeys(
    ["chrom", "feature", "strand", "attributes"], pa.string()
)
# Features that are never an exon's parent, and make up most of a file.
_IGNORED = pa.array(
    ["cds", "utr", "five_prime_utr", "three_prime_utr", "start_codon", "stop_codon", "biological_region"]
)
_GTF_VALUE = r'(?:^|;)\s*{}\s+"?(?P<value>[^";]*)'
_GFF_VALUE = r"(?:^|;)\s*{}=(?P<value>[^;]*)"
_GENE = ["gene", "chrom", "strand"]
_FIX = "Give a GTF or GFF3 file with its nine tab-separated columns and its exons"


@dataclass(frozen=True)
class Annotation:
    file: Path
    genes: pd.DataFrame
    """gene (a unique ID), gene_name, chrom, strand (a code), start and end."""
    exons: pd.DataFrame
    """owner (a row of `genes`), transcript, start and end, in order along each transcript."""
    introns: pd.DataFrame
    """owner, chrom, strand, start and end; a row for each gene that has the intron."""


def read_annotation(path: Path) -> Annotation:
    """All positions become 0-based and half-open."""
    features = _read_features(path)
    is_exon = features["feature"] == "exon"
    if features.loc[is_exon, "parent"].notna().sum() > features.loc[is_exon, "transcript"].notna().sum():
        features = _link_gff3(features)
    features = features[features["gene"].notna() & features["feature"].str.contains("^exon$|gene$")]
    if features.empty:
        raise InputError("no exon belongs to a gene", file=path, fix=_FIX)

    by_gene = features.groupby(_GENE, sort=True)
    genes = by_gene.agg(gene_name=("gene_name", "first"), start=("start", "min"), end=("end", "max"))
    genes = genes.reset_index()
    genes["gene_name"] = genes["gene_name"].fillna(genes["gene"])
    genes["gene"] = unique_names(genes["gene"])
    exons = features.assign(owner=by_gene.ngroup())
    exons = exons.loc[(exons["feature"] == "exon") & exons["transcript"].notna()]
    exons = exons[["owner", "transcript", "start", "end"]].sort_values(["owner", "transcript", "start"])
    return Annotation(path, genes, exons, _introns(exons, genes))


def unique_names(names: pd.Series) -> pd.Series:
    """One ID may stand on two contigs or strands: the repeats get `~2`, `~3` and so on."""
    repeat = names.groupby(names).cumcount()
    return names.where(repeat == 0, names + "~" + (repeat + 1).astype("str"))


def _read_features(path: Path) -> pd.DataFrame:
    def skip_unless_feature(row: Any) -> str:
        return "skip" if row.actual_columns == 1 or row.text.lstrip("\ufeff").startswith("#") else "error"

    with open_source(path) as stream:
        try:
            batches = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(column_names=_COLUMNS, use_threads=False, block_size=1 << 22),
                pyarrow.csv.ParseOptions(
                    delimiter="\t", quote_char=False, invalid_row_handler=skip_unless_feature
                ),
                pyarrow.csv.ConvertOptions(column_types=_TYPES, include_columns=list(_TYPES)),
            )
            tables = [_features_of(batch) for batch in batches]
        except pa.ArrowInvalid as error:
            raise InputError(f"the annotation cannot be read ({error})", file=path, fix=_FIX) from error
    if not tables:
        raise InputError("there is no feature", file=path, fix=_FIX)
    features: pd.DataFrame = pa.concat_tables(tables).to_pandas()
    return features


def _features_of(batch: Any) -> Any:
    feature = pc.utf8_lower(batch["feature"])
    wanted = pc.and_not(batch["start"].is_valid(), pc.is_in(feature, _IGNORED))
    wanted = pc.and_not(pc.and_(wanted, batch["end"].is_valid()), pc.starts_with(batch["chrom"], "#"))
    batch, feature = batch.filter(wanted), feature.filter(wanted)
    attributes = batch["attributes"]
    absent = pa.nulls(len(batch), pa.string())
    in_gff3 = (
        pc.any(pc.match_substring(attributes, "Parent=")).as_py()
        or not pc.any(pc.match_substring(attributes, "gene_id ")).as_py()
    )

    def value(pattern: str, key: str, applies: bool) -> Any:
        if not applies:
            return absent
        found = pc.struct_field(pc.extract_regex(attributes, pattern.format(key)), "value")
        found = pc.utf8_trim_whitespace(found)
        return pc.if_else(pc.equal(found, ""), absent, found)

    symbols = np.asarray(batch["strand"])
    return pa.table(
        {
            "chrom": batch["chrom"],
            "feature": feature,
            "start": pc.subtract(batch["start"], 1),
            "end": batch["end"],
            "strand": np.select([symbols == "+", symbols == "-"], [PLUS, MINUS], UNKNOWN),
            "gene": value(_GTF_VALUE, "gene_id", not in_gff3),
            "transcript": value(_GTF_VALUE, "transcript_id", not in_gff3),
            "gene_name": pc.coalesce(
                value(_GTF_VALUE, "gene(?:_name)?", not in_gff3),
                value(_GFF_VALUE, "(?:gene_name|Name)", in_gff3),
            ),
            "id": value(_GFF_VALUE, "ID", in_gff3),
            "parent": value(_GFF_VALUE, "Parent", in_gff3),
        }
    )


def _link_gff3(features: pd.DataFrame) -> pd.DataFrame:
    """Exons, with the transcript and gene that a GTF would name; a gene is an exon's topmost ancestor."""
    is_exon = features["feature"] == "exon"
    ancestors = features[~is_exon].dropna(subset="id").drop_duplicates("id").set_index("id")
    parent_of = ancestors["parent"].str.replace(",.*", "", regex=True)
    exons = features[is_exon].dropna(subset="parent")
    exons = exons.assign(transcript=exons["parent"].str.split(",")).explode("transcript", ignore_index=True)
    gene = exons["transcript"].astype("str")
    for _ in range(3):  # gene, primary transcript, mature transcript
        gene = gene.map(parent_of).fillna(gene).astype("str")

    def plain(names: pd.Series) -> pd.Series:
        return names.map({name: unquote(name) for name in names.dropna().unique()}).astype("str")

    # Ensembl writes `gene:ENSG...` where its GTF has `ENSG...`.
    return exons.assign(
        gene=plain(gene).str.removeprefix("gene:"), gene_name=plain(gene.map(ancestors["gene_name"]))
    )


def transcript_introns(exons: pd.DataFrame) -> pd.DataFrame:
    """owner, transcript, start and end, in order along each transcript."""
    following = exons.shift(-1)
    linked = (following["owner"] == exons["owner"]) & (following["transcript"] == exons["transcript"])
    gaps = exons.assign(start=exons["end"], end=following["start"])
    return gaps[linked & (following["start"] > exons["end"])].astype({"end": "int64"})


def _introns(exons: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    introns = transcript_introns(exons)[["owner", "start", "end"]].drop_duplicates()
    return introns.join(genes[["chrom", "strand"]], on="owner").reset_index(drop=True)
