"""Independent jobs, one process a core, here or on the cluster at `BEARING_RUL_CLUSTER`."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, as_completed, wait
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from bearing_rul.core.errors import InputError
from bearing_rul.runtime.garbage import collect_less_often

Job = TypeVar("Job")
Result = TypeVar("Result")

# One thread a process keeps the cores busy, and makes results independent of their number.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
IDLE_S = 300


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
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    total: int,
    *,
    threaded: bool = False,
    imports: Iterable[str] = (),
) -> Iterator[Result]:
    """Yield the results of `total` jobs as they finish, in no fixed order.

    A job carries its inputs and a result its outputs: workers touch no project file. Jobs are
    drawn only as workers come free, so few are in memory at once. Work that is `threaded` itself
    needs no more processes on this machine. `imports` names slow modules that the work will load.
    """
    if address := os.environ.get("BEARING_RUL_CLUSTER"):
        from bearing_rul.runtime.cluster import on_cluster

        return on_cluster(address, work, jobs)
    if threaded or worker_count() == 1 or not total:
        return map(work, jobs)
    count = min(worker_count(), total)
    return _in_processes(_pool(count, imports), count, work, jobs)


def _pool(count: int, imports: Iterable[str]) -> Any:
    from joblib.externals import loky

    start = {"initializer": _start_worker, "initargs": (os.getpid(),)}
    if not _may_fork():  # new processes start slowly, so they stay for the next call
        return loky.get_reusable_executor(count, timeout=IDLE_S, env=ONE_THREAD, **start)
    for name in imports:  # forks share them, in time and in memory
        import_module(name)
    return loky.ProcessPoolExecutor(count, context=multiprocessing.get_context("fork"), **start)


def _may_fork() -> bool:
    """As in a stage on Linux. A fork inherits the libraries' thread counts and any held lock."""
    is_limited = ONE_THREAD.items() <= os.environ.items()
    return sys.platform.startswith("linux") and is_limited and threading.active_count() == 1


def _in_processes(
    pool: Any, count: int, work: Callable[[Job], Result], jobs: Iterable[Job]
) -> Iterator[Result]:
    running: set[Future[Result]] = set()
    try:
        for job in jobs:
            running.add(pool.submit(work, job))
            if len(running) >= 2 * count:  # each worker's next job is ready, so that none waits
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))
    except BrokenExecutor:
        raise ChildProcessError(
            "a worker process was killed; if memory ran out, lower BEARING_RUL_WORKERS"
        ) from None
    except BaseException:  # also a caller that stops early: no job may run on
        _kill(pool, running)
        raise


def _kill(pool: Any, submitted: set[Future[Any]]) -> None:
    """loky prints a traceback if it is killed before it has taken up the latest job."""
    deadline = time.monotonic() + 1
    while time.monotonic() < deadline and not all(f.running() or f.done() for f in submitted):
        time.sleep(0.005)
    pool.shutdown(kill_workers=True)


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
