"""Independent jobs, one process a core, here or on the cluster at `BEARING_RUL_CLUSTER`."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import TypeVar

from bearing_rul.core.errors import InputError
from bearing_rul.runtime.garbage import collect_less_often

Job = TypeVar("Job")
Result = TypeVar("Result")


def worker_count() -> int:
    """`BEARING_RUL_WORKERS`, or else the cores that this process may use."""
    chosen = os.environ.get("BEARING_RUL_WORKERS")
    if not chosen:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise InputError(f"BEARING_RUL_WORKERS must be a whole number from 1, got {chosen!r}")
    return int(chosen)


def in_parallel(
    work: Callable[[Job], Result], jobs: Iterable[Job], total: int, *, threaded: bool = False
) -> Iterator[Result]:
    """Yield the results of `total` jobs as they finish, in no fixed order.

    A job carries its inputs and a result its outputs: workers touch no project file. Jobs are
    drawn only as workers come free, so few are in memory at once. Work that is `threaded` itself
    needs no more processes on this machine.
    """
    if address := os.environ.get("BEARING_RUL_CLUSTER"):
        from bearing_rul.runtime.cluster import on_cluster

        return on_cluster(address, work, jobs)
    return map(work, jobs) if threaded else _in_processes(work, jobs, total)


def _in_processes(
    work: Callable[[Job], Result], jobs: Iterable[Job], total: int
) -> Iterator[Result]:
    from joblib import Parallel, delayed, parallel_config

    warnings.filterwarnings("ignore", module="joblib")  # its advice is for programmers
    # With one worker, joblib works in this process, which src/run.py then limits to one thread.
    count = min(worker_count(), max(total, 2))
    # One thread each keeps the cores busy, and makes results independent of their number.
    with parallel_config("loky", inner_max_num_threads=1, max_nbytes=None):
        pool = Parallel(
            count,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch=count,
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )
    try:
        yield from pool(map(delayed(work), jobs))
    except BrokenExecutor:
        raise ChildProcessError(
            "a worker process was killed; if memory ran out, lower BEARING_RUL_WORKERS"
        ) from None


def _start_worker(parent: int) -> None:
    collect_less_often()
    os.environ["BEARING_RUL_WORKERS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()


def _exit_with(parent: int) -> None:
    # Not by getppid: on Windows it never changes, and may be the environment's launcher.
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
