"""The one way in which inner loops are compiled."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba

from txinfer.core.provenance import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

_PORTABLE_CPU = "x86-64-v3"
_ITS_FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


def _compile_portably() -> None:
    """Code that is tuned to each CPU sums in another order on each, and an image could not hold it ready.
    Older CPUs and Arm compile for themselves."""
    features = llvmlite.binding.get_host_cpu_features()
    if numba.config.CPU_NAME is None and all(map(features.get, _ITS_FEATURES)):
        numba.config.CPU_NAME, numba.config.CPU_FEATURES = _PORTABLE_CPU, ""


_compile_portably()


def kernel(function: Function, **options: Any) -> Function:
    """Compile with Numba, release the GIL, and keep the machine code for the next run.

    A kernel may call other kernels of its own folder only: Numba's cache watches just the file that
    defines a function, so the name that it is cached under carries a digest of that folder.
    """
    function.__qualname__ += "_" + source_digest(Path(inspect.getfile(function)).parent)[:8]
    # Reordering sums lets them be vectorised. The other fastmath flags would break infinities.
    options.setdefault("fastmath", {"reassoc"})
    compile_with = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, compile_with(cache=True)(function))
    except RuntimeError:  # neither the package nor the home is writable, so each run compiles
        return cast(Function, compile_with()(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that is inlined into its callers, which spares a reference count on each array a call."""
    return kernel(function, forceinline=True)
