"""Is this marine protist photosynthesising, eating, or both?"""

from typing import TYPE_CHECKING

from txinfer.core.lazy import from_api

if TYPE_CHECKING:
    from txinfer.trophic.api import (
        Results,
        consensus,
        coverage,
        evaluate,
        predict,
        read_results,
        run,
        select,
        tpm,
        train,
        tune,
    )

__all__ = [
    "Results",
    "consensus",
    "coverage",
    "evaluate",
    "predict",
    "read_results",
    "run",
    "select",
    "tpm",
    "train",
    "tune",
]
__getattr__ = from_api(__name__, __all__)
