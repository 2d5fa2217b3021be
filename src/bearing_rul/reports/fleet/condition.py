"""From a bearing's survey to its assessment: what the model, the diagnosis and the limits say."""

import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_rul.forecasting.general import NO_WEAR, WHAT_GIVES_HOURS
from bearing_rul.models.vetting import is_unfamiliar
from bearing_rul.reports.fleet import doubts, steps
from bearing_rul.reports.fleet.assessment import (
    WARNINGS,
    Advice,
    Assessment,
    moment_at,
    run_start,
)
from bearing_rul.reports.fleet.model_choice import FORECAST
from bearing_rul.reports.fleet.outlines import chart_rows, outline
from bearing_rul.reports.fleet.survey import Survey
from bearing_rul.reports.units import duration

LIMITED = {"rms": "rms", "velocity": "velocity_rms_mm_s", "kurtosis": "kurtosis"}  # to columns
ZONES = {"D": (Advice.ACT, "it can do damage"), "C": (Advice.PLAN, "too high for long running")}
# The time to plan on is short if it is under any of these, or ends before the next reading.
NOTICE_S = 86_400  # without a horizon
LEAST_NOTICE_S = 600  # whatever the horizon
NOTICE_SHARE, MOST_NOTICE_S = 0.1, 30 * 86_400  # of the age, without a horizon


def assess(survey: Survey, *, as_of: datetime, horizon_s: float | None) -> Assessment:
    result = Assessment(survey.entry)
    if survey.error:
        result.state = "unreadable"
        result.find(Advice.CHECK, f"It is unreadable: {_portable(survey.error, survey)}")
        return result
    rows = survey.rows
    result.model, result.unit = survey.model, survey.unit
    result.quality, result.last = rows["quality"].iloc[-1], moment_at(rows, -1)
    result.flags += [_portable(warning, survey) for warning in survey.warnings]
    if survey.fallback:
        why = _portable(survey.fallback, survey).rstrip(".")
        result.flags.append(f"The built-in model stands in for the given one: {why}.")

    # What came before the last event was another bearing, or another baseline.
    spell = rows.iloc[max(np.flatnonzero(rows["event"] != ""), default=0) :]
    usable = spell[spell["usable"]]
    if not doubts.is_outdated(result, survey, as_of):
        if len(usable):
            _judge(result, survey, usable, blind=doubts.is_blind(spell))
        doubts.doubt_the_data(result, rows, spell, as_of)
        _heed_time_left(result, usable, as_of, horizon_s)
    result.outline = outline(rows)
    if result.findings or not result.running:
        result.notes += _history(survey, usable)
        result.sketch = replace(survey, rows=chart_rows(rows))
    return result


def _judge(result: Assessment, survey: Survey, usable: pd.DataFrame, *, blind: bool) -> None:
    """By the last usable reading, which still holds if the machine has only stood since."""
    last = usable.iloc[-1]
    _measure(result, usable, last)
    _read_state(result, usable, last)
    _read_diagnosis(result, survey, usable, last)
    _check_limits(result, usable)
    if result.running:
        result.flags += steps.questions(result, usable)
    # Damage does not heal, so a warning outlives the sensor. A clean bill of health does not.
    if blind and result.state == "healthy":
        result.state = "unknown"
    if result.running and not blind:
        _read_forecast(result, last)


def _read_forecast(result: Assessment, last: pd.Series) -> None:
    if last["state"] == "healthy" and any(f.calls_for_work for f in result.findings):
        # Its hours would be those of a sound bearing.
        result.flags.append("No time is given: the forecast needs a rise of the overall level.")
    elif not last["note"]:
        result.forecast = {name: last[name] for name in FORECAST if not pd.isna(last[name])}
    elif last["note"] == NO_WEAR:  # which its reason says too
        result.flags.append(f"No time is given yet: {WHAT_GIVES_HOURS} would give one.")
    elif last["state"] != "unknown":
        result.flags.append(f"No time is given: {last['note']}.")


def _measure(result: Assessment, usable: pd.DataFrame, last: pd.Series) -> None:
    result.measured = moment_at(usable, -1)
    result.rms, result.gain_db = last["rms"], last["gain_db"]
    result.velocity_mm_s, result.zone = last["velocity_rms_mm_s"], last["zone"]
    result.steady_rms = np.median(usable["rms"].to_numpy()[-3:])
    if not pd.isna(last["onset_age_s"]):
        row = usable["age_s"].searchsorted(last["onset_age_s"])
        result.onset = moment_at(usable, min(row, len(usable) - 1))


def _read_state(result: Assessment, usable: pd.DataFrame, last: pd.Series) -> None:
    result.state = state = last["state"]
    if state in WARNINGS:
        since = moment_at(usable, run_start(usable["state"] == state))
        advice = Advice.ACT if state == "alarm" else Advice.PLAN
        result.find(advice, f"{state.capitalize()}: {_level_in_words(usable, last)}.", since)
    if is_unfamiliar(last["quality"]) and not last["note"]:
        result.find(Advice.CHECK, "Its vibration is unlike the training data: distrust the number.")
    if state == "unknown" and len(usable) >= doubts.FEWEST_READINGS:
        result.find(Advice.CHECK, f"The model cannot judge it: {last['note'] or 'no state'}.")
    if last["sensor"] == "clipped":
        result.find(Advice.CHECK, "The sensor is overloaded: the true level is higher than shown.")


