"""Stage `rigs`: train the built-in model, and score it on each rig that it has not seen."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.baselines import GENERAL, LEAVE_ONE_RIG_OUT, RIGS
from bearing_rul.core.bearing import Life
from bearing_rul.core.params import Params
from bearing_rul.core.tables import write_csv
from bearing_rul.datasets.rigs import read_rigs
from bearing_rul.evaluation import rigs
from bearing_rul.features.trend import RMS
from bearing_rul.forecasting.general import General, GeneralOptions
from bearing_rul.models.saved import ModelCard, SavedModel
from bearing_rul.runtime.parallel import in_parallel


def main() -> None:
    options, lives = Params().section(GENERAL, GeneralOptions), read_rigs(project.TRENDS)
    work, hidden = partial(_fit, options, lives), [*lives, None]
    scores = {}
    for rig, model, rows in in_parallel(work, hidden, len(hidden), imports=["sklearn"]):
        path = f"{LEAVE_ONE_RIG_OUT}/{rig}/seed0" if rig else "final"
        model.save(project.MODELS / GENERAL / path)
        scores[rig] = rows

    by_bearing = pd.DataFrame([{"rig": rig} | row for rig in lives for row in scores[rig]])
    write_csv(project.METRICS / "rigs.csv", rigs.summary(by_bearing), digits=4)
    write_csv(project.METRICS / "rigs_per_bearing.csv", by_bearing, digits=4)


def _fit(
    options: GeneralOptions, by_rig: dict[str, list[Life]], hidden: str | None
) -> tuple[str | None, SavedModel, list[dict[str, Any]]]:
    """Train on every rig but the hidden one, and score that one's bearings."""
    lives = [life for rig, own in by_rig.items() if rig != hidden for life in own]
    model = General.fit(options, lives, seed=0)
    card = ModelCard(
        variant=GENERAL,
        model=GENERAL,
        options=options.model_dump(mode="json"),
        features="trend",
        dataset=RIGS,
        simulated=False,
        seed=0,
        trained_on=tuple(life.bearing for life in lives),
    )
    scores = [row for life in by_rig[hidden] for row in _scores(model, life)] if hidden else []
    return hidden, SavedModel(card, model.state, familiar=None), scores


def _scores(model: General, life: Life) -> Iterator[dict[str, Any]]:
    bearing, age_s = life.bearing, life.table.age_s
    rms_db = 20 * np.log10(life.table.values[:, RMS], dtype=np.float64)
    own = {GENERAL: pd.DataFrame(model.predict(life.table))}
    for variant, rows in (own | rigs.controls(age_s, rms_db, bearing.interval_s)).items():
        keys = {"variant": variant, "bearing": bearing.name.partition("/")[2]}
        yield keys | {"failed": bearing.failed} | rigs.bearing_scores(rows, age_s, rms_db, bearing)
