"""A PDB or mmCIF file's protein chains, as their C-alphas."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import gemmi
import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError
from txinfer.core.sources import open_source, read_whole
from txinfer.loops.alphabet import AMINO_ACIDS
from txinfer.loops.geometry.frame import LONGEST_STEP, SHORTEST_STEP

_SUFFIX = re.compile(r"(?i)\.(pdb\d*|ent|cif|mmcif)(\.gz)?$")
_DEPOSITED = "_pdbx_database_status.recvd_initial_deposition_date"
_LONGEST_PEPTIDE_BOND = 2.0
_SHORTEST_TRANS_STEP = 3.5


@dataclass(frozen=True)
class Chain:
    structure: str
    deposited: str
    name: str
    sequence: str
    numbers: list[str]
    """With their insertion codes."""
    xyz: Floats
    residue_faults: list[str]
    step_faults: list[str]
    """Why a residue, or the step after it, cannot be part of a loop; empty if it can."""

    def fault(self, first: int, last: int) -> str:
        return next(filter(None, self.step_faults[first:last] + self.residue_faults[first : last + 1]), "")

    def describe(self, first: int, last: int) -> dict[str, str]:
        return {
            "cdr3": self.sequence[first : last + 1],
            "structure": self.structure,
            "chain": self.name,
            "first_residue": self.numbers[first],
            "last_residue": self.numbers[last],
            "deposited": self.deposited,
        }


def structure_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for the structures in and below it."""
    files: dict[Path, Path] = {}
    for path in given:
        below = (each for each in path.rglob("[!.]*") if _SUFFIX.search(each.name) and each.is_file())
        if not (found := sorted(below) if path.is_dir() else [path]):
            raise InputError("the folder holds no structure", file=path, fix="Give .pdb or .cif files")
        files |= {each.resolve(): each for each in found}
    return sorted(files.values(), key=lambda file: file.name)


def read_chains(file: Path) -> list[Chain]:
    """Of the first model, and at each atom's first location."""
    with open_source(file) as stream:
        content = read_whole(file, stream)
    try:
        structure = gemmi.read_structure_string(content, format=gemmi.CoorFormat.Detect)
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"this is no PDB or mmCIF file ({error})", file=file, fix="Copy it again") from error
    structure.remove_alternative_conformations()
    name, deposited = _SUFFIX.sub("", file.name), _date(dict(structure.info).get(_DEPOSITED, ""))
    chains = [_chain(name, deposited, chain) for chain in structure[0]] if len(structure) else []
    if not any(chain.sequence for chain in chains):
        raise InputError("there is no protein in it", file=file, fix="Give a PDB or mmCIF file with atoms")
    return [chain for chain in chains if chain.sequence]


def _date(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:  # modelling programs leave it out, or write xx
        return ""


def _chain(structure: str, deposited: str, chain: gemmi.Chain) -> Chain:
    residues = [residue for residue in chain if residue.get_ca()]
    numbers = [str(residue.seqid) for residue in residues]
    letters = [gemmi.find_tabulated_residue(residue.name).one_letter_code.upper() for residue in residues]
    sequence = "".join(letter if letter in AMINO_ACIDS else "X" for letter in letters)
    residue_faults = [
        f"unknown residue at {number}"
        if letter == "X"
        else ""
        if residue.get_ca().occ
        else f"zero occupancy at {number}"
        for residue, number, letter in zip(residues, numbers, sequence, strict=True)
    ]
    step_faults = [
        fault and f"{fault} between {numbers[place]} and {numbers[place + 1]}"
        for place, fault in enumerate(map(_step_fault, residues, residues[1:]))
    ]
    xyz = np.array([residue.get_ca().pos.tolist() for residue in residues]).reshape(-1, 3)
    return Chain(structure, deposited, chain.name, sequence, numbers, xyz, residue_faults, step_faults)


def _step_fault(first: gemmi.Residue, second: gemmi.Residue) -> str:
    """Residue numbers say nothing here: most numbering schemes jump within a CDR3."""
    step = first.get_ca().pos.dist(second.get_ca().pos)
    carbon, nitrogen = first.find_atom("C", "*"), second.find_atom("N", "*")
    has_bond = carbon is not None and nitrogen is not None
    if step > LONGEST_STEP or (has_bond and carbon.pos.dist(nitrogen.pos) > _LONGEST_PEPTIDE_BOND):
        return "chain break"
    if step >= _SHORTEST_TRANS_STEP:
        return ""
    may_be_cis = not has_bond or abs(gemmi.calculate_omega(first, second)) < np.pi / 2
    return "" if may_be_cis and step >= SHORTEST_STEP else f"impossible step of {step:.2f} angstrom"
