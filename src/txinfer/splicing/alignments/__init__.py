"""From BAM, CRAM and SAM to junction counts, in one pass."""
