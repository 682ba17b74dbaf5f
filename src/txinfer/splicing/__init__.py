"""Which transcripts does a gene make, and how much does each sample use them?"""

from typing import TYPE_CHECKING

from txinfer.core.lazy import from_api

if TYPE_CHECKING:
    from txinfer.splicing.api import Results, fit, junctions, plot, read_results, run, test

__all__ = ["Results", "fit", "junctions", "plot", "read_results", "run", "test"]
__getattr__ = from_api(__name__, __all__)
