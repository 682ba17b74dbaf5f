"""Tables of solved loops: ours, and the two layouts of the published study."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.output import RUN_RECORD
from txinfer.core.tables import Table, column_key, find_column, first_row, read_table
from txinfer.loops.alphabet import AMINO_ACIDS
from txinfer.loops.geometry.frame import is_unbonded, step_lengths
from txinfer.loops.loopset import LoopSet
from txinfer.loops.settings import LONGEST, SHORTEST, Kind

LOOPS, LEFT_OUT = "loops.tsv", "left_out.tsv"
MOST_LOOPS = 500_000

_SEQUENCE = ("cdr3", "seq", "sequence")
_FACTS = {
    "set": ["set"],
    "structure": ["structure", "pdb_id", "key"],
    "deposited": ["deposited"],
    "like": ["like"],
}
_TABLE_NAME = re.compile(r"(?i)[^.].*\.(csv|tsv|txt|xlsx|parquet)(\.gz)?")
_AXIS_IN_NAME = re.compile(r"(?<=[_.])[xyz](?=\.)")
_EXPECTED = "a table of loops with the columns 'cdr3' and 'ca_xyz', such as the loops.tsv of `extract`"


def library_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for its tables; one that `extract` wrote, for its loops."""
    files: dict[Path, Path] = {}
    for path in given:
        if (path / RUN_RECORD).is_file() and (path / LOOPS).is_file():
            found = [path / LOOPS]
        elif path.is_dir():
            found = sorted(each for each in path.iterdir() if _TABLE_NAME.fullmatch(each.name))
        else:
            found = [path]
        if not found:
            raise InputError("the folder holds no table", file=path, fix="Run `extract` on structures first")
        files |= {each.resolve(): each for each in found}
    return list(files.values())


def read_library(files: Sequence[Path], keep_broken: bool = False) -> tuple[LoopSet, pd.DataFrame]:
    """The usable loops, in an order that the files' does not change; and the others, with the reason."""
    frames: list[pd.DataFrame] = []
    chains: list[Floats] = []
    for about, xyz in _tables(files):
        frames.append(about)
        chains += xyz
        if len(chains) > MOST_LOOPS:
            raise InputError(f"there are over {MOST_LOOPS:,} loops", fix="Give fewer fragments")
    about = pd.concat(frames, ignore_index=True)
    reason = pd.Series("", about.index)
    reason[~about["cdr3"].str.len().between(SHORTEST, LONGEST)] = f"length outside {SHORTEST}-{LONGEST}"
    reason[~about["cdr3"].str.fullmatch(f"[{AMINO_ACIDS}]*")] = "unknown residue"
    reason[np.array([np.isnan(chain).any() for chain in chains], bool)] = "missing coordinates"
    order = ["set", "cdr3", "undated", "deposited", "structure"]
    whole = about[reason == ""].assign(undated=about["deposited"] == "").sort_values(order).index
    loops = LoopSet.of(about.loc[whole].drop(columns=["file", "row"]), [chains[index] for index in whole])
    broken = is_unbonded(step_lengths(loops.xyz, loops.lengths)).any(axis=1) & (not keep_broken)
    reason[whole.to_numpy()[broken]] = "impossible step between C-alphas"
    if broken.all():
        causes = listing(reason.value_counts().index) or "the table has no rows"
        raise InputError(f"no loop is usable ({causes})", file=files[0], fix="Give whole loops, in angstrom")
    return loops[~broken], about.assign(reason=reason).loc[reason != "", ["file", "row", "cdr3", "reason"]]


def as_table(loops: LoopSet) -> pd.DataFrame:
    """In the layout that `read_library` reads."""
    spelt = [
        " ".join(f"{value:.3f}" for value in (xyz[:length].round(3) + 0.0).ravel())
        for xyz, length in zip(loops.xyz, loops.lengths, strict=True)
    ]
    return loops.about.assign(ca_xyz=spelt)


