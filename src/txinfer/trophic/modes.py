"""The three trophic modes, and the ways in which people spell them."""

import re

MODES = ("Het", "Mix", "Phot")
HET, MIX, PHOT = range(3)
PROBABILITIES = [f"p_{mode.lower()}" for mode in MODES]

_SPELLINGS = (
    r"het|hetero(troph(s|y|ic)?)?",
    r"mix|mixo(troph(s|y|ic)?)?",
    r"phot|(photo|auto|photoauto)(troph(s|y|ic)?)?",
)


def parse_label(label: str) -> frozenset[int]:
    """The modes that a label accepts: two for `Phot/Mix`, and none if any part of it is no mode."""
    modes = set()
    for part in re.split(r"\s*(?:[/|,;+]|\bor\b)\s*", label.strip().lower()):
        mode = next((mode for mode, spelling in enumerate(_SPELLINGS) if re.fullmatch(spelling, part)), None)
        if mode is None:
            return frozenset()
        modes.add(mode)
    return frozenset(modes)
