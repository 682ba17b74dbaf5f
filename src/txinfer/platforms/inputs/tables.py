"""An expression table's names and numbers, before it is known which way round it lies."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.delimited import is_value, numbers_header
from txinfer.core.errors import InputError, listing
from txinfer.core.tables import column_key, is_gene_annotation, read_table
from txinfer.platforms.settings import Axis

_EXPECTED = "a table of genes by samples, or of samples by genes, with a header"
_GENE_HEADER = re.compile(r"gene|symbol|probe|ensembl|entrez|feature|transcript|^idref$|^hybridizationref$")
_SAMPLE_HEADER = re.compile(r"sample|patient|barcode|subject")
_CORNER = re.compile(f"{_GENE_HEADER.pattern}|{_SAMPLE_HEADER.pattern}|^(id|name|x)?$")
_GENE_NAME = re.compile(
    r"(?i)ENS[A-Z]*G\d{6}|.*_at$|ILMN_\d|A_\d\d_P|(ACTB|GAPDH|TP53|MYC|EGFR|CDKN1A|RPL\d+)$"
)
_SAMPLE_NAME = re.compile(r"(?i)GSM\d|[SE]RR\d|TCGA[-.]|GTEX[-.]|sample|.*\.(cel|bam)\b")
_DETECTION = re.compile(r"detectionp|detection$")  # Illumina puts such a column beside each sample
_MANY_GENES = 2000


@dataclass(frozen=True)
class NamedTable:
    file: str
    corner: str
    row_names: dict[str, list[str]]
    """Each column of text, by its header."""
    column_names: list[str]
    values: Floats
    """[column, row]"""


def without_metadata(content: bytes) -> tuple[bytes, int]:
    """The table in one of GEO's files, and how many lines come before it."""
    head = re.match(rb'(?:\xef\xbb\xbf)?(?:(?:"?[!^#][^\n]*|[\t,; ]*\r?)\n)*', content)
    assert head
    end = re.search(rb'(?m)^"?!\w+_table_end', tail := content[-4096:])
    return content[head.end() : len(content) - len(tail) + end.start() if end else None], head[0].count(b"\n")


def read_named_table(source: Path | pd.DataFrame | pd.Series) -> NamedTable:
    source = source.to_frame(source.name or "sample") if isinstance(source, pd.Series) else source
    if isinstance(source, pd.DataFrame):
        numbers = source.select_dtypes("number")
        texts = {"": source.index, **source.drop(columns=numbers.columns)}
        names = {str(header): list(map(str, column)) for header, column in texts.items()}
        corner, values = str(source.index.name or ""), numbers.to_numpy(np.float64, na_value=np.nan).T
        if np.isinf(values).any():
            raise InputError("The data frame has infinite values", fix="Take log(x + 1), not log(x)")
        return NamedTable("the data frame", corner, names, list(map(str, numbers.columns)), values)
    table = read_table(source, numbers_header, _EXPECTED, without_metadata)
    if len(table) < 2:
        raise InputError("there are no values", file=source, fix=f"Give {_EXPECTED}")
    header = ["", *table.row(0)[:-1]] if table.lacks_corner() else table.row(0)
    # Samples and Entrez genes may be numbers, but whole ones, beside a corner that is no gene's name.
    is_corner = _CORNER.search(column_key(header[0])) and not any(
        re.search(r"[.,]\d", each) for each in header[1:]
    )
    if all(map(is_value, header[1:])) and not is_corner:
        cause = f"the first row ({listing(header[:3])}) holds values, so there is no header"
        raise InputError(
            cause, file=source, row=int(table.lines[0]), fix="Add one: 'gene', then the samples' names"
        )
    body = table.below_header()
    sampled = np.linspace(0, len(body) - 1, min(len(body), 20)).astype(int)

    def is_text(column: int) -> bool:
        cells = [cell for cell in body.columns[column].take(sampled).to_pylist() if cell]
        return 2 * sum(map(is_value, cells)) < len(cells) or is_gene_annotation(header[column])

    first, last = 1, len(header)
    while first < last and is_text(first):
        first += 1
    while last > first and is_text(last - 1):
        last -= 1
    if first == last:
        raise InputError("no column holds numbers", file=source, fix=f"Give {_EXPECTED}")
    if not is_text(0) and not _CORNER.search(column_key(header[0])) and last < len(header):
        raise InputError(
            f"the first column ('{header[0]}') holds numbers, which may be ids or values",
            file=source,
            fix=f"Call it 'id' if they are ids; otherwise move '{header[last]}' to the front",
        )
    names = {header[at]: body.columns[at].to_pylist() for at in [*range(first), *range(last, len(header))]}
    kept = [at for at in range(first, last) if not _DETECTION.search(column_key(header[at]))]
    headers = [header[at] for at in kept]
    return NamedTable(str(source), header[0], names, headers, body.amounts(kept, headers, signed=True))


def gene_axis(table: NamedTable, genes: Collection[str], samples: Collection[str]) -> tuple[Axis, str] | None:
    """Where the genes are, and how that is known. `genes` and `samples` are known names, in upper case."""
    rows, columns = [name for names in table.row_names.values() for name in names], table.column_names

    def known(names: list[str], among: Collection[str]) -> int:
        return sum(name.upper() in among for name in names)

    def like(names: list[str], pattern: re.Pattern[str]) -> int:
        return sum(bool(pattern.match(name)) for name in names)

    corner, (width, length) = column_key(table.corner), table.values.shape
    votes_for_rows = {
        "the samples' names": known(columns, samples) - known(next(iter(table.row_names.values())), samples),
        "the genes' names": known(rows, genes) - known(columns, genes),
        "the first header": bool(_GENE_HEADER.search(corner)) - bool(_SAMPLE_HEADER.search(corner)),
        "the look of the names": (like(rows, _GENE_NAME) + like(columns, _SAMPLE_NAME))
        - (like(columns, _GENE_NAME) + like(rows, _SAMPLE_NAME)),
        "the table's shape": (length >= max(_MANY_GENES, 2 * width))
        - (width >= max(_MANY_GENES, 2 * length)),
    }
    # Numbers may be genes or samples, so a match between them proves nothing.
    if all(name.isdigit() for name in [*rows[:20], *columns[:20]]):
        del votes_for_rows["the samples' names"], votes_for_rows["the genes' names"]
    return next(
        ((Axis.ROWS if vote > 0 else Axis.COLUMNS, why) for why, vote in votes_for_rows.items() if vote), None
    )


def unknown_axis(table: NamedTable) -> InputError:
    rows = next(iter(table.row_names.values()))
    return InputError(
        f"either the rows ({listing(rows[:2])}) "
        f"or the columns ({listing(table.column_names[:2])}) may be the genes",
        file=table.file,
        fix="Give --genes-in rows or --genes-in columns",
    )
