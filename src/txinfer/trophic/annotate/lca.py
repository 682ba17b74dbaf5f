"""Each protein's taxon: the last common ancestor of its best DIAMOND hits."""

from pathlib import Path

from txinfer.core.programs import run_program, scratch_beside
from txinfer.trophic.settings import HIGHEST_E_VALUE
from txinfer.trophic.taxonomy import Taxonomy

_WITHIN_PERCENT_OF_BEST = 10


def make_database(proteins: Path, taxon_map: Path, taxonomy: Taxonomy, database: Path, threads: int) -> None:
    with scratch_beside(database) as scratch:
        # DIAMOND needs no ranks here, and refuses those that are newer than itself, such as `domain`.
        parents = taxonomy.nodes["parent"].items()
        (scratch / "nodes.dmp").write_text(
            "".join(f"{taxid}\t|\t{parent}\t|\tno rank\t|\t\t|\n" for taxid, parent in parents)
        )
        (scratch / "proteins").symlink_to(proteins.absolute())
        (scratch / "map").symlink_to(taxon_map.absolute())
        flags = ["--in", "proteins", "--taxonmap", "map", "--taxonnodes", "nodes.dmp", "--threads", threads]
        run_program(["diamond", "makedb", *flags, "--db", database.absolute()], scratch, bad_input={1})


def assign(proteins: Path, database: Path, table: Path, threads: int) -> None:
    """One search for all proteins: DIAMOND picks its algorithm by their number, so shards would change it."""
    with scratch_beside(table) as scratch:
        files = ["--query", proteins.absolute(), "--db", database.absolute(), "--out", table.absolute()]
        flags = [
            "--top",
            _WITHIN_PERCENT_OF_BEST,
            "--evalue",
            HIGHEST_E_VALUE,
            "--outfmt",
            102,
            "--threads",
            threads,
        ]
        run_program(["diamond", "blastp", *files, *flags, "--tmpdir", "."], scratch, bad_input={1})
