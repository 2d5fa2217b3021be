"""Python's garbage collector, set for a short process that imports large libraries."""

import atexit
import gc


def collect_less_often() -> None:
    """By default, a quarter of start-up goes to searching the libraries' objects for garbage."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # spares the last search, of all of them
