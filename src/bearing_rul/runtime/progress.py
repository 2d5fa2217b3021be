"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
tqdm.monitor_interval = 0  # no thread of its own, as workers are forked under a bar


def progress(
    items: Iterable[T], label: str, *, total: int | None = None, leave: bool = True
) -> Iterable[T]:
    """Show a bar once the work has taken a second; a log gets few updates."""
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        items, desc=label, total=total, delay=1, mininterval=interval, miniters=1, leave=leave
    )
