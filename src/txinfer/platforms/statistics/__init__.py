"""Moderated t-tests and voom, on matrices of samples by genes."""
