"""Classifiers, and choosing a method by cross-validation."""
