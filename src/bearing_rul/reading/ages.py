"""Operating time, from the snapshots' times or numbers and from what is known of stops."""

import math
import statistics
from bisect import bisect_left
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.reading.durations import spell_duration
from bearing_rul.reading.options import ReadOptions
from bearing_rul.reading.ordering import Series, fits_interval
from bearing_rul.reading.values import GAPS, parse_zone
from bearing_rul.reading.zones import in_zone

GAP_STEPS = 5  # a step of more than this many usual ones is a gap
RECENT_STEPS = 20  # their median is the usual one, unless an interval is given
LEAP_S = 330 * 86_400  # a gap as long as this is a wrong year, unless it is declared a stop


class Gap(NamedTuple):
    row: int  # of the snapshot after it
    seconds: float  # without the declared stops
    usual_s: float


class Stops:
    """Spans of time, in seconds from the first snapshot. They may overlap."""

    def __init__(self, spans: list[tuple[float, float]]) -> None:
        edges: list[float] = []
        for start, end in sorted(spans):
            if edges and start <= edges[-1]:
                edges[-1] = max(edges[-1], end)
            else:
                edges += [start, end]
        self._edges = np.array(edges or [0.0, 0.0])
        lengths = np.diff(self._edges, prepend=self._edges[0])
        self._stood_s = np.cumsum(lengths * (np.arange(len(lengths)) % 2))  # by each edge

    def operating_s(self, clock_s: np.ndarray | float) -> np.ndarray:
        stood_s = np.interp(clock_s, self._edges, self._stood_s)
        return np.subtract(clock_s, np.round(stood_s - np.interp(0, self._edges, self._stood_s), 6))

    def contain(self, clock_s: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._edges, clock_s, "right") % 2 == 1


