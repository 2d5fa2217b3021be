"""The stage `rigs`' files as plain values: the built-in model's runs, and its controls'."""

from typing import Any

import pandas as pd

from bearing_rul.core.baselines import GENERAL, LEAVE_ONE_RIG_OUT
from bearing_rul.core.files import read_json
from bearing_rul.core.project import METRICS, MODELS
from bearing_rul.core.tables import csv_text, read_csv
from bearing_rul.evaluation.rigs import ALL, SCORES
from bearing_rul.tracking.results import (
    RunValues,
    VariantRun,
    digest,
    flat_params,
    named_scores,
    split_params,
)

FINAL = MODELS / GENERAL / "final/model.json"


def about_rigs() -> dict[str, Any]:
    """The data, as metrics/run.json describes a data set."""
    card = read_json(FINAL)
    return card | {"bearings": card["trained_on"]}


def read_rig_runs() -> list[VariantRun]:
    scores, by_bearing = (
        read_csv(METRICS / f"{name}.csv") for name in ("rigs", "rigs_per_bearing")
    )
    return [
        _variant_run(str(name), rows, by_bearing[by_bearing["variant"] == name])
        for name, rows in scores.groupby("variant", sort=False)
    ]


def _variant_run(name: str, scores: pd.DataFrame, by_bearing: pd.DataFrame) -> VariantRun:
    """Only the built-in model has fits: a control learns nothing."""
    card, trained = read_json(FINAL), name == GENERAL
    keys = ("model", "options", "features") if trained else ()
    params = flat_params({key: card[key] for key in ("dataset", "seed", *keys)} | {"variant": name})
    by_rig = scores.set_index("rig")[SCORES]
    metrics = named_scores(LEAVE_ONE_RIG_OUT, by_rig.loc[ALL])
    lives = {life["name"] for life in card["trained_on"]}
    fits = {"final": RunValues(params | split_params(lives, []), {}, [])}
    for rig, own in by_rig.drop(ALL).iterrows():
        metrics |= named_scores(f"{LEAVE_ONE_RIG_OUT}/{rig}", own)
        fold = {"protocol": LEAVE_ONE_RIG_OUT, "fold": str(rig)}
        held_out = {life for life in lives if life.startswith(f"{rig}/")}
        scored = f"{rig}/" + by_bearing.loc[by_bearing["rig"] == rig, "bearing"]
        split = split_params(lives - held_out, scored)
        fit = RunValues(params | fold | split, named_scores(LEAVE_ONE_RIG_OUT, own), [])
        fits[f"{LEAVE_ONE_RIG_OUT}/{rig}/seed0"] = fit
    tables = {"rigs.csv": csv_text(scores), "rigs_per_bearing.csv": csv_text(by_bearing)}
    key = digest([params, tables, card["sha256"] if trained else None])
    return VariantRun(name, key, RunValues(params, metrics, []), fits if trained else {}, tables)
