"""From reads to counts and annotation tables, by the outside programs."""
