"""Scoring models and baselines on loops that they have not seen."""
