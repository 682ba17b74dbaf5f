"""From reads to alignments, with STAR."""
