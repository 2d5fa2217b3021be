"""The last pipeline run's files as plain values, ready for any store."""

import json
from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from typing import Any, NamedTuple

import pandas as pd

from bearing_rul.core.files import read_json
from bearing_rul.core.project import METRICS, MODELS, read_variant
from bearing_rul.core.tables import csv_text, read_csv
from bearing_rul.evaluation.scores import SCORES, ranking


class RunValues(NamedTuple):
    params: dict[str, str]
    metrics: dict[str, float]
    losses: list[tuple[int, float]]


class VariantRun(NamedTuple):
    name: str
    # A digest of the params, models and scores: the same results are the same run. Stores hold
    # it, so a change to its formula doubles their runs.
    key: str
    values: RunValues
    fits: dict[str, RunValues]  # by the fit's path
    tables: dict[str, str]  # artifact name -> CSV text


class Results(NamedTuple):
    """What goes to one MLflow experiment."""

    experiment: str
    about: dict[str, Any]  # as in metrics/run.json
    data: dict[str, Any]  # the data set's settings
    variants: list[VariantRun]


def read_variant_runs(
    about: dict[str, Any], data: dict[str, Any], lsgan: dict[str, Any]
) -> list[VariantRun]:
    """`data` and `lsgan` are the settings of the stages before `train`, which models lack."""
    names = "per_bearing", "forecast", "forecast_summary"
    tables = {name: read_csv(METRICS / f"{name}.csv") for name in names}
    tables["ranking"] = ranking(tables["per_bearing"]).drop(columns="seeds")
    runs = []
    for name in about["variants"]:
        record = read_variant(name)
        generated = {"lsgan": lsgan} if record["params"]["regime"] == "lsgan" else {}
        settings = record["params"] | {"budget": about["budget"], "data": data} | generated
        own = {key: table[table["variant"] == name] for key, table in tables.items()}
        runs.append(_variant_run(name, record, flat_params(settings), _facts(about), own))
    return runs


def _facts(about: dict[str, Any]) -> dict[str, str]:
    """Params that are no part of a run's key, so that a stored run can gain them."""
    facts = {"label": about.get("label", "linear"), "channels": channels(about)}
    return flat_params(facts | ({"score_on": about["score_on"]} if about.get("score_on") else {}))


def channels(about: dict[str, Any]) -> list[str]:
    return about.get("channels") or [about["channel"]]


def _variant_run(
    name: str,
    record: dict[str, Any],
    settings: dict[str, str],
    facts: dict[str, str],
    rows: dict[str, pd.DataFrame],
) -> VariantRun:
    params = facts | settings
    fits = {fit["path"]: _fit(name, fit, params, rows["per_bearing"]) for fit in record["fits"]}
    metrics: dict[str, float] = {}
    for table in (rows["ranking"], rows["forecast_summary"]):
        means = table.set_index("protocol").drop(columns=["variant", "bearings"])
        for protocol, row in means.iterrows():
            metrics |= named_scores(protocol, row)
    losses = fits["final"].losses if "final" in fits else []

    tables = {table: rows[table] for table in ("per_bearing", "forecast")}
    cards = [read_json(MODELS / name / path / "model.json") for path in fits]
    # Whether a baseline's `development` scores are shown depends on the other variants.
    settled = [csv_text(table[table["protocol"] != "development"]) for table in tables.values()]
    return VariantRun(
        name=name,
        key=digest([settings, record["fits"], cards, settled]),
        values=RunValues(params | _splits(record["fits"]), metrics, losses),
        fits=fits,
        tables={f"{key}.csv": csv_text(table) for key, table in tables.items() if len(table)},
    )


def _splits(fits: list[dict[str, Any]]) -> dict[str, str]:
    """Each protocol's bearings. Of several folds, each trains on what others score."""
    splits = {}
    for protocol in dict.fromkeys(fit["protocol"] for fit in fits if fit["scored"]):
        own = [fit for fit in fits if fit["protocol"] == protocol]
        trained_on = {name for fit in own for name in fit["training"]}
        scored = {name for fit in own for name in fit["scored"]}
        if len({fit["fold"] for fit in own}) == 1:
            splits[protocol] = {"trained_on": sorted(trained_on), "scored": sorted(scored)}
        else:
            splits[protocol] = {"bearings": sorted(trained_on | scored), "scored": sorted(scored)}
    return flat_params({"split": splits})


def _fit(name: str, fit: dict[str, Any], params: dict[str, str], scored: pd.DataFrame) -> RunValues:
    own = (scored["protocol"] == fit["protocol"]) & (scored["seed"] == fit["seed"])
    rows = scored[own & scored["bearing"].isin(fit["scored"])]
    curve = MODELS / name / fit["path"] / "loss.csv"
    lines = curve.read_text().split()[1:] if curve.exists() else []
    place = flat_params({key: fit[key] for key in ("protocol", "fold", "seed")})
    return RunValues(
        params=params | place | split_params(fit["training"], fit["scored"]),
        metrics=named_scores(fit["protocol"], rows[SCORES].mean()),
        losses=[(int(step), float(loss)) for step, loss in (line.split(",") for line in lines)],
    )


def split_params(trained_on: Iterable[str], scored: Iterable[str]) -> dict[str, str]:
    return flat_params({"split": {"trained_on": sorted(trained_on), "scored": sorted(scored)}})


def main_protocol(protocols: Iterable[str]) -> str:
    """Given one entry for each variant that has a protocol: the one that most variants share."""
    counts = Counter(sorted(protocols))
    return max(counts, key=lambda name: (counts[name], name == "holdout"), default="holdout")


def named_scores(protocol: str, scores: pd.Series) -> dict[str, float]:
    return {f"{protocol}/{name}": float(value) for name, value in scores.dropna().items()}


def flat_params(tree: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Dotted keys, with values spelt as in params.yaml."""
    flat: dict[str, str] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flat_params(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value)
    return flat


def digest(content: Any) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
