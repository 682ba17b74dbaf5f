"""From PDB and mmCIF files to a library of loops."""
