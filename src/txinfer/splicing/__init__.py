"""Which transcripts does a gene make, and how much does each sample use them?"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from txinfer.splicing.api import Results, fit, junctions, read_results, run

__all__ = ["Results", "fit", "junctions", "read_results", "run"]


def __getattr__(name: str) -> Any:
    """Import the numeric libraries on first use, so that the command's help does not wait for them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from txinfer.splicing import api

    return getattr(api, name)
