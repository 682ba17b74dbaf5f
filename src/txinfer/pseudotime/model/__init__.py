"""The model and its fit, on arrays. G counts genes, N cells and Q points in time."""
