"""A finished pipeline run as plain values, ready for any store."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from bearing_rul.core.files import read_json
from bearing_rul.core.project import METRICS, MODELS, read_variant
from bearing_rul.core.settings import Settings
from bearing_rul.core.tables import csv_text, read_csv
from bearing_rul.evaluation.scores import SCORES, ranking

FIGURES = METRICS / "figures"


class FitRun(Settings):
    path: str
    params: dict[str, str]
    metrics: dict[str, float]
    losses: list[tuple[int, float]]


class VariantRun(Settings):
    name: str
    key: str  # a digest of the params, models and scores: the same results are the same run
    params: dict[str, str]
    metrics: dict[str, float]
    fits: list[FitRun]  # the final one first
    tables: dict[str, str]  # artifact name -> CSV text
    figures: dict[str, str]  # file in the project -> artifact folder

    @property
    def model_folder(self) -> Path:
        return MODELS / self.name / "final"


class Results(Settings):
    dataset: str
    simulated: bool
    data_digest: str
    bearings: int
    variants: list[VariantRun]
    commit: str | None
    experiment: str | None  # DVC's name for it


def read_results(
    *, data: dict[str, Any], lsgan: dict[str, Any], commit: str | None, experiment: str | None
) -> Results:
    """`data` and `lsgan` are the settings of the stages before `train`, which models lack."""
    run = read_json(METRICS / "run.json")
    names = ("per_bearing", "forecast", "forecast_summary")
    tables = {name: read_csv(METRICS / f"{name}.csv") for name in names}
    shared = {"budget": run["budget"], "data": data}
    return Results(
        dataset=run["dataset"],
        simulated=run["simulated"],
        data_digest=_digest([run["dataset"], run["channel"], run["bearings"], data])[:16],
        bearings=len(run["bearings"]),
        variants=[_variant(name, tables, shared, lsgan) for name in run["variants"]],
        commit=commit,
        experiment=experiment,
    )


def _variant(
    name: str, tables: dict[str, pd.DataFrame], shared: dict[str, Any], lsgan: dict[str, Any]
) -> VariantRun:
    folder = MODELS / name
    record = read_variant(name)
    generated = {"lsgan": lsgan} if record["params"]["regime"] == "lsgan" else {}
    params = _flat(record["params"] | shared | generated)
    own = {key: table[table["variant"] == name] for key, table in tables.items()}
    scored, forecasts = own["per_bearing"], own.pop("forecast_summary")

    metrics: dict[str, float] = {}
    for table in (ranking(scored).drop(columns="seeds"), forecasts):
        means = table.set_index("protocol").drop(columns=["variant", "bearings"])
        for protocol, row in means.iterrows():
            metrics |= _named(protocol, row)

    cards = [read_json(folder / fit["path"] / "model.json") for fit in record["fits"]]
    # Whether a baseline's `development` scores are shown depends on the other variants.
    settled = [csv_text(table[table["protocol"] != "development"]) for table in own.values()]
    figures = dict.fromkeys(sorted(FIGURES.glob("*.png")), "figures/all_variants")
    figures |= dict.fromkeys(FIGURES.glob(f"variants/{name}.png"), "figures")
    return VariantRun(
        name=name,
        key=_digest([params, record["fits"], cards, settled]),
        params=params,
        metrics=metrics,
        fits=[_fit(folder, fit, scored) for fit in record["fits"]],
        tables={f"{key}.csv": csv_text(table) for key, table in own.items() if len(table)},
        figures={path.as_posix(): place for path, place in figures.items()},
    )


def _fit(folder: Path, fit: dict[str, Any], scored: pd.DataFrame) -> FitRun:
    own = (scored["protocol"] == fit["protocol"]) & (scored["seed"] == fit["seed"])
    rows = scored[own & scored["bearing"].isin(fit["scored"])]
    curve = folder / fit["path"] / "loss.csv"
    lines = curve.read_text().split()[1:] if curve.exists() else []
    return FitRun(
        path=fit["path"],
        params=_flat({key: fit[key] for key in ("protocol", "fold", "seed")}),
        metrics=_named(fit["protocol"], rows[SCORES].mean()),
        losses=[(int(step), float(loss)) for step, loss in (line.split(",") for line in lines)],
    )


def _named(protocol: str, scores: pd.Series) -> dict[str, float]:
    return {f"{protocol}/{name}": float(value) for name, value in scores.dropna().items()}


def _flat(tree: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Dotted keys, with values spelt as in params.yaml."""
    flat: dict[str, str] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value)
    return flat


def _digest(content: Any) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]
