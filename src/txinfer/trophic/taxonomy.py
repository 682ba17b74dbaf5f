"""The taxonomy, and what it says of a taxon: which species is it, and is that a protist?"""

import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.core.sources import Source, open_source
from txinfer.core.tables import find_column, first_row, read_table
from txinfer.trophic.settings import EXCLUDED_CLADES, TaxonSettings

UNASSIGNED = 0
PROTIST_SPECIES = "protist species"
UNKNOWN_TAXON = "not in the taxonomy"

_TAXTASTIC = ("tax_id", "parent_id", "rank", "tax_name")
_EXPECTED = "a folder or zip with NCBI's nodes.dmp and names.dmp, or a taxtastic table"
_DEEPEST_LINEAGE = 200


@dataclass(frozen=True)
class Taxonomy:
    files: list[Path]
    nodes: pd.DataFrame
    """parent, rank and name, by taxid. A taxid that NCBI merged is a child of the one that replaced it."""
    synonyms: pd.DataFrame
    """taxid and name."""

    def lineages(self, taxids: Sequence[int]) -> list[list[int]]:
        """Each taxon's rows of `nodes`, from its own up to the root; none if it is unknown."""
        parents = self.nodes["parent"].to_numpy()
        levels = [self.nodes.index.get_indexer(pd.Index(taxids))]
        while (rows := levels[-1]).max(initial=-1) >= 0 and len(levels) < _DEEPEST_LINEAGE:
            above = self.nodes.index.get_indexer(pd.Index(parents[rows]))
            levels.append(np.where((rows < 0) | (above == rows), -1, above))
        return [rows[rows >= 0].tolist() for rows in np.transpose(levels)]

    def common_ancestors(self, groups: Sequence[Sequence[int]]) -> list[int]:
        taxids = sorted({taxid for group in groups for taxid in group})
        lineage = dict(zip(taxids, self.lineages(taxids), strict=True))
        shared = (
            (row for row in lineage[group[0]] if all(row in lineage[each] for each in group))
            for group in groups
        )
        return [int(next((self.nodes.index[row] for row in rows), UNASSIGNED)) for rows in shared]

    def find(self, names: Sequence[str]) -> NDArray[np.int64]:
        """The taxid for each taxid, name or synonym; -1 if there is none, or more than one."""
        keys = pd.Series(names, dtype="str").str.replace("_", " ").str.strip().str.lower()
        found = pd.to_numeric(keys.where(keys.str.fullmatch(r"\d{1,12}(\.0)?")))
        for table in (self.nodes[self.nodes["rank"] != "merged"].reset_index(), self.synonyms):
            if found.isna().any():
                known = table.assign(name=table["name"].str.lower())
                known = known.loc[known["name"].isin(keys), ["name", "taxid"]].drop_duplicates()
                found = found.fillna(
                    keys.map(known.drop_duplicates("name", keep=False).set_index("name")["taxid"])
                )
        return found.fillna(-1).to_numpy(np.int64)

    def classify(self, taxids: Sequence[int], exclude_clades: list[str] | None) -> pd.DataFrame:
        """For each taxon its name, rank and `status`, and the species that it is or belongs to."""
        lineages = self.lineages(taxids)
        rows = sorted({row for lineage in lineages for row in lineage})
        nodes = dict(zip(rows, self.nodes.iloc[rows].itertuples(), strict=True))
        excluded = self._clades(exclude_clades or [])
        described = [
            _describe(taxid, [nodes[row] for row in lineage], excluded)
            for taxid, lineage in zip(taxids, lineages, strict=True)
        ]
        return pd.DataFrame(
            described, columns=["taxid", "taxon", "rank", "species_taxid", "species", "status"]
        )

    def _clades(self, names: list[str]) -> set[int]:
        taxids = self.find(names)
        known = self.nodes.index.get_indexer(pd.Index(taxids)) >= 0
        # A pruned taxonomy may well lack one of the usual clades.
        absent = [
            name for name, ok in zip(names, known, strict=True) if not ok and name not in EXCLUDED_CLADES
        ]
        if absent:
            raise InputError(
                f"no single taxon is called {listing(absent)}",
                file=self.files[0],
                fix="Give --exclude-clades scientific names or taxids",
            )
        return set(taxids[known].tolist())


