"""When a bearing's data leave its condition open, so that it cannot be called Routine."""

from datetime import date, datetime

import numpy as np
import pandas as pd

from bearing_rul.core.recording import NEW_BEARING, STARTED
from bearing_rul.models.vetting import UNFAMILIAR
from bearing_rul.reading.events import Event
from bearing_rul.reading.values import span_of
from bearing_rul.reports.fleet.assessment import Advice, Assessment, moment_at, run_start
from bearing_rul.reports.fleet.survey import Survey
from bearing_rul.reports.units import duration

FEWEST_READINGS = 5  # for a baseline
STALE_S, STALE_INTERVALS = 86_400, 3
LATELY = 250  # readings
LEAST_RUNNING = 0.2  # of them; a machine on one shift runs for a quarter of the week
SILENT_S, SILENT_READINGS = 7 * 86_400, 20
QUALITIES = {
    "stopped": "machine stopped",
    "dead_sensor": "dead sensor",
    "non_finite": "damaged file",
    "clipped": "sensor overloaded",
}


def doubt_the_data(
    result: Assessment, rows: pd.DataFrame, spell: pd.DataFrame, as_of: datetime
) -> None:
    """`spell` holds the rows since the last event."""
    if result.running:
        _doubt_old_data(result, rows, as_of)
    usable = spell["usable"].to_numpy()
    if not usable.any():
        text = f"No snapshot is usable: {faults_in(spell)}."
        result.find(Advice.CHECK, text, moment_at(spell, 0))
        return
    if usable.sum() < FEWEST_READINGS:
        text = f"Too few readings to judge: {usable.sum()} of the {FEWEST_READINGS} that it takes."
        result.find(Advice.CHECK, text, moment_at(spell, 0))
    if spell["event"].iloc[0] == STARTED:
        result.flags.append(
            "Its first, far quieter readings are taken for a machine at rest. If it ran then, give"
            " `stopped_below: 0`."
        )
    if not usable[-1]:
        _doubt_the_latest(result, spell)
    lately = rows.iloc[-LATELY:]
    broken = ~lately["usable"] & (lately["sensor"] != "stopped")
    if lately["usable"].mean() < LEAST_RUNNING or broken.mean() > 0.5:
        share = f"{lately['usable'].sum()} of the last {len(lately)}"
        result.find(Advice.CHECK, f"The sensor has mostly read nothing: {share} are usable.")


def is_blind(spell: pd.DataFrame) -> bool:
    """Whether the machine may have run unseen since the last usable reading."""
    return bool((spell["sensor"].iloc[run_start(~spell["usable"]) :] != "stopped").any())


def is_outdated(result: Assessment, survey: Survey, as_of: datetime) -> bool:
    """Whether the readings are all of a bearing that has since been changed. It then says so."""
    last_snapshot = survey.rows["snapshot"].iloc[-1]
    for event in survey.ahead:
        if event.kind in NEW_BEARING and _has_happened(event, last_snapshot, as_of):
            result.find(Advice.CHECK, "A new bearing is declared, and it has no reading yet.")
            return True
        result.flags.append(f"Its `{event.kind}` event counts once a reading follows it.")
    return False


def seconds_since(time: datetime, as_of: datetime) -> float:
    """Where only one of them has a zone, the other is by this computer's clock."""
    if bool(time.tzinfo) != bool(as_of.tzinfo):
        time, as_of = (pd.Timestamp(one).to_pydatetime(False).astimezone() for one in (time, as_of))
    return (as_of - time).total_seconds()


def faults_in(rows: pd.DataFrame) -> str:
    sensor = rows["sensor"].value_counts()
    counts = {text: sensor.get(quality, 0) for quality, text in QUALITIES.items()}
    counts["unlike the model's training data"] = rows["quality"].isin(UNFAMILIAR.values()).sum()
    return ", ".join(f"{text} in {count:,}" for text, count in counts.items() if count)


def _has_happened(event: Event, last_snapshot: int, as_of: datetime) -> bool:
    """A change that is only planned must not end an alarm."""
    if isinstance(event.when, date):
        return seconds_since(span_of(event.when)[0], as_of) >= 0
    return isinstance(event.when, int) and event.when == last_snapshot + 1


def _doubt_old_data(result: Assessment, rows: pd.DataFrame, as_of: datetime) -> None:
    if not result.last or result.last.time is None:
        return
    behind_s = seconds_since(result.last.time, as_of)
    if behind_s < -STALE_S:
        text = f"Its last reading is dated {duration(-behind_s)} ahead: check the recorder's clock."
        result.find(Advice.CHECK, text)
    elif behind_s > STALE_S:
        interval_s = rows["time"].iloc[-LATELY:].diff().median().total_seconds()
        if np.isnan(interval_s) or behind_s > STALE_INTERVALS * interval_s:
            text = f"Stale data: they end {duration(behind_s)} before this report's date."
            result.find(Advice.CHECK, text, result.last)


def _doubt_the_latest(result: Assessment, spell: pd.DataFrame) -> None:
    start = run_start(~spell["usable"])
    count, since, until = len(spell) - start, moment_at(spell, start), moment_at(spell, -1)
    which = f"{count:,} snapshots are" if count > 1 else "snapshot is"
    causes = [QUALITIES.get(word, word) for word in spell["sensor"].iloc[start:].unique()]
    text = f"The last {which} not usable: {', '.join(causes)}."
    silent_s = seconds_since(since.time, until.time) if since.time and until.time else 0
    if is_blind(spell):
        result.find(Advice.CHECK, f"{text} Check the sensor and the recorder.", since)
    elif silent_s > SILENT_S or count >= max(SILENT_READINGS, len(spell) / 2):
        result.find(Advice.CHECK, f"{text} If it runs, the sensor has come off.", since)
    else:
        result.flags.append(text)
