"""What shape is this T-cell receptor CDR3 loop?"""

from typing import TYPE_CHECKING

from txinfer.core.lazy import from_api

if TYPE_CHECKING:
    from txinfer.loops.api import Prediction, compare, evaluate, extract, predict, train

__all__ = ["Prediction", "compare", "evaluate", "extract", "predict", "train"]
__getattr__ = from_api(__name__, __all__)
