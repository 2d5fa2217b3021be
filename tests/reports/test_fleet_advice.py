"""The advice on one bearing, and its reasons. All levels are simulated."""

from dataclasses import replace
from datetime import UTC, date, timedelta

import numpy as np
import pytest
from surveys import DEAD, NOW, STOPPED, assessed, rising, survey

from bearing_rul.core.errors import InputError
from bearing_rul.fleet.limits import Limit, parse_limits
from bearing_rul.reading.events import Event
from bearing_rul.reports.fleet import words
from bearing_rul.reports.fleet.assessment import Advice
from bearing_rul.reports.fleet.condition import assess

ACT, PLAN, CHECK, ROUTINE = Advice
SOUND, HOUR, DAY = [0.1] * 30, 3600, 86_400


@pytest.mark.parametrize(
    ("rms", "advice", "reason"),
    [
        (SOUND, ROUTINE, "No sign of wear"),
        ([*SOUND, *[STOPPED] * 12], ROUTINE, "No sign of wear"),
        (([0.1] * 8 + [STOPPED] * 16) * 20, ROUTINE, "No sign of wear"),
        ([*SOUND, 3], PLAN, "newest reading is 30 times"),
        (rising(0.6), ACT, "Alarm: the level is 5.5 times"),
        ([*rising(0.6), *[STOPPED] * 300], ACT, "Alarm"),
        ([*rising(0.6), DEAD], ACT, "Check the sensor"),
        ([*SOUND, DEAD], CHECK, "last snapshot is not usable: dead sensor"),
        ([0.1], CHECK, "Too few readings"),
        ([DEAD] * 9, CHECK, "No snapshot is usable"),
        ([*[STOPPED] * 200, *[0.1] * 10], CHECK, "mostly read nothing"),
        ([*[0.1] * 10, *[STOPPED] * 200], CHECK, "mostly read nothing"),
        ([*[0.1] * 1000, *[STOPPED] * 180], CHECK, "sensor has come off"),
        ([DEAD, DEAD, 0.1] * 20, CHECK, "mostly read nothing"),
    ],
    ids=range(14),
)
def test_each_history_gets_its_advice_and_its_reason(rms, advice, reason):
    bearing = assessed(rms)
    assert bearing.advice == advice and reason in words.reason(bearing)


def test_a_start_from_rest_is_told_as_it_may_have_been_a_rise():
    started = assessed(SOUND, columns={"event": [""] * 10 + ["started"] + [""] * 19})
    told = [any("machine at rest" in flag for flag in b.flags) for b in (started, assessed(SOUND))]
    assert told == [True, False]


def test_a_row_tells_since_when_and_by_when():
    found = survey(rising(0.6))
    rows, bearing = found.rows, assess(found, as_of=NOW, horizon_s=None)
    assert bearing.since.time == rows["time"][rows["state"] == "alarm"].iloc[0] < NOW
    assert (bearing.plan_by - NOW).total_seconds() == int(rows["rul_low_s"].iloc[-1])


@pytest.mark.parametrize(
    ("days_ago", "interval_s", "advice"),
    [
        (0.9, HOUR, ROUTINE),
        (2, HOUR, CHECK),
        (45, 30 * DAY, ROUTINE),
        (100, 30 * DAY, CHECK),
        (-3, HOUR, CHECK),
    ],
)
def test_data_are_stale_by_their_own_pace(days_ago, interval_s, advice):
    assert assessed(SOUND, end=NOW - timedelta(days_ago), interval_s=interval_s).advice == advice


def test_times_with_and_without_a_zone_are_compared():
    zoned = NOW.replace(tzinfo=UTC)
    assert assessed(SOUND, end=zoned).advice == assessed(SOUND, as_of=zoned).advice == ROUTINE
    assert assessed(SOUND, end=zoned - timedelta(3)).advice == CHECK


