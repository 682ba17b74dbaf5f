"""Keras on JAX, set up so that no result depends on the number of threads."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from txinfer.core.errors import InputError
from txinfer.core.parallel import thread_count

os.environ["KERAS_BACKEND"] = "jax"
os.environ.setdefault("JAX_PLATFORMS", "cpu")
os.environ.setdefault("JAX_CPU_ENABLE_ASYNC_DISPATCH", "false")

import jax
import keras

__all__ = ["in_workers", "jax", "keras", "limit_threads"]

Result = TypeVar("Result")

_POOL_SIZE = "PJRT_NPROC"
_IDLE_SECONDS = 60

if keras.backend.backend() != "jax":
    raise InputError(
        f"Keras is already running on {keras.backend.backend()}",
        fix="Set KERAS_BACKEND=jax before Python imports it",
    )


def limit_threads(threads: int | None) -> None:
    """JAX reads this once, as it does its first sum."""
    os.environ[_POOL_SIZE] = str(thread_count(threads))


def in_workers(
    function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], workers: int
) -> Iterator[Result]:
    """Train in processes of one thread each: JAX shares a gradient's sum among its threads, and so rounds it
    otherwise for each number of them."""
    import loky

    alone = dict.fromkeys([_POOL_SIZE, "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
    pool = loky.get_reusable_executor(workers, timeout=_IDLE_SECONDS, env=alone)
    try:
        yield from pool.map(function, *zip(*jobs, strict=True))
    except loky.process_executor.TerminatedWorkerError as error:
        raise MemoryError("A training process was killed, probably for lack of memory") from error
    except KeyboardInterrupt:
        pool.shutdown(kill_workers=True)
        raise
