"""Predicted chains as a table of residues, and as PDB or mmCIF models."""

from collections.abc import Sequence
from pathlib import Path

import gemmi
import numpy as np
import pyarrow as pa

from txinfer.core.arrays import Floats
from txinfer.loops.alphabet import AMINO_ACIDS, Tokens, residue_names
from txinfer.loops.settings import ModelFormat

COORDINATE_COLUMNS = ["cdr3", "position", "residue", "x", "y", "z", "expected_error"]

_LETTERS = pa.array(["", *AMINO_ACIDS])


def residue_table(sequences: Sequence[str], tokens: Tokens, xyz: Floats, errors: Floats) -> pa.Table:
    loop, place = np.nonzero(tokens)
    numbers = np.column_stack([xyz[loop, place], errors[loop, place]]).round(3) + 0.0
    columns = [pa.array(sequences, pa.string()).take(loop), place + 1, _LETTERS.take(tokens[loop, place])]
    return pa.table([*columns, *numbers.T], names=COORDINATE_COLUMNS)


def write_structure(folder: Path, cdr3: str, xyz: Floats, errors: Floats, kind: ModelFormat) -> None:
    """C-alphas, with the expected error in angstrom as their B-factors."""
    chain = gemmi.Chain("A")
    for place, name in enumerate(residue_names(cdr3)):
        atom, residue = gemmi.Atom(), gemmi.Residue()
        atom.name, atom.element, atom.occ = "CA", gemmi.Element("C"), 1.0
        atom.pos, atom.b_iso = gemmi.Position(*xyz[place].round(3) + 0.0), round(errors[place], 2)
        residue.name, residue.seqid, residue.het_flag = name, gemmi.SeqId(place + 1, " "), "A"
        residue.subchain, residue.entity_type = "A", gemmi.EntityType.Polymer
        residue.add_atom(atom)
        chain.add_residue(residue)
    structure, model = gemmi.Structure(), gemmi.Model(1)
    model.add_chain(chain)
    structure.add_model(model)
    structure.name = cdr3
    structure.setup_entities()
    structure.entities[0].name = "1"
    structure.entities[0].full_sequence = residue_names(cdr3)
    structure.assign_label_seq_id()
    text = (
        structure.make_pdb_string()
        if kind is ModelFormat.PDB
        else structure.make_mmcif_document().as_string()
    )
    (folder / f"{cdr3}.{kind}").write_text(text, encoding="ascii")