def _level_in_words(usable: pd.DataFrame, last: pd.Series) -> str:
    gain, newest = 10 ** (last["gain_db"] / 20), last["rms"] / usable["rms"].median()
    highest = 10 ** (usable["gain_db"].max() / 20)
    if newest >= 2 * gain:
        return f"the newest reading is {_times(newest)} the usual level"
    if highest >= 2 * gain:
        return f"the level rose to {_times(highest)} its baseline, and is now at {_times(gain)}"
    if gain >= 1.2:
        return f"the level is {_times(gain)} its baseline"
    return "its vibration has changed, though the overall level is not raised now"


def _times(ratio: float) -> str:
    return "over 1000 times" if ratio > 1000 else f"{float(f'{ratio:.2g}'):g} times"


def _read_diagnosis(
    result: Assessment, survey: Survey, usable: pd.DataFrame, last: pd.Series
) -> None:
    note = last["diagnosis_note"].replace("_", " ")
    if not survey.diagnosed:
        if note:
            result.notes.append(f"No damaged part can be named from its snapshots ({note}).")
        return
    result.fault = last["verdict"]
    since = moment_at(usable, run_start(usable["verdict"] == result.fault))
    if result.part:
        result.fault_amplitude = usable[f"{result.part}_g"].iloc[-3:].median()
        result.state = "alarm" if result.state == "alarm" else "degrading"
        result.find(Advice.PLAN, f"The {result.part.replace('_', ' ')} shows damage.", since)
    elif result.fault == "unclear":
        text = "It shows knocks or lines that fit no part: check the speed and the geometry."
        result.find(Advice.CHECK, text, since)
    if note:
        result.notes.append(f"The diagnosis notes: {note}.")


def _check_limits(result: Assessment, usable: pd.DataFrame) -> None:
    if result.zone in ZONES:
        advice, meaning = ZONES[result.zone]
        since = moment_at(usable, run_start(usable["zone"] == result.zone))
        result.find(advice, f"The velocity is in ISO zone {result.zone}: {meaning}.", since)
    for quantity, limit in result.entry.limits.items():
        values, name = usable[LIMITED[quantity]], quantity.replace("rms", "RMS level")
        if pd.isna(values.iloc[-1]):
            result.find(Advice.CHECK, f"Its {name} is unknown, so its limit cannot be checked.")
        for advice, level in ((Advice.ACT, limit.act), (Advice.PLAN, limit.plan)):
            if values.iloc[-1] > level:
                text = f"Its {name}, {values.iloc[-1]:.3g}, is over your limit of {level:g}."
                result.find(advice, text, moment_at(usable, run_start(values > level)))
                break


def _heed_time_left(
    result: Assessment, usable: pd.DataFrame, as_of: datetime, horizon_s: float | None
) -> None:
    if "rul_low_s" not in result.forecast or any(f.calls_for_work for f in result.findings):
        return
    age_s, low_s = usable["age_s"].to_numpy(), usable["rul_low_s"].to_numpy()
    interval_s = np.median(np.diff(age_s)) if len(age_s) > 1 else 0
    by_age_s = max(NOTICE_S, min(NOTICE_SHARE * age_s[-1], MOST_NOTICE_S))
    notice_s = max(horizon_s or by_age_s, LEAST_NOTICE_S, interval_s)
    if low_s[-1] <= notice_s:
        since = moment_at(usable, run_start(low_s <= notice_s))
        result.find(Advice.PLAN, f"The time to plan on is under {duration(notice_s)}.", since)
    elif result.plan_by and doubts.seconds_since(result.plan_by, as_of) > -notice_s:
        text = "If it has run since its last reading, little of the time to plan on is left."
        result.find(Advice.CHECK, text)


def _history(survey: Survey, usable: pd.DataFrame) -> list[str]:
    notes = []
    alarms_s = usable["age_s"][usable["state"] == "alarm"]
    if survey.life_s and len(alarms_s):
        warning_s = survey.life_s - alarms_s.iloc[0]
        notes.append(f"The first alarm came {duration(warning_s)} before the failure.")
    elif survey.life_s and (usable["state"] != "").any():
        notes.append("No alarm came before the failure.")
    faults = doubts.faults_in(survey.rows) or "all are usable"
    return [*notes, f"Data quality: {len(survey.rows):,} readings; {faults}."]


def _portable(message: str, survey: Survey) -> str:
    """Without the way to the bearing's folder, since a page is passed around."""
    folder = survey.entry.folder
    ways = Path(os.path.realpath(folder)), folder.absolute()
    for path in (*ways, *(way.parent for way in ways)):
        message = message.replace(str(path), path.name) if path.name else message
    return message.encode(errors="replace").decode()  # a file's name may not be UTF-8
