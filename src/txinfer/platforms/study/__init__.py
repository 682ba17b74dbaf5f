"""The published experiments, on any samples that were measured on both platforms."""