@pytest.mark.parametrize(
    ("low_s", "horizon_s", "age_s", "interval_s", "advice"),
    [
        (600, None, 0, 10, PLAN),
        (600, 60, 0, 10, PLAN),
        (2 * HOUR, 600, 0, 10, ROUTINE),
        (20 * HOUR, None, 0, HOUR, PLAN),
        (20 * DAY, None, 400 * DAY, HOUR, PLAN),
        (20 * DAY, 7 * DAY, 400 * DAY, HOUR, ROUTINE),
        (60 * DAY, 90 * DAY, 0, HOUR, PLAN),
        (25 * DAY, DAY, 0, 30 * DAY, PLAN),
        (200 * DAY, None, 4000 * DAY, HOUR, ROUTINE),
    ],
)
def test_routine_never_stands_beside_a_short_time(low_s, horizon_s, age_s, interval_s, advice):
    hours = {"rul_low_s": low_s, "rul_s": 5 * low_s, "rul_high_s": 9 * low_s, "note": ""}
    more = {"horizon_s": horizon_s, "start_age_s": age_s, "interval_s": interval_s}
    assert assessed(SOUND, columns=hours, **more).advice == advice


@pytest.mark.parametrize("age_h", [0, 20_000, 60_000])
def test_a_long_rated_life_is_no_short_time(age_h):
    bearing = assessed(SOUND, rated_life_s=20_000 * HOUR, start_age_s=age_h * HOUR)
    assert bearing.advice == ROUTINE and bearing.plan_by


def test_a_named_part_is_degrading_whatever_the_level():
    verdicts = ["none"] * 20 + ["inner_race"] * 10
    columns = {"verdict": verdicts, "inner_race_g": 0.02}
    bearing = assessed(SOUND, columns=columns, rated_life_s=20_000 * HOUR)
    assert not bearing.forecast  # the years of a sound bearing
    assert (bearing.state, bearing.advice, bearing.fault_amplitude) == ("degrading", PLAN, 0.02)
    assert bearing.since.time == NOW - timedelta(hours=9)
    assert assessed(SOUND, columns={"verdict": "unclear"}).advice == CHECK


@pytest.mark.parametrize(
    ("rms", "line"),
    [
        ([*SOUND, *[0.6] * 5, *[0.11] * 12], "events: [replaced: 2026-03-18T01:00:00]"),
        ([*SOUND, *[0.17] * 25], "events: [baseline: 2026-03-17T12:00:00]"),
        ([*SOUND, *[0.6] * 5, *[0.11] * 4], None),
        ([*SOUND, *[0.17] * 8], None),
        ([*rising(0.2), *[0.2] * 25], None),
    ],
    ids=["fallen", "step", "just fallen", "just stepped", "crept up"],
)
def test_a_lasting_step_is_asked_about_and_the_alarm_holds(rms, line):
    bearing = assessed(rms)
    assert bearing.advice == ACT
    assert [flag[flag.index("events") :] for flag in bearing.flags] == ([line] if line else [])


@pytest.mark.parametrize(
    ("when", "advice"), [(NOW.date(), CHECK), (81, CHECK), (date(2026, 4, 1), ACT), (500, ACT)]
)
def test_a_change_ends_the_alarm_once_it_has_happened(when, advice):
    found = replace(survey(rising(0.6)), ahead=[Event("replaced", when)])
    assert assess(found, as_of=NOW, horizon_s=None).advice == advice


@pytest.mark.parametrize(
    ("limits", "zone", "advice"),
    [
        ({"velocity": ["4.5", "7.1"]}, "B", PLAN),
        ({"Velocity": {"plan": "6 mm/s"}}, "B", ROUTINE),
        ({"rms_g": "0,08 g"}, "", ACT),
        ({"kurtosis": "6"}, "", CHECK),
        ({}, "C", PLAN),
        ({}, "D", ACT),
    ],
)
def test_limits_and_zones(limits, zone, advice):
    columns = {"velocity_rms_mm_s": np.linspace(3, 5, 30), "zone": zone}
    assert assessed(SOUND, limits=limits, columns=columns).advice == advice


@pytest.mark.parametrize(
    "limits",
    ["4", {"speed": "4"}, {"rms": ["2", "1"]}, {"rms": "0"}, {"rms": {}}, {"rms": "2 mm/s"}],
)
def test_limits_that_could_be_misread_are_refused(limits):
    assert parse_limits({"rms": ["1", "2"]}) == {"rms": Limit(1, 2)}
    with pytest.raises(InputError):
        parse_limits(limits)


def test_each_time_has_its_own_unit():
    hours = {"rul_low_s": 19 * 60, "rul_s": 9 * HOUR, "rul_high_s": 22_210 * 60, "note": ""}
    bearing = assessed(SOUND, columns=hours)
    assert words.time_left(bearing) == "19 min" and words.plan_by(bearing) == "2026-03-18 12:19"
    assert words.outlook(bearing) == "likely 9 h, perhaps 15 days"
