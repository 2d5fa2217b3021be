"""The folder for raw data, which several projects and pipelines may share."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from bearing_rul.core.errors import InputError
from bearing_rul.core.project import workspace

STORAGE_FAULTS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def raw_folder(dataset: str) -> Path:
    chosen = os.environ.get("BEARING_RUL_DATA")
    root = workspace() / Path(chosen).expanduser() if chosen else user_cache_path("bearing-rul")
    return root / dataset


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """Be the only writer in `folder`. Gives an empty hidden folder to prepare files in.

    Readers take no lock, so move only what is finished out of the hidden folder.
    """
    from filelock import FileLock, Timeout

    staging, lock = folder / ".staging", FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            print(f"waiting for another process that writes to {folder}", file=sys.stderr)
            lock.acquire()
        try:
            shutil.rmtree(staging, ignore_errors=True)  # left by a process that was killed
            staging.mkdir()
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            lock.release()
    except OSError as error:
        if error.errno not in STORAGE_FAULTS:
            raise
        raise InputError(
            f"cannot write to {folder}: {error.strerror}. "
            "Set BEARING_RUL_DATA to a writable folder with free space"
        ) from None
