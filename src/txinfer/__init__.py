"""Infer what a sequencing experiment does not measure directly."""

__version__ = "0.1.0"
