"""Running independent jobs on threads, in order and with bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count(requested: int | None) -> int:
    """The threads asked for, or else the cores that this process may use (a scheduler can limit them)."""
    if requested:
        return requested
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds otherwise on more threads, and they would fight ours. Commands set this as they start;
    a notebook has not."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def ordered_map(
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None, ahead: int = 2
) -> Iterator[Result]:
    """Like `map`, with at most `ahead` jobs a thread started before their results are taken."""
    workers = thread_count(threads)
    if workers == 1:
        yield from map(function, jobs)
        return
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(function, job))
            if len(pending) >= ahead * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
