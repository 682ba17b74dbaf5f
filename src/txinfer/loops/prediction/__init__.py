"""From a repertoire to its shapes."""
