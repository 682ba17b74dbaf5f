"""Strands as small integers, and as BED writes them."""

PLUS, MINUS, UNKNOWN = range(3)
SYMBOLS = "+-?"
