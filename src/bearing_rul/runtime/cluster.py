"""Independent jobs on a Dask cluster."""

import os
import pickle
import socket
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bearing_rul.core.errors import InputError
from bearing_rul.runtime.fingerprint import code_fingerprint

CONNECT_TIMEOUT_S = 10
DEVICE = "BEARING_RUL_DEVICE"
_OWN_DEVICE = os.environ.get(DEVICE, "")  # a worker's, for an experiment that chooses none
_IMPORTED = code_fingerprint()
_ONE_AT_A_TIME = threading.Lock()  # the threads of a worker share torch's random numbers


def on_cluster(address: str, work: Callable[[Any], Any], jobs: Iterable[Any]) -> Iterator[Any]:
    """Yield each job's result as it finishes. The scheduler reruns the jobs of a lost worker."""
    where = f"BEARING_RUL_CLUSTER={address}"
    try:
        import distributed
    except ImportError:
        raise InputError(f"{where} needs Dask: install bearing-rul's extra `cluster`") from None
    # A job's data travels inside its task, so that the scheduler can send it again.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise InputError(f"{where}: no scheduler answers there ({error})") from None
    with client:
        if not client.nthreads():
            print(f"{where}: waiting for a worker", file=sys.stderr)
        running, device = distributed.as_completed(), os.environ.get(DEVICE, "")
        try:
            for job in jobs:
                payload = pickle.dumps((work, job))
                running.add(client.submit(_run, _IMPORTED, device, payload, pure=False))
                while running.count() > 2 * max(len(client.nthreads()), 1):
                    yield next(running).result()
            yield from (future.result() for future in running)
        except (
            distributed.KilledWorker,
            distributed.CancelledError,
            distributed.client.ClosedClientError,  # the scheduler has gone
            ImportError,  # a worker lacks bearing-rul
            RuntimeError,  # the scheduler does
        ) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"{where}: a job could not be run: {cause}") from None


def _run(expected: str, device: str, payload: bytes) -> Any:
    # A worker imports modules over its whole life, so its files must not have changed meanwhile.
    for found in (_IMPORTED, code_fingerprint()):
        if found != expected:
            raise InputError(
                f"the Dask worker on {socket.gethostname()} runs other code ({found}) than this "
                f"experiment ({expected}): restart it with this project's src and lock file"
            )
    work, job = pickle.loads(payload)
    with _ONE_AT_A_TIME:
        os.environ[DEVICE] = device or _OWN_DEVICE
        return work(job)
