"""Normalizations as scikit-learn transformers. A matrix is samples by genes."""