def _tables(files: Sequence[Path]) -> Iterator[tuple[pd.DataFrame, list[Floats]]]:
    for file in files:
        header, body = _read(file)
        about = _about(file, header, body)
        lengths = about["cdr3"].str.len().tolist()
        if (column := find_column(header, "ca_xyz")) is not None:
            yield about, _spelt_out(body, column, lengths)
            continue
        if find_column(header, "x0") is not None:
            axes = [_numbered(header, body, axis, lengths) for axis in "xyz"]
        elif (axis := _AXIS_IN_NAME.search(file.name)) and find_column(header, "0") is not None:
            named = {each.name: each for each in sorted(files, key=lambda each: each.parent == file.parent)}
            trio = [named[name] for each in "xyz" if (name := _AXIS_IN_NAME.sub(each, file.name)) in named]
            if len(trio) < 3:
                raise InputError("this file holds one axis", file=file, fix="Give those of x, y and z")
            if axis.group() != "x":
                continue
            axes = [_one_axis(each, about) for each in trio]
        else:
            raise InputError("there are no coordinates", file=file, fix=f"Give {_EXPECTED}")
        yield about, [xyz[:length] for xyz, length in zip(np.stack(axes, axis=2), lengths, strict=True)]


def _read(file: Path) -> tuple[list[str], Table]:
    table = read_table(file, first_row(lambda cells: find_column(cells, *_SEQUENCE) is not None), _EXPECTED)
    if not len(table):
        raise InputError("the file is empty", file=file, fix=f"Give {_EXPECTED}")
    header = table.row(0)
    return ["", *header[:-1]] if table.lacks_corner() else header, table.below_header()


def _about(file: Path, header: list[str], body: Table) -> pd.DataFrame:
    about = pd.DataFrame({"file": file.name, "row": body.lines})
    places = {
        name: find_column(header, *spellings) for name, spellings in {"cdr3": _SEQUENCE, **_FACTS}.items()
    }
    for name, place in places.items():
        cells = "" if place is None else body.columns[place].to_pylist()
        about[name] = pd.Series(cells, about.index, dtype="str")
    about["cdr3"], about["like"] = about["cdr3"].str.upper(), about["like"].str.upper()
    about["deposited"] = about["deposited"].replace("NA", "").str.removesuffix(" 00:00:00")
    if (place := places["deposited"]) is not None:
        is_date = about["deposited"].str.fullmatch(r"(\d{4}-\d\d-\d\d)?")
        body.require(is_date, place, header[place], "is no date", "Write it as 2017-04-30")
    if (place := places["set"]) is None:
        prefix = re.split(r"[\W_]", file.name.lower())[0]  # the study names its files by their set
        return about.assign(set=prefix if prefix in list(Kind) else Kind.CDR.value)
    about["set"] = about["set"].str.lower()
    body.require(about["set"].isin(list(Kind)), place, header[place], "is no set", f"Give {listing(Kind)}")
    return about


def _spelt_out(body: Table, column: int, lengths: list[int]) -> list[Floats]:
    numbers = [pd.to_numeric(cell.split(), errors="coerce") for cell in body.columns[column].to_pylist()]
    fits = [
        len(each) == 3 * length and np.isfinite(each).all()
        for each, length in zip(numbers, lengths, strict=True)
    ]
    fix = "Give x, y and z for each residue in turn, with decimal points and spaces between"
    body.require(np.array(fits, bool), column, "ca_xyz", "is not three numbers a residue", fix)
    return [np.reshape(each, (-1, 3)).astype(float) for each in numbers]


def _numbered(header: list[str], body: Table, prefix: str, lengths: list[int]) -> Floats:
    """[loop, position], from the columns that are numbered from 0."""
    names = [f"{prefix}{position}" for position in range(max([1, *lengths]))]
    places = {column_key(name): place for place, name in enumerate(header)}
    if missing := [name for name in names if name not in places]:
        raise InputError(f"{listing(missing)} is missing", file=body.file, fix="Give a column a residue")
    return body.amounts([places[name] for name in names], names, signed=True).T


def _one_axis(file: Path, about: pd.DataFrame) -> Floats:
    header, body = _read(file)
    if not _about(file, header, body)[["cdr3", "structure"]].equals(about[["cdr3", "structure"]]):
        raise InputError("the rows are not those of the x file", file=file, fix="Give all three one order")
    return _numbered(header, body, "", about["cdr3"].str.len().tolist())
