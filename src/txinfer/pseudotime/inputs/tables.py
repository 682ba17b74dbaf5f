"""Some genes of a table that has cells in its rows or in its columns. The other genes are never parsed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.blocks import LargeTable
from txinfer.core.delimited import NUMBER, is_value, numbers_header
from txinfer.core.errors import InputError, listing
from txinfer.core.tables import find_column, is_gene_annotation, is_total
from txinfer.pseudotime.inputs.expression import Expression, find_genes

CELL_COLUMNS = ("cell", "cell_id", "cell_name", "barcode", "cell_barcode")

_EXPECTED = "a table of cells by genes, or of genes by cells, with a header"
_MOST_NAME_COLUMNS = 4


def from_table(path: Path, genes: Sequence[str]) -> Expression:
    table = LargeTable(path, numbers_header, _EXPECTED)
    folded = {gene.casefold() for gene in genes}
    if folded.intersection(name.casefold() for name in table.first):
        return _cells_in_rows(table, genes)
    return _cells_in_columns(table, genes, folded)


def _cells_in_rows(table: LargeTable, genes: Sequence[str]) -> Expression:
    columns = find_genes(str(table.path), genes, table.first)
    spelt = [table.first[column] for column in columns]
    named = find_column(table.first, *CELL_COLUMNS)
    # A first column of fractions is another gene; and one of repeated text, a label.
    is_gene = 0 in columns or (NUMBER.fullmatch(table.below[0]) and not table.below[0].isdigit())
    names: list[str] = []
    values = [np.empty((len(genes), 0))]
    for block in table.blocks([*columns, named or 0] if (named or 0) not in columns else columns):
        names += block.columns[-1].to_pylist()
        values.append(block.amounts(range(len(genes)), spelt, signed=True))
    cells = len(names) - (bool(names) and is_total(names[-1]))
    if named is None and (is_gene or (table.first[0] and 2 * len(set(names)) <= len(names))):
        names = [str(row + 1) for row in range(len(names))]
    return Expression(str(table.path), names[:cells], spelt, np.concatenate(values, axis=1)[:, :cells])


def _cells_in_columns(table: LargeTable, genes: Sequence[str], folded: set[str]) -> Expression:
    """Genes may be named in any of the columns of text with which the table begins."""
    below = table.below[:_MOST_NAME_COLUMNS]
    labels = 1 + max((index for index, cell in enumerate(below) if not is_value(cell)), default=0)
    rows, seen = table.rows(labels, lambda names: not folded.isdisjoint(name.casefold() for name in names))
    source = str(table.path)
    if not len(rows):
        find_genes(source, genes, [*table.first[1:], *seen])
    while labels > 1 and any(cell and is_value(cell) for cell in rows.columns[labels - 1].to_pylist()):
        labels -= 1  # a cell after all, with a faulty value in the first row
    names = max(
        (column.to_pylist() for column in rows.columns[:labels]), key=lambda each: _hits(each, folded)
    )
    if _hits(names, folded) < len(folded):
        find_genes(source, genes, [name for name in seen if name.casefold() not in folded or name in names])
    places = find_genes(source, genes, names)
    width = max(index for index, cell in enumerate(table.first) if cell) + 1
    cells = table.first[labels:width]
    kept = [index for index, cell in enumerate(cells) if not is_gene_annotation(cell)]
    values = rows.amounts(
        [labels + index for index in kept], cells := [cells[i] for i in kept], signed=True
    ).T[places]
    return Expression(source, cells, [names[place] for place in places], values)


def _hits(names: Iterable[str], folded: set[str]) -> int:
    return len(folded.intersection(name.casefold() for name in names))


def from_frame(frame: pd.DataFrame, genes: Sequence[str]) -> Expression:
    source = "the data frame"
    if not _hits(map(str, frame.columns), folded := {gene.casefold() for gene in genes}):
        if not _hits(map(str, frame.index), folded):
            find_genes(source, genes, [*map(str, frame.columns), *map(str, frame.index)])
        frame = frame.iloc[find_genes(source, genes, list(map(str, frame.index)))].T
    header = list(map(str, frame.columns))
    chosen, named = frame.iloc[:, find_genes(source, genes, header)], find_column(header, *CELL_COLUMNS)
    try:
        values = chosen.to_numpy(np.float64, na_value=np.nan).T
    except ValueError as error:
        raise InputError(
            f"{listing(chosen.select_dtypes(exclude='number'))} is not numeric ({error})",
            file=source,
            fix="Give numbers",
        ) from error
    cells = frame.index if named is None else frame.iloc[:, named]
    return Expression(source, list(map(str, cells)), list(map(str, chosen.columns)), values)