def _describe(taxid: int, lineage: list[Any], excluded: set[int]) -> tuple[int, str, str, int, str, str]:
    if not lineage:
        return taxid, "", "", UNASSIGNED, "", "unassigned" if taxid == UNASSIGNED else UNKNOWN_TAXON
    lineage = [node for node in lineage if node.rank != "merged"] or lineage
    names = {node.name.lower() for node in lineage}
    species = next((node for node in lineage if node.rank == "species"), None)
    clade = next((node for node in lineage if node.Index in excluded), None)
    if clade:
        status = f"excluded clade: {clade.name}"
    elif "eukaryota" not in names and not names <= {"root", "cellular organisms"}:
        status = "not a eukaryote"
    elif species is None:
        status = "above species level"
    elif "environmental samples" in names:
        status = "an environmental bin, not a species"
    else:
        status = PROTIST_SPECIES
    species_taxid, species_name = (species.Index, species.name) if species else (UNASSIGNED, "")
    return taxid, lineage[0].name, lineage[0].rank, species_taxid, species_name, status


def read_taxonomy(settings: TaxonSettings) -> Taxonomy:
    path = settings.taxonomy
    if path is None:
        raise InputError("There is no taxonomy", fix=f"Give --taxonomy: {_EXPECTED}")
    if path.suffix == ".dmp":
        path = path.resolve().parent
    if path.is_dir():
        dumps = [path / f"{name}.dmp" for name in ("nodes", "names", "merged")]
        return Taxonomy([dump for dump in dumps if dump.exists()], *_from_dumps(path))
    if path.suffix == ".zip" and zipfile.is_zipfile(path):
        return Taxonomy([path], *_from_dumps(zipfile.Path(path)))
    table = read_table(path, first_row(lambda cells: find_column(cells, "parent_id") is not None), _EXPECTED)
    places = [find_column(table.row(0), name) for name in _TAXTASTIC] if len(table) else [None]
    if None in places:
        raise InputError(f"a column of {listing(_TAXTASTIC)} is missing", file=path, fix=f"Give {_EXPECTED}")
    taxid, parent, rank, name = (table.columns[place or 0][1:] for place in places)
    table = table.below_header()
    parent = pc.if_else(pc.equal(parent, ""), taxid, parent)
    nodes = pd.DataFrame(
        {
            "taxid": table.whole_numbers(places[0] or 0, "tax_id"),
            "parent": table.whole_numbers(places[1] or 0, "parent_id", parent),
            "rank": rank.to_pandas(),
            "name": name.to_pandas(),
        }
    )
    return Taxonomy([path], nodes.drop_duplicates("taxid").set_index("taxid"), nodes[["taxid", "name"]][:0])


def _from_dumps(folder: Source) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not (folder / "nodes.dmp").exists() or not (folder / "names.dmp").exists():
        raise InputError("nodes.dmp or names.dmp is not here", file=str(folder), fix=f"Give {_EXPECTED}")
    nodes = _dump(folder / "nodes.dmp", {0: "taxid", 1: "parent", 2: "rank"})
    if (folder / "merged.dmp").exists() and (folder / "merged.dmp").read_bytes().strip():
        merged = _dump(folder / "merged.dmp", {0: "taxid", 1: "parent"})
        nodes = pd.concat([nodes, merged.assign(rank="merged")])
    names = _dump(folder / "names.dmp", {0: "taxid", 1: "name", 3: "kind"})
    scientific = names["kind"] == "scientific name"
    nodes = nodes.drop_duplicates("taxid").set_index("taxid")
    name = names[scientific].drop_duplicates("taxid").set_index("taxid")["name"]
    synonyms = names.loc[names["kind"].isin(["synonym", "equivalent name", "includes"]), ["taxid", "name"]]
    return nodes.assign(name=name.reindex(nodes.index, fill_value="")), synonyms


def _dump(source: Source, fields: dict[int, str]) -> pd.DataFrame:
    """Fields are separated by a tab, a bar and a tab, so every other tab-separated column is one."""
    types = {
        f"f{2 * index}": pa.int64() if name in ("taxid", "parent") else pa.string()
        for index, name in fields.items()
    }
    try:
        with open_source(source) as stream:
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(autogenerate_column_names=True, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
                pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types)),
            )
    except pa.ArrowException as error:
        raise InputError(
            f"this is not in NCBI's dump format ({error})",
            file=str(source),
            fix="Download the taxonomy again",
        ) from error
    frame: pd.DataFrame = table.rename_columns(list(fields.values())).to_pandas()
    return frame


def require_protists(statuses: Iterable[str], what: str, file: Path | str) -> None:
    """An empty result is an error that says where everything went."""
    counts = pd.Series(list(statuses), dtype="str").value_counts()
    if PROTIST_SPECIES not in counts:
        fates = "; ".join(f"{status}: {count:,}" for status, count in counts.items())
        raise InputError(
            f"no {what} belongs to a protist species ({fates})",
            file=file,
            fix="Check that the taxonomy is the one that the taxa were assigned with, and --exclude-clades",
        )
