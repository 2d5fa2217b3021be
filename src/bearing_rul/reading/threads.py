"""Reading several files at once, where that is faster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from bearing_rul.runtime.parallel import worker_count

File = TypeVar("File")
Content = TypeVar("Content")

MAX_THREADS = 4
THREADED_BYTES = 2**17  # smaller files spend their time in Python, where threads only wait


def read_each(
    read: Callable[[File], Content], files: Sequence[File], *, like: Path
) -> Iterator[Content]:
    """In their order. The files are about as large as `like`."""
    large = os.access(like, os.R_OK) and like.stat().st_size > THREADED_BYTES
    threads = min(worker_count(), MAX_THREADS, len(files)) if large else 1
    with ThreadPoolExecutor(threads) as pool:
        yield from (pool.map if threads > 1 else map)(read, files)
