"""How a machine ran: from each reading's look to its quality, its age and the event before it."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import NEW_BEARING, STARTED
from bearing_rul.reading.ages import Calendar, HourMeter
from bearing_rul.reading.events import Event
from bearing_rul.reading.options import ReadOptions
from bearing_rul.reading.ordering import Series
from bearing_rul.reading.quality import Look
from bearing_rul.reading.standstill import Standstill
from bearing_rul.reading.values import span_of


class Operation:
    """Follows one recording from its first row on. An error names no path."""

    def __init__(
        self, series: Series, calendar: Calendar, options: ReadOptions, *, in_g: bool = True
    ) -> None:
        self._series, self._calendar, self._options = series, calendar, options
        self._standstill = Standstill(
            options.stopped_below_g, in_g=in_g, never_stops=options.never_stops
        )
        self._meter = HourMeter(options.start_age_s)  # it runs on when a bearing is changed
        self._row, self._fitted_s = 0, 0.0
        timed = [event for event in options.events if isinstance(event.when, float)]
        self._by_hours = sorted(timed, key=lambda event: event.when)
        self._by_row: dict[int, list[Event]] = {}
        for event in options.events:
            if event not in timed:
                self._by_row.setdefault(self._first_row_after(event), []).append(event)
        if timed and np.isnan(calendar.elapsed_s[0]):
            raise InputError(
                f"{options.spell('events')} gives an operating time, which is unknown; give"
                f" {options.spell('interval')}"
            )

    @property
    def ahead(self) -> list[Event]:
        """The declared events that no reading has followed yet."""
        return [event for events in self._by_row.values() for event in events] + self._by_hours

    def advance(self, looks: Sequence[Look]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The next rows' quality, age_s and event."""
        quality, age_s, event = zip(*map(self._step, looks), strict=True)
        return np.array(quality), np.array(age_s, np.float64), np.array(event)

    def _step(self, look: Look) -> tuple[str, float, str]:
        elapsed_s, in_stop = self._calendar.elapsed_s[self._row], self._calendar.in_stop[self._row]
        event = self._due(elapsed_s)
        self._row += 1
        if event:
            self._standstill.new_level()
        running_s = self._meter.if_running(elapsed_s)
        quality = "stopped" if in_stop else self._standstill.judge(look, running_s)
        meter_s = self._meter.age_s
        if not in_stop:
            meter_s = self._meter.advance(elapsed_s, stopped=quality == "stopped")
            event = event or STARTED * self._standstill.started
        if event in NEW_BEARING:
            self._fitted_s = meter_s
        return quality, meter_s - self._fitted_s, event

    def _due(self, elapsed_s: float) -> str:
        """Of several events before one row, a new bearing is the one that counts."""
        due = self._by_row.pop(self._row, [])
        while self._by_hours and self._by_hours[0].when <= self._meter.if_running(elapsed_s) + 1e-6:
            due.append(self._by_hours.pop(0))
        if not due or self._row == 0:  # what came before the recording is the start age's matter
            return ""
        return min((event.kind for event in due), key=lambda kind: kind not in NEW_BEARING)

    def _first_row_after(self, event: Event) -> int:
        """A day's readings may be the old bearing's, so an event on a day counts from its end."""
        if isinstance(event.when, date):
            end = self._calendar.local(span_of(event.when)[1], "events")
            return bisect_left(self._series.times or [], end)
        return bisect_left(self._series.numbers, event.when)
