"""From the junctions of many samples to one count matrix for each gene."""
