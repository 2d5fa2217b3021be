"""Lengths of time as people read them."""

_UNITS = [("years", 365.25 * 86400, 3), ("days", 86400, 4), ("h", 3600, 2), ("min", 60, 2)]


def time_unit(seconds: float) -> tuple[str, float]:
    """The name and length of the unit that suits this time."""
    return next(((name, size) for name, size, least in _UNITS if seconds >= least * size), ("s", 1))


def duration(seconds: float, *, digits: int = 2, like: float | None = None) -> str:
    """Rounded to as few digits as a forecast deserves, in the unit of `like` if that is given."""
    name, size = time_unit(like or seconds)
    value = round(seconds / size, 3)
    return f"{value:.0f} {name}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g} {name}"
