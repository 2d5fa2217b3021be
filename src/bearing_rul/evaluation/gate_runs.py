"""What the gate reads of a run's metrics, as any release wrote them."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from bearing_rul.core.baselines import RIGS
from bearing_rul.core.tables import read_csv
from bearing_rul.evaluation import rigs
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.summaries import FIT

RUN, PER_BEARING, FORECAST, RIG_SCORES = "run.json", "per_bearing.csv", "forecast.csv", "rigs.csv"
FILES = (RUN, PER_BEARING, FORECAST, RIG_SCORES)
BEARINGS = "bearings"  # the name of a change in those that a protocol scores


class _Life(BaseModel):
    name: str
    life_s: float


class Record(RunFacts):
    """run.json."""

    variants: tuple[str, ...]
    bearings: tuple[_Life, ...]

    @property
    def setting(self) -> dict[str, str]:
        """What two runs must share for their scores to be compared."""
        return {
            "dataset": " to ".join(filter(None, [self.dataset, self.score_on])),
            "budget": self.budget,
            "label": self.label,
            "channels": ", ".join(self.all_channels),
        }


class Change(NamedTuple):
    name: str
    text: str
    protocols: frozenset[str]  # those whose scores cannot be compared across it


class Run(NamedTuple):
    record: Record
    scores: pd.DataFrame  # FIT, measure and value

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Raises OSError, KeyError or ValueError where a file is not as the pipeline writes it."""
        record = Record.model_validate_json((folder / RUN).read_bytes())
        per_bearing = read_csv(folder / PER_BEARING)
        if not np.isfinite(per_bearing["rmse"].astype(float)).all():
            raise ValueError("an RMSE is not finite")
        forecasts = read_csv(folder / FORECAST).assign(seed=0)  # it holds means over the seeds
        parts = [_long(per_bearing, ["rmse"]), _long(forecasts, ["pinball", "coverage"])]
        if (folder / RIG_SCORES).exists():
            parts.append(_long(_rigs(folder / RIG_SCORES), rigs.SCORES))
        return cls(record, pd.concat(parts, ignore_index=True))

    def scored(self) -> dict[str, set[str]]:
        """Each protocol's bearings. One with another life is another bearing."""
        lives = {b.name: f"{b.name} ({b.life_s:.8g} s)" for b in self.record.bearings}
        return {
            str(protocol): {lives.get(name, name) for name in names.unique()}
            for protocol, names in self.scores.groupby("protocol")["bearing"]
        }


def _rigs(path: Path) -> pd.DataFrame:
    """Each rig as a protocol. Its cost has no share for each bearing, so they count as one."""
    table = read_csv(path)
    together = table["bearings"].astype(str) + " lives"
    return table.assign(protocol=f"{RIGS}/" + table["rig"].astype(str), bearing=together, seed=0)


def _long(table: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    return table.melt(FIT, measures, "measure").dropna().astype({"value": float})


def is_rig(protocol: str) -> bool:
    return protocol.startswith(f"{RIGS}/")


def setting_changes(before: Run, after: Run) -> list[Change]:
    """What differs between two runs, apart from their scores."""
    old, new = before.scored(), after.scored()
    pipeline = frozenset(protocol for protocol in old | new if not is_rig(protocol))
    changes = [
        Change(name, f"{value} -> {after.record.setting[name]}", pipeline)
        for name, value in before.record.setting.items()
        if value != after.record.setting[name]
    ]
    other_data = any(change.name == "dataset" for change in changes)
    for protocol in sorted(old.keys() & new.keys()):
        if old[protocol] != new[protocol] and (is_rig(protocol) or not other_data):
            gone, come = old[protocol] - new[protocol], new[protocol] - old[protocol]
            text = f"{protocol}: {_some(gone)} -> {_some(come)}"
            changes.append(Change(BEARINGS, text, frozenset([protocol])))
    return changes


def _some(names: set[str]) -> str:
    if not names:
        return "none"
    return min(names) + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def new_twins(before: pd.DataFrame, after: pd.DataFrame) -> list[list[str]]:
    """Groups of variants whose errors differed, and now are the same on every bearing."""
    old, twins = _errors(before), defaultdict(list)
    for variant, errors in _errors(after).items():
        if variant in old:
            twins[errors].append(variant)
    return [group for group in twins.values() if len({old[variant] for variant in group}) > 1]


def _errors(scores: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    rows = scores[scores["measure"] == "rmse"].sort_values(FIT)
    return {str(variant): tuple(own) for variant, own in rows.groupby("variant")["value"]}
