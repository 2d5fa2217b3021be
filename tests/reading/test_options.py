"""The reading options are the same on the command line, in fleet.yaml and in Python."""

import subprocess
import sys
from datetime import datetime

import pytest

from bearing_rul.cli import parser
from bearing_rul.core.errors import InputError
from bearing_rul.fleet.fleet import read_fleet
from bearing_rul.reading.options import OPTIONS, ReadOptions, checked
from bearing_rul.reading.reader import read_recording

WEEKEND = (datetime(2024, 3, 15, 17), datetime(2024, 3, 18))
# Each option's key, a value as it is typed, its keyword, and its value in Python.
SPELLINGS = [
    ("sample_rate", "25.6 kHz", "sample_rate_hz", 25_600),
    ("channel", "x", "channel", "x"),
    ("interval", "10min", "interval_s", 600),
    ("unit", "m/s^2", "unit", "m/s2"),
    ("start_age", "2h", "start_age_s", 7200),
    ("scale", "1e-3", "scale", 0.001),
    ("samples", "2560", "samples", 2560),
    ("skip_values", "1", "skip_values", 1),
    ("rows", "axis=x", "rows", "axis=x"),
    ("split_by", "id", "split_by", "id"),
    ("tach", "key", "tach", "key"),
    ("pulses", "2", "pulses", 2),
    ("files", "de_*.csv", "files", "de_*.csv"),
    ("time_format", "%d.%m.%Y", "time_format", "%d.%m.%Y"),
    ("timezone", "Europe/Berlin", "timezone", "Europe/Berlin"),
    ("number_step", "10", "number_step", 10),
    ("stopped_below", ".01", "stopped_below_g", 0.01),
    ("stops", "2024-03-15 17:00..2024-03-17; gaps", "stops", (WEEKEND, "gaps")),
    ("events", "baseline=2h; Replaced=#31", "events", (("baseline", 7200), ("replaced", 31))),
    ("condition", "Full  Load", "condition", "full load"),
]


def test_each_option_means_the_same_everywhere(tmp_path):
    expected = {keyword: value for _, _, keyword, value in SPELLINGS}
    assert list(expected) == list(OPTIONS)
    flags = [f"--{key.replace('_', '-')}={text}" for key, text, *_ in SPELLINGS]
    argv = ["features", "pump", *flags]
    arguments = parser(argv).parse_args(argv)
    keys = "".join(f"{key}: '{text}'\n" for key, text, *_ in SPELLINGS)
    (tmp_path / "fleet.yaml").write_text(keys + "bearings: [{name: a, status: running}]")
    for options in (
        checked(ReadOptions, expected),
        checked(ReadOptions, {name: getattr(arguments, name) for name in OPTIONS}),
        read_fleet(tmp_path / "fleet.yaml").bearings[0].options,
    ):
        assert options.model_dump(include=set(OPTIONS)) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"interval": 10}, "`interval` is not a known keyword; .*interval_s"),
        ({"interval_s": "10"}, "--interval: '10' is no duration"),
        ({"sample_rate_hz": 50}, "--sample-rate: .* 100, got 50"),
        ({"scale": float("nan")}, "--scale: .*finite"),
        ({"unit": "mm/s"}, "--unit: expected one of g, mg"),
        ({"timezone": "Mars"}, "--timezone: expected a time zone"),
        ({"stops": "2024-03-18..2024-03-15"}, "--stops: .* is not after"),
        ({"start_age_s": "2.000.000 s"}, "is no duration: give a number"),
        ({"start_age_s": "1.200 h"}, "write 1200, or 1.2 for decimals"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        read_recording(tmp_path, **options)


def test_the_list_of_commands_needs_neither_pydantic_nor_numpy():
    code = "import sys; from bearing_rul.cli import parser; parser(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numpy"} & set(loaded)
