"""Telling when two names are one gene."""

import re
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.tables import find_column, first_row, read_table
from txinfer.platforms.inputs.tables import without_metadata

_ENSEMBL = re.compile(r"(ENS[A-Z]*[GT]\d+)(?:\.\d+)?(?:_PAR_Y)?")
_DAY_FIRST = re.compile(r"0?(\d{1,2})[-. ]+(MAR|SEP|DEC|OCT)T?(?:-\d{2,4})?")
_MONTH_FIRST = re.compile(r"(MAR|SEP|DEC|OCT)-0?(\d{1,2})")
_ISO_DATE = re.compile(r"\d{4}-(03|09|10|12)-0?(\d{1,2})(?: 00:00:00)?")
_RENAMED = re.compile(r"(SEPT|MARCH|MARC)(\d{1,2})")
_SYMBOL_COLUMNS = ("gene symbol", "symbol", "gene name", "hgnc symbol", "gene", "gene assignment")
_PROBE_COLUMNS = ("id", "id ref", "probe", "probe id", "probe set id")
_MONTHS = {"03": "MAR", "09": "SEP", "10": "OCT", "12": "DEC"}
_TODAY = {"SEP": "SEPTIN", "SEPT": "SEPTIN", "MAR": "MARCHF", "MARCH": "MARCHF", "MARC": "MTARC"}

TWO_GENES = {"1-MAR": "MARCHF1 or MTARC1", "2-MAR": "MARCHF2 or MTARC2"}
"""Dates that a spreadsheet makes of either of two symbols."""
NO_GENE = {"", "?", "-", "---", "NA", "N/A", "NAN", "NULL", "TOTAL", "SUM"}


def gene_key(name: str) -> str:
    """Without letter case, an Ensembl version or TCGA's `|Entrez id`; a date as the symbol that it was."""
    key = name.strip().upper().partition("|")[0]
    if match := _ENSEMBL.fullmatch(key):
        return match[1]
    if match := _RENAMED.fullmatch(key):
        return _TODAY[match[1]] + match[2]
    if match := _DAY_FIRST.fullmatch(key):
        day, month = match.groups()
    elif match := _MONTH_FIRST.fullmatch(key) or _ISO_DATE.fullmatch(key):
        month, day = _MONTHS.get(match[1], match[1]), match[2]
    else:
        return key
    return date if (date := f"{day}-{month}") in TWO_GENES else _TODAY.get(month, month) + day


def read_gene_map(path: Path) -> dict[str, str]:
    """From the first column, or a later one of probes, to the symbols. An id of several genes has none."""
    starts = first_row(lambda cells: sum(map(bool, cells)) >= 2)
    table = read_table(path, starts, "a table of ids and genes", without_metadata)
    if len(table) < 2:
        raise InputError(
            "the map is empty", file=path, fix="Give a header, then an id and a gene in each row"
        )
    symbols, ids = (find_column(table.row(0), *names) for names in (_SYMBOL_COLUMNS, _PROBE_COLUMNS))
    if symbols != 0 or not ids:  # the ids come first
        symbols, ids = symbols or 1, 0
    genes: dict[str, str] = {}
    for probe, cell in zip(table.columns[ids].to_pylist(), table.columns[symbols].to_pylist(), strict=True):
        # Affymetrix's Gene ST arrays list transcripts, each as "accession // symbol // ...".
        gene = " /// ".join(dict.fromkeys(each.split(" // ")[" // " in each] for each in cell.split(" /// ")))
        if genes.setdefault(gene_key(probe), gene) != gene or "///" in gene:
            genes[gene_key(probe)] = ""
    return genes