class Calendar:
    """When each snapshot was taken, in seconds from the first, less the declared stops.

    An error names files, but not their folder.
    """

    def __init__(self, series: Series, options: ReadOptions) -> None:
        self._series, self._options = series, options
        self.warnings: list[str] = []
        self._interval_s = options.interval_s
        clock_s = np.array(self._by_time() or self._by_number())
        spans = [self._span(*stop) for stop in options.stops if not isinstance(stop, str)]
        self.gaps = self._gaps(np.diff(Stops(spans).operating_s(clock_s)).tolist())
        self._refuse_a_leap()
        if GAPS in options.stops:
            spans += [(clock_s[gap.row - 1] + gap.usual_s, clock_s[gap.row]) for gap in self.gaps]
        elif self.gaps:
            self.warnings.append(
                f"{self.describe_gaps()}: counted as operating time. If the machine stood, give"
                f" {options.spell('stops')}: {GAPS}, or the dates"
            )
        self._stops = Stops(spans)
        self.elapsed_s: list[float] = self._stops.operating_s(clock_s).tolist()
        self.in_stop: list[bool] = self._stops.contain(clock_s).tolist()

    def describe_gaps(self) -> str:
        longest = max(self.gaps, key=lambda gap: gap.seconds)
        where = f"{spell_duration(longest.seconds)} before {self._series.names[longest.row]}"
        if len(self.gaps) == 1:
            return f"a gap of {where}"
        total = spell_duration(sum(gap.seconds for gap in self.gaps))
        return f"{len(self.gaps)} gaps of {total} in all, the longest {where}"

    def local(self, time: datetime, key: str) -> datetime:
        """`time`, given under `key`, made comparable with the snapshots' times."""
        times, options = self._series.times, self._options
        if not times:
            raise InputError(
                f"{options.spell(key)} gives a date, but the names of the files hold no times to"
                " compare it with"
            )
        if options.timezone:
            return in_zone(time, parse_zone(options.timezone))
        if time.tzinfo and not times[0].tzinfo:
            raise InputError(
                f"{options.spell(key)} gives a time zone, but the names of the files do not; give"
                f" theirs as {options.spell('timezone')}, or the time by the recorder's clock"
            )
        if time.tzinfo:
            return time
        after = bisect_left(times, time, key=lambda taken: taken.replace(tzinfo=None))
        beside = [time.replace(tzinfo=t.tzinfo) - t for t in times[max(after - 1, 0) : after + 1]]
        nearest = times[max(after - 1, 0) + beside.index(min(beside, key=abs))]
        return time.replace(tzinfo=nearest.tzinfo)

    def seconds_at(self, time: datetime) -> float:
        return float(self._stops.operating_s(self._clock_s(time)))

    def _clock_s(self, time: datetime) -> float:
        assert self._series.times
        return (time - self._series.times[0]).total_seconds()

    def _span(self, start: datetime, end: datetime) -> tuple[float, float]:
        start_s, end_s = (self._clock_s(self.local(time, "stops")) for time in (start, end))
        if end_s <= start_s:
            raise InputError(f"{self._options.spell('stops')}: {end} is not after {start}")
        return start_s, end_s

    def _by_time(self) -> list[float]:
        series, options = self._series, self._options
        if series.seconds:
            clock_s = [seconds - series.seconds[0] for seconds in series.seconds]
        else:
            clock_s = [self._clock_s(time) for time in series.times or ()]
        steps_s = [b - a for a, b in pairwise(clock_s)]
        if steps_s and options.interval_s and not fits_interval(steps_s, options.interval_s):
            problem = (
                f"{series.source}, such as {series.names[0]}, lie"
                f" {spell_duration(statistics.median_low(steps_s))} apart, but"
                f" {options.spell('interval')} says {spell_duration(options.interval_s)}"
            )
            if not options.shared_interval:
                key = "number_step" if series.seconds else "time_format"
                raise InputError(
                    f"{problem}. Leave it out; if they are wrong, give {options.spell(key)}"
                )
            self.warnings.append(f"{problem}; the times count")
            self._interval_s = None
        return clock_s

    def _by_number(self) -> list[float]:
        series, options = self._series, self._options
        numbers, step = series.numbers, options.number_step
        if len(numbers) == 1:
            return [0.0]
        if series.doubt and not step:
            raise InputError(
                f"{series.doubt}: see {series.names[0]} to {series.names[-1]}. If they hold times,"
                f" give {options.spell('time_format')}, such as %y%m%d_%H%M; if they count, give 1"
                f" as {options.spell('number_step')}"
            )
        if options.interval_s is None:
            if not options.need_age:
                return [math.nan] * len(numbers)
            raise InputError(
                "the names of its files hold no times, so the age is unknown; give"
                f" {options.spell('interval')}, the time between two snapshots, such as 10min"
            )
        least = min(b - a for a, b in pairwise(numbers))
        if not step and len(numbers) > 2 and least > 1:
            raise InputError(
                f"the numbers of its files rise by {least} or more. Give"
                f" {options.spell('number_step')}, the rise in one interval: 1 if the files between"
                f" are missing. If the numbers are times, give {options.spell('time_format')}"
            )
        self._interval_s = max(options.interval_s, least * options.interval_s / (step or 1))
        return [(number - numbers[0]) * options.interval_s / (step or 1) for number in numbers]

    def _gaps(self, steps_s: list[float]) -> list[Gap]:
        gaps, shortest_s = [], min((step_s for step_s in steps_s if step_s > 0), default=math.inf)
        for row, step_s in enumerate(steps_s):
            if step_s > GAP_STEPS * shortest_s or step_s > LEAP_S:
                # The first steps have few before them, so they look a little ahead.
                recent = [s for s in steps_s[max(row - RECENT_STEPS, 0) : max(row, 4)] if s > 0]
                usual_s = self._interval_s or statistics.median_low(recent or [step_s])
                if step_s > GAP_STEPS * usual_s or step_s > 2 * LEAP_S:
                    gaps.append(Gap(row + 1, step_s, usual_s))
        return gaps

    def _refuse_a_leap(self) -> None:
        series, option = self._series, self._options.spell("stops")
        for gap in self.gaps if series.times or series.seconds else ():
            if gap.seconds > LEAP_S:
                raise InputError(
                    f"{spell_duration(gap.seconds)} lie between {series.names[gap.row - 1]} and"
                    f" {series.names[gap.row]}. If a clock was wrong, rename or move those"
                    f" files; if the machine stood, give the dates as {option}"
                )


class HourMeter:
    """Turns elapsed time into age, a snapshot at a time, by leaving out the stops that were seen.

    A stop starts and ends somewhere between two snapshots. Of the two intervals at its edges, the
    shorter counts as operating time.
    """

    def __init__(self, start_age_s: float) -> None:
        self.age_s = self._offset_s = start_age_s
        self._last_running_s: float | None = None
        self._stop: tuple[float, float] | None = None  # its first and its latest snapshot

    def if_running(self, elapsed_s: float) -> float:
        """The age that `advance` would give a running snapshot."""
        return self._offset_at(elapsed_s) + elapsed_s

    def advance(self, elapsed_s: float, *, stopped: bool) -> float:
        if stopped:
            self._stop = (self._stop[0] if self._stop else elapsed_s, elapsed_s)
            return math.nan if math.isnan(elapsed_s) else self.age_s
        self._offset_s = self._offset_at(elapsed_s)
        self.age_s = self._offset_s + elapsed_s
        self._last_running_s, self._stop = elapsed_s, None
        return self.age_s

    def _offset_at(self, elapsed_s: float) -> float:
        if not self._stop:
            return self._offset_s
        before_s = 0 if self._last_running_s is None else self._stop[0] - self._last_running_s
        return self.age_s + min(before_s, elapsed_s - self._stop[1]) - elapsed_s
