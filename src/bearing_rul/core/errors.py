"""The error that users see, and how a program ends on it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, option or parameter cannot be used. The message names it and the cause."""


@contextmanager
def exit_with_message() -> Iterator[None]:
    """End the program with one line, and no traceback, on a fault that the user can mend."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
