"""What a user says about a recording: on the command line, in fleet.yaml or in Python.

A field with a description is an option on all three. Its name is the Python keyword. Without its
unit, the name is the key in fleet.yaml, and with hyphens the flag.
"""

import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import S, Settings
from bearing_rul.reading.durations import parse_duration
from bearing_rul.reading.events import parse_events
from bearing_rul.reading.formats.table import MAX_SAMPLES, MIN_SAMPLES, Matrix
from bearing_rul.reading.units import G_PER_UNIT, plain_unit
from bearing_rul.reading.values import parse_quantity, parse_stops, parse_zone, plain_name

MIN_RATE_HZ, MAX_RATE_HZ = 100, 10**7


def _if_text(parse: Callable[..., float], **units: float) -> BeforeValidator:
    return BeforeValidator(lambda value: parse(value, **units) if isinstance(value, str) else value)


Seconds = Annotated[float, _if_text(parse_duration)]
Hertz = Annotated[float, _if_text(parse_quantity, hz=1, khz=1000)]
Acceleration = Annotated[float, _if_text(parse_quantity, g=1, mg=0.001)]
Factor = Annotated[float, _if_text(parse_quantity, g=1)]
Count = Annotated[int, _if_text(parse_quantity)]


def _option(placeholder: str, description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, title=placeholder, description=description, **limits)


class ReadOptions(Settings):
    """Make one with `checked`. docs/recordings.md describes each option."""

    sample_rate_hz: Hertz | None = _option("HZ", "samples a second", ge=MIN_RATE_HZ, le=MAX_RATE_HZ)
    channel: str | int | None = _option("NAME|NUMBER", "the column to read, from 1")
    interval_s: Seconds | None = _option(
        "TIME", "between snapshots, such as 10s or 10min", ge=1e-3, le=1e9
    )
    unit: str | None = _option("UNIT", "of the values: g, mg, m/s2, in/s2 and the like")
    start_age_s: Seconds = _option(
        "TIME", "operating time at the first snapshot", default=0.0, ge=0, le=1e10
    )
    scale: Factor | None = _option(
        "X", "g per stored value, for counts, volts and WAV", ge=1e-15, le=1e9
    )
    samples: Count | None = _option(
        "N", "take this many samples from the start of each file", ge=MIN_SAMPLES, le=MAX_SAMPLES
    )
    skip_values: Count | None = _option(
        "N", "so many of each file's first values are no samples", ge=0
    )
    rows: str | None = _option("COLUMN=VALUE", "read only these rows, such as axis=x")
    split_by: str | None = _option(
        "rows|columns|COLUMN|none", "what tells apart the snapshots within one file"
    )
    tach: str | None = _option(
        "NAME|none", "the column or variable with a tachometer's pulses, their times, or the speed"
    )
    pulses: Count | None = _option("N", "of the tachometer, in one turn", ge=1, le=100_000)
    files: str | None = _option("PATTERN", "read only these, such as 'motor_*.csv'")
    time_format: str | None = _option("FORMAT", "of times in names, such as %d-%m-%Y_%H%M")
    timezone: str | None = _option("ZONE", "of the times in names, such as Europe/Berlin")
    number_step: Count | None = _option("N", "how far file numbers advance in one interval", ge=1)
    stopped_below_g: Acceleration | None = _option(
        "G", "the RMS below which the machine stands", ge=0, le=100
    )
    stops: tuple[tuple[datetime, datetime] | str, ...] = _option(
        "FROM..TO|gaps", "when the machine stood; gaps: in every long gap between snapshots", ()
    )
    events: tuple[Any, ...] = _option(
        "EVENT=WHEN", "replaced, failed or baseline, at a date, an operating time or #SNAPSHOT", ()
    )
    condition: str = _option("NAME", "the operating condition, for a model that uses it", "")
    # Set by the caller:
    need_start_age: bool = True  # whether a recording that starts late must say at which age
    need_age: bool = True
    need_rate: bool = True
    place_later: bool = False  # whether the caller calls `Reader.place`
    preferred_channel: str | None = None  # of several, where `channel` is not given
    bearing: str | None = None  # of those in a trend table
    never_stops: bool = False  # set by a preset: a rig's low reading is no standstill
    # Set by a fleet:
    spelling: str = "{flag}"  # of an option in a message; `{key}` is its key in fleet.yaml
    shared_interval: bool = False  # whether it is a default, which times in names may overrule
    shares_table: bool = False  # whether only its name tells its readings from another's
    other_folders: frozenset[Path] = frozenset()  # other bearings', inside this one's

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str) -> str:
        if plain_unit(unit) not in G_PER_UNIT:
            raise InputError(f"expected one of {', '.join(G_PER_UNIT)}, got {unit!r}")
        return plain_unit(unit)

    @field_validator("condition", mode="before")
    @classmethod
    def _however_it_is_typed(cls, condition: Any) -> str:
        return plain_name(str(condition) if isinstance(condition, int) else condition)

    @field_validator("stops", mode="before")
    @classmethod
    def _one_stop_or_a_list(cls, stops: Any) -> Any:
        return parse_stops(stops)

    @field_validator("events", mode="before")
    @classmethod
    def _one_event_or_a_list(cls, events: Any) -> Any:
        return parse_events(events)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        parse_zone(zone)
        return zone

    @field_validator("rows")
    @classmethod
    def _column_and_value(cls, rows: str) -> str:
        if not re.fullmatch(r".+=.+", rows):
            raise InputError(f"expected a column and a value, such as axis=x, got {rows!r}")
        return rows

    @property
    def matrix(self) -> Matrix:
        ways: dict[str, Matrix] = {"rows": "rows", "columns": "columns"}
        return ways.get(str(self.split_by).lower())

    def spell(self, key: str) -> str:
        """An option's name, as this user would give it."""
        return self.spelling.replace("{key}", key).replace("{flag}", flag_of(key))


def key_of(field: str) -> str:
    return re.sub(r"_(hz|s|g)$", "", field)


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"


OPTIONS = {name: field for name, field in ReadOptions.model_fields.items() if field.description}


def checked(kind: type[S], values: dict[str, Any], spell: Callable[[str], str] = flag_of) -> S:
    """Validate the values that are not None. An error names the key as `spell` writes it."""
    try:
        return kind(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
    field, value = str(fault["loc"][0]), fault["input"]
    if fault["type"] == "extra_forbidden":
        raise InputError(f"`{field}` is not a known keyword; they are {', '.join(OPTIONS)}")
    if fault["type"] == "missing":
        raise InputError(f"{spell(key_of(field))} is missing")
    cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if fault["type"] != "value_error" and isinstance(value, str | int | float):
        cause += f", got {value!r}"
    raise InputError(f"{spell(key_of(field))}: {cause}")
