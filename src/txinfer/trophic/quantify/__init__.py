"""From counts and annotation tables to TPM by species, sample and Pfam."""
