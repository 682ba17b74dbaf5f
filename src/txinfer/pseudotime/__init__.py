"""How far along its trajectory is each cell, and when does each marker switch?"""

from typing import TYPE_CHECKING

from txinfer.core.lazy import from_api

if TYPE_CHECKING:
    from txinfer.pseudotime.api import Results, fit, place, timings

__all__ = ["Results", "fit", "place", "timings"]
__getattr__ = from_api(__name__, __all__)
