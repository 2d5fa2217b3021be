"""One bearing of a fleet: what fleet.yaml says of it, and its life as its recording shows it."""

import math
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, overload

from pydantic import BeforeValidator, Field, PlainValidator

from bearing_rul.core.errors import InputError
from bearing_rul.core.iso_classes import parse_iso_class
from bearing_rul.core.recording import FeatureTable, Recording, Timeline
from bearing_rul.core.settings import Settings, parse
from bearing_rul.dsp.geometry import FaultOrders, Geometry
from bearing_rul.fleet.limits import Limit, parse_limits
from bearing_rul.reading.ages import LEAP_S
from bearing_rul.reading.durations import spell_duration
from bearing_rul.reading.events import parse_date_or_age
from bearing_rul.reading.options import ReadOptions, Seconds
from bearing_rul.reading.reader import AnyReader, Reader, open_reader
from bearing_rul.reading.trends.reader import TrendReader
from bearing_rul.reading.values import (
    known_keys,
    one_value,
    parse_quantity,
    parse_rpm,
    plain_name,
    span_of,
)

STATUSES = ("failed", "replaced", "running")
# A failure may follow the last snapshot by this many times the recording's length, or intervals.
UNSEEN_LENGTHS, UNSEEN_INTERVALS = 2, 24


def _status(value: Any) -> str:
    status = one_value(value).lower().removeprefix("still ")
    if status not in STATUSES:
        raise InputError(f"expected one of {', '.join(STATUSES)}, got {value!r}")
    return status


def _geometry(value: Any) -> Geometry:
    if isinstance(value, dict):
        sizes = known_keys(value, Geometry.model_fields)
        value = {key: parse_quantity(one_value(size), mm=1, deg=1) for key, size in sizes.items()}
    elif isinstance(value, list):
        value = [one_value(size) for size in value]
    return parse(Geometry, value, source="it is no bearing")


def _orders(value: Any) -> FaultOrders:
    if isinstance(value, dict):
        value = known_keys(value, FaultOrders.model_fields)
    return parse(FaultOrders, value, source="they fit no bearing")


