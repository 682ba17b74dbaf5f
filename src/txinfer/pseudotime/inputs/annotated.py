"""Some genes of an AnnData object or `.h5ad` file; and results written into one."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from anndata.io import read_elem, write_elem
from scipy import sparse

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.tables import find_column
from txinfer.pseudotime.inputs.expression import Expression, find_genes

_SYMBOL_COLUMNS = ("gene_symbols", "gene_symbol", "feature_name", "gene_name", "symbol")
_VALUES_AT_ONCE = 4_000_000


def from_h5ad(path: Path, genes: Sequence[str], layer: str | None) -> Expression:
    with _opened(path) as file:
        places = {"X": "X", "raw": "raw/X", **{name: f"layers/{name}" for name in file.get("layers", [])}}
        place = _choose(str(path), {name: at for name, at in places.items() if at in file}, layer)
        variables = read_elem(file["raw/var" if place == "raw/X" else "var"])
        cells = read_elem(file["obs"][file["obs"].attrs["_index"]])
        columns, names = _find(str(path), variables, genes)
        return Expression(str(path), list(map(str, cells)), names, _stored_columns(file[place], columns))


def from_anndata(data: AnnData, genes: Sequence[str], layer: str | None) -> Expression:
    source = "the AnnData"
    matrices = {"X": data.X, "raw": data.raw and data.raw.X, **data.layers}
    matrix = _choose(source, {key: each for key, each in matrices.items() if key and each is not None}, layer)
    columns, names = _find(source, data.raw.var if layer == "raw" and data.raw else data.var, genes)
    stored = getattr(matrix, "group", matrix)  # of a sparse matrix that is backed by a file
    values = (
        _stored_columns(stored, columns)
        if isinstance(stored, h5py.HLObject)
        else _dense(matrix[:, columns]).T
    )
    return Expression(source, list(map(str, data.obs_names)), names, values)


def observations(data: Path | AnnData) -> pd.DataFrame:
    if isinstance(data, AnnData):
        return data.obs
    with _opened(data) as file:
        return read_elem(file["obs"])


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:  # for a missing file, Python's error names it and HDF5's does not
        try:
            with h5py.File(stream) as file:
                yield file
        except (OSError, KeyError) as error:
            fix = "Copy it again, or save it with a current anndata's write_h5ad"
            raise InputError(f"this is no readable AnnData file ({error})", file=path, fix=fix) from error


def _choose(source: str, matrices: Mapping[str, Any], layer: str | None) -> Any:
    if (layer or "X") not in matrices:
        fix = f"Give --layer, one of {listing(matrices, most=20)}"
        raise InputError(f"there is no layer '{layer or 'X'}'", file=source, fix=fix)
    return matrices[layer or "X"]


def _find(source: str, variables: pd.DataFrame, genes: Sequence[str]) -> tuple[list[int], list[str]]:
    """The genes' columns and names: in the index, or else in a column of symbols."""
    names = list(map(str, variables.index))
    symbols = find_column(list(map(str, variables.columns)), *_SYMBOL_COLUMNS)
    if symbols is not None and not {name.casefold() for name in names} & {gene.casefold() for gene in genes}:
        names = list(map(str, variables.iloc[:, symbols]))
    columns = find_genes(source, genes, names)
    return columns, [names[column] for column in columns]


def _dense(matrix: Any) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64)


def _stored_columns(stored: Any, columns: list[int]) -> Floats:
    """[column, row]. What is stored row by row is read some rows at a time.

    Sparse matrices are sliced here, since anndata 0.12.6 cannot do it under SciPy 1.17.
    """
    if isinstance(stored, h5py.Dataset):
        step = max(1, _VALUES_AT_ONCE // stored.shape[1])
        parts = [stored[first : first + step][:, columns] for first in range(0, len(stored), step)]
        return _dense(np.concatenate(parts)).T
    (rows, width), starts = stored.attrs["shape"], stored["indptr"][:]

    def lines(first: int, last: int, length: int) -> Any:
        span = slice(starts[first], starts[last])
        parts = (
            _dense(stored["data"][span]),
            stored["indices"][span],
            starts[first : last + 1] - starts[first],
        )
        return sparse.csr_array(parts, shape=(last - first, length))

    if stored.attrs["encoding-type"] == "csc_matrix":
        return np.concatenate([_dense(lines(column, column + 1, rows)) for column in columns])
    step = max(1, int(rows) * _VALUES_AT_ONCE // max(int(starts[-1]), 1))
    parts = [lines(first, min(first + step, rows), width)[:, columns] for first in range(0, rows, step)]
    return _dense(sparse.vstack(parts)).T


def _new_columns(cells: pd.DataFrame) -> dict[str, Any]:
    """`pseudotime`, `pseudotime_lower` and so on."""
    columns: dict[str, Any] = {}
    for name, column in cells.drop(columns="cell").items():
        labels = (
            pd.Index(sorted(set(map(str, column.dropna()))), dtype=object) if column.dtype != float else None
        )
        values = column.to_numpy() if labels is None else pd.Categorical(column.astype("str"), labels)
        columns["pseudotime" if name == "pseudotime" else f"pseudotime_{name}"] = values
    return columns


def _plain_text(genes: pd.DataFrame) -> pd.DataFrame:
    """anndata writes pandas' own strings only on request, since its older releases cannot read them."""
    text = genes.select_dtypes(exclude="number").columns
    plain = genes.astype(dict.fromkeys(text, object)).set_axis(
        pd.Index(genes["gene"].to_numpy(), dtype=object)
    )
    return plain.set_axis(pd.Index(plain.columns, dtype=object), axis=1)


def annotated_copy(data: AnnData, cells: pd.DataFrame, genes: pd.DataFrame | None) -> AnnData:
    copy = data.to_memory(copy=True)
    for name, column in _new_columns(cells).items():
        copy.obs[name] = column
    if genes is not None:
        copy.uns["pseudotime_genes"] = _plain_text(genes)
    return copy


def write_annotated_copy(source: Path, target: Path, cells: pd.DataFrame, genes: pd.DataFrame | None) -> None:
    """The file's bytes with these additions, so that its matrices are never loaded."""
    shutil.copyfile(source, target)
    with h5py.File(target, "r+") as file:
        observed, columns = file["obs"], _new_columns(cells)
        for name, column in columns.items():
            write_elem(observed, name, column)
        observed.attrs["column-order"] = list(dict.fromkeys([*observed.attrs["column-order"], *columns]))
        if genes is not None:
            if "uns" not in file:
                write_elem(file, "uns", {})
            write_elem(file["uns"], "pseudotime_genes", _plain_text(genes))
