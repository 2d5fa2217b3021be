"""Keys, numbers and dates as people type them, on the command line or in fleet.yaml."""

import re
from collections.abc import Collection
from datetime import date, datetime, time, timedelta, tzinfo
from difflib import get_close_matches
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from bearing_rul.core.errors import InputError
from bearing_rul.reading.timestamps import find_timestamp, fixed_zone

GAPS = "gaps"  # among the stops: every long gap between snapshots is one
_OTHER_SPELLINGS = {"sample_rate_hz": "sample_rate", "speed": "rpm", "time_zone": "timezone"}
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[\s_'](?=\d{3}(?!\d))")
_QUANTITY = re.compile(r"\+?(?P<number>(\d+\.?|\d*[.,]\d+)(e[-+]?\d+)?)\s*(?P<unit>[a-z]*)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +", re.IGNORECASE)


def known_keys(mapping: Any, known: Collection[str]) -> dict[str, Any]:
    """The mapping under the known spellings of its keys, without those left empty."""
    if not isinstance(mapping, dict):
        raise InputError(f"expected keys and values, such as `{next(iter(known))}: ...`")
    found = {}
    for typed, value in mapping.items():
        key = re.sub(r"[\s-]+", "_", str(typed).lower())
        key = _OTHER_SPELLINGS.get(key, key)
        if key not in known:
            close = get_close_matches(key, known, 1)
            hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"`{typed}` is not a known key here; {hint}")
        if key in found:
            raise InputError(f"`{key}` is given twice")
        found[key] = value
    return {key: value for key, value in found.items() if value not in (None, "")}


def one_value(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError("expected one short value")
    return value


def parse_quantity(text: str, **units: float) -> float:
    """A number, times the worth of that one of `units` which follows it."""
    parts = _QUANTITY.fullmatch(_THOUSANDS_SEPARATOR.sub("", text.strip().lower()))
    if not parts or parts["unit"] not in ("", *units):
        raise InputError(f"expected a number that is not negative, got {text!r}")
    whole, decimal = parts["number"].replace(",", ""), parts["number"].replace(",", ".")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts["number"]):
        raise InputError(f"{text!r} is ambiguous: write {whole} or {decimal}")
    return float(decimal) * units.get(parts["unit"], 1)


def parse_date(text: str) -> datetime | date:
    """A time, or a day where no time of day is given."""
    plain = _WEEKDAY.sub("", text)
    found = find_timestamp(plain)
    if not found or found.span != (0, len(plain)):
        raise InputError(f"expected a date such as 2024-03-18 or 2024-03-18 14:30, got {text!r}")
    readings = {reading for reading in (found.day_first, found.month_first) if reading}
    if len(readings) > 1:
        raise InputError(f"in {text!r} the day cannot be told from the month; write YYYY-MM-DD")
    return readings.pop() if found.has_clock else readings.pop().date()


def span_of(when: datetime | date) -> tuple[datetime, datetime]:
    """The start and the end of a day; a time is both."""
    if isinstance(when, datetime):
        return when, when
    midnight = datetime.combine(when, time())
    return midnight, midnight + timedelta(days=1)


def parse_stops(given: Any) -> list[tuple[datetime, datetime] | str]:
    """One stop or a list. Each is `{from: A, to: B}`, `A..B`, a pair, or GAPS."""
    is_pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], date)
    stops: list[Any] = []
    for item in given if isinstance(given, list | tuple) and not is_pair else [given]:
        stops += item.split(";") if isinstance(item, str) else [item]
    return [_parse_stop(stop) for stop in stops]


def _parse_stop(stop: Any) -> tuple[datetime, datetime] | str:
    if isinstance(stop, str):
        if stop.strip().lower() == GAPS:
            return GAPS
        stop = re.split("/" if stop.count("/") == 1 else r"\.\.| to ", stop)
    if isinstance(stop, dict):
        ends = known_keys(stop, ["from", "to"])
        stop = [ends[key] for key in ("from", "to") if key in ends]
    if not isinstance(stop, list | tuple) or len(stop) != 2:
        raise InputError(
            f"each stop needs `from` and `to`, as in 2024-03-15T17:00..2024-03-18; or {GAPS}"
        )
    first, last = (
        end if isinstance(end, date) else parse_date(one_value(end).strip()) for end in stop
    )
    start, end = span_of(first)[0], span_of(last)[1]
    if bool(start.tzinfo) == bool(end.tzinfo) and end <= start:
        raise InputError(f"{end} is not after {start}")
    return start, end


@cache
def parse_zone(text: str) -> tzinfo:
    """A name such as Europe/Berlin, in any letter case, or an offset such as +01:00."""
    if offset := re.fullmatch(r"(?:utc|gmt)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?", text.lower()):
        return fixed_zone(f"{offset[1]}{offset[2]:0>2}{offset[3] or '00'}")
    names = {name.lower(): name for name in available_timezones()}
    if name := names.get(text.lower().replace(" ", "_")):
        return ZoneInfo(name)
    raise InputError(f"expected a time zone such as Europe/Berlin, UTC or +01:00, got {text!r}")


def parse_rpm(value: Any) -> float:
    rpm = parse_quantity(one_value(value), rpm=1, hz=60)
    may_be_thousands = re.match(r"[1-9]\d?\.\d{3}(?!\d| ?hz)", value, re.IGNORECASE)
    if may_be_thousands or not 0 < rpm <= 1e6:
        raise InputError(f"expected revolutions a minute, such as 1800 or 1487.5, got {value!r}")
    return rpm


def plain_name(value: Any) -> str:
    """A name that bearings share, however each spells its case and spaces."""
    return " ".join(one_value(value).casefold().split())
