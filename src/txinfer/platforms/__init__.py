"""Can microarray and RNA-seq samples be analysed together?"""

from typing import TYPE_CHECKING

from txinfer.core.lazy import from_api

if TYPE_CHECKING:
    from txinfer.platforms.api import Results, apply, calibrate, fit, run_study, test

__all__ = ["Results", "apply", "calibrate", "fit", "run_study", "test"]
__getattr__ = from_api(__name__, __all__)