def _tags(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise InputError("expected names and values, such as `{asset: 40117}`")
    return {name: text for name, text in value.items() if text is not None}


class FleetBearing(Settings):
    """Its files are not touched until they are asked for."""

    name: str
    folder: Path
    status: Annotated[str, BeforeValidator(_status)]
    # A time, a day, or an age in seconds.
    failed_at: Annotated[datetime | date | float | None, PlainValidator(parse_date_or_age)] = None
    rpm: Annotated[float | None, BeforeValidator(parse_rpm)] = None
    geometry: Annotated[Geometry | None, BeforeValidator(_geometry)] = None
    orders: Annotated[FaultOrders | None, BeforeValidator(_orders)] = None
    iso_class: Annotated[str | None, BeforeValidator(parse_iso_class)] = None
    machine: Annotated[str | None, BeforeValidator(one_value)] = None
    kind: Annotated[str | None, BeforeValidator(plain_name)] = None  # the key `class`
    rated_life_s: Seconds | None = Field(default=None, gt=0, le=1e11)
    limits: Annotated[dict[str, Limit], PlainValidator(parse_limits)] = Field(default_factory=dict)
    tags: Annotated[dict[str, str], BeforeValidator(_tags)] = Field(default_factory=dict)
    options: ReadOptions
    other_channels: tuple[str | int, ...] = ()  # its further sensors, where `channel` is a list

    def on_channel(self, channel: str | int) -> "FleetBearing":
        options = self.options.model_copy(update={"channel": channel})
        return self.model_copy(update={"options": options})

    def on_sensor(self, channel: str) -> "FleetBearing":
        """On this channel, if it is one of the further ones that the bearing lists."""
        listed = [one for one in self.other_channels if str(one).casefold() == channel.casefold()]
        return self.on_channel(listed[0]) if listed else self

    def reader(self, *, channel: str | None = None, **needs: bool) -> AnyReader:
        """`channel` applies if the bearing names none and the files have one of that name."""
        wishes = {"preferred_channel": channel, **needs}
        if self.rated_life_s or self.kind:  # lifetimes say nothing without the true age
            wishes["need_start_age"] = True
        return open_reader(self.folder, self.options.model_copy(update=wishes), self.name)

    @overload
    def batches(self, reader: Reader) -> Iterator[Recording]: ...
    @overload
    def batches(self, reader: TrendReader) -> Iterator[FeatureTable]: ...
    @overload
    def batches(self, reader: None = None) -> Iterator[Recording | FeatureTable]: ...
    def batches(self, reader: AnyReader | None = None) -> Iterator[Timeline]:
        """The snapshots up to the failure, in parts of bounded size."""
        reader = reader or self.reader()
        count, last_age_s = self.end(reader)
        for batch in reader.batches(count):
            late = batch.age_s > last_age_s
            if not late[0]:
                yield batch[~late] if late.any() else batch
            if late.any():
                return

    def end(self, reader: AnyReader) -> tuple[int | None, float]:
        """The number of snapshots up to the failure, and the greatest age that they may have."""
        count, last_age_s = None, math.inf
        if isinstance(self.failed_at, date):
            start, end = (self._local(reader, time) for time in span_of(self.failed_at))
            count = sum(taken <= start or taken < end for taken in reader.series.times or ())
        elif self.failed_at is not None:
            last_age_s = self.failed_at + 1e-6  # for the rounding of ages
        if count == 0 or reader.options.start_age_s > last_age_s:
            key = self.options.spell("failed_at")
            raise InputError(f"{self.folder}: {key} lies before the first snapshot")
        return count, last_age_s

    def life_s(self, reader: AnyReader, recording: Timeline) -> float:
        """The age at failure, or the greatest age survived. `recording` joins `batches(reader)`."""
        if self.failed_at is None:
            return float(recording.age_s[recording.usable][-1])
        if isinstance(self.failed_at, date):
            life_s = self._age_at(span_of(self.failed_at)[0], reader, recording)
        else:
            life_s = max(self.failed_at, float(recording.age_s[-1]))
        self._refuse_a_late_failure(life_s, reader, recording)
        return life_s

    def _age_at(self, failure: datetime, reader: AnyReader, recording: Timeline) -> float:
        if failure.replace(tzinfo=None) > datetime.now() + timedelta(days=1):
            raise InputError(f"{self.folder}: {self.options.spell('failed_at')} lies in the future")
        calendar, last = reader.calendar, len(recording) - 1
        while last > 0 and calendar.in_stop[last]:
            last -= 1
        since_s = calendar.seconds_at(self._local(reader, failure)) - calendar.elapsed_s[last]
        running = recording.quality[last] != "stopped"
        return float(recording.age_s[last]) + (max(since_s, 0) if running else 0)

    def _refuse_a_late_failure(self, life_s: float, reader: AnyReader, recording: Timeline) -> None:
        unseen_s, length_s = life_s - recording.age_s[-1], recording.age_s[-1] - recording.age_s[0]
        interval_s = length_s / (len(recording) - 1) if length_s else reader.options.interval_s
        limit_s = max(
            min(UNSEEN_LENGTHS * length_s, LEAP_S), UNSEEN_INTERVALS * (interval_s or 3600)
        )
        if unseen_s > limit_s:
            raise InputError(
                f"{self.folder}: {self.options.spell('failed_at')} lies {spell_duration(unseen_s)}"
                f" after the last snapshot of a recording of {spell_duration(length_s)}. If that is"
                " true, list the stops between, or give `status: replaced` for what was recorded"
            )

    def _local(self, reader: AnyReader, time: datetime) -> datetime:
        try:
            return reader.calendar.local(time, "failed_at")
        except InputError as error:
            raise InputError(f"{self.folder}: {error}") from None
