"""Stage `train`: every fold and seed of one variant, and a final fit on all bearings."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.bearing import Bearing, Catalog, Life
from bearing_rul.core.files import file_stem, replacing, write_json, write_text
from bearing_rul.core.parallel import in_parallel
from bearing_rul.core.progress import progress
from bearing_rul.core.recording import FeatureTable
from bearing_rul.models import familiarity
from bearing_rul.models.saved import ModelCard, SavedModel
from bearing_rul.stages.params import Params
from bearing_rul.stages.plan import Plan, read_plan
from bearing_rul.synthesis.subsample import kept_rows
from bearing_rul.training.fit import FitJob, FitResult, fit
from bearing_rul.training.protocols import Fold, Split, folds
from bearing_rul.training.regimes import filled, scoring_stride


class Fit(NamedTuple):
    protocol: str | None  # none for the final fit
    fold: Fold
    seed: int

    @property
    def path(self) -> str:
        if self.protocol is None:
            return "final"
        return f"{self.protocol}/{file_stem(self.fold.name)}/seed{self.seed}"


class Inputs(NamedTuple):
    """One bearing's tables."""

    real: FeatureTable  # what it is scored on
    life: Life  # what the regime trains on
    bands: np.ndarray  # of the real snapshots that the regime may see


def main(name: str) -> None:
    params, catalog = Params(), project.read_catalog()
    plan = read_plan(params, name)
    split = params.section(f"splits.{catalog.dataset}", Split)
    # A network needs a label for every snapshot, and only a failure gives one.
    inputs = {b.name: _inputs(b, plan) for b in catalog.bearings if b.failed or not plan.recipe}
    fits = [Fit(None, Fold("final", tuple(inputs), ()), plan.first_seed)]
    for protocol, seeds in plan.seeds.items():
        for fold in folds(protocol, catalog, split):
            fold = fold._replace(training=tuple(n for n in fold.training if n in inputs))
            fits += [Fit(protocol, fold, seed) for seed in seeds]

    by_name = {f"{name}/{one.path}": one for one in fits}
    jobs = (_job(label, one, plan, inputs) for label, one in by_name.items())
    predictions = {}
    for result in progress(in_parallel(fit, jobs), name, total=len(fits)):
        one = by_name[result.name]
        card = _card(name, one, result, plan, catalog, inputs)
        familiar = familiarity.examples([inputs[n].bands for n in one.fold.training])
        _save(project.MODELS / result.name, SavedModel(card, result.state, familiar), result)
        predictions[one] = [_rows(one, inputs[n].real, c) for n, c in result.predictions.items()]

    with replacing(project.MODELS / name / "predictions.parquet") as path:
        pd.concat([rows for one in fits for rows in predictions[one]]).to_parquet(path, index=False)
    write_json(project.MODELS / name / "variant.json", _record(card, plan, fits))


def _inputs(bearing: Bearing, plan: Plan) -> Inputs:
    def load(folder: Path, kind: str) -> FeatureTable:
        return FeatureTable.load(project.bearing_file(folder / kind, bearing.name))

    kind, regime = plan.variant.features, plan.variant.regime
    real, bands = load(project.FEATURES, kind), load(project.FEATURES, "bands").values
    if plan.subsample is None:
        return Inputs(real, Life(bearing, real), bands)
    kept = kept_rows(len(real), bearing.name, plan.subsample)
    if regime == "lsgan":
        seen = load(project.SYNTHESIZED_FEATURES, kind)
    else:
        seen = real[kept] if regime == "few" else filled(real, kept)
    return Inputs(real, Life(bearing, seen), bands[kept])


def _job(label: str, one: Fit, plan: Plan, inputs: dict[str, Inputs]) -> FitJob:
    fraction = plan.subsample.fraction if plan.subsample else 1
    return FitJob(
        name=label,
        variant=plan.variant,
        recipe=plan.recipe,
        seed=one.seed,
        lives=[inputs[n].life for n in one.fold.training],
        real_snapshots=sum(len(inputs[n].real) for n in one.fold.training),
        stride=scoring_stride(plan.variant.regime, fraction),
        scored=[inputs[n].real for n in one.fold.scored],
    )


def _card(
    name: str, one: Fit, result: FitResult, plan: Plan, catalog: Catalog, inputs: dict[str, Inputs]
) -> ModelCard:
    table = inputs[one.fold.training[0]].real
    return ModelCard(
        variant=name,
        model=plan.variant.model,
        options=result.options,
        features=table.kind,
        feature_settings=table.settings,
        sample_rate_hz=table.sample_rate_hz,
        samples=table.samples,
        dataset=catalog.dataset,
        simulated=catalog.simulated,
        channel=catalog.channel,
        seed=one.seed,
        trained_on=tuple(inputs[n].life.bearing for n in one.fold.training),
    )


def _save(folder: Path, model: SavedModel, result: FitResult) -> None:
    model.save(folder)
    if result.losses:
        lines = "".join(f"{step},{loss:.6g}\n" for step, loss in result.losses)
        write_text(folder / "loss.csv", f"step,loss\n{lines}")


def _rows(one: Fit, table: FeatureTable, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    keys = {"protocol": one.protocol, "bearing": table.name, "seed": one.seed}
    return pd.DataFrame({**keys, "snapshot": table.number, "age_s": table.age_s, **columns})


def _record(card: ModelCard, plan: Plan, fits: list[Fit]) -> dict[str, Any]:
    """The variant's resolved settings and its fits, for the stages that follow."""
    shared = card.model_dump(mode="json", exclude={"seed", "trained_on"})
    return {
        "params": {
            **shared,
            "regime": plan.variant.regime,
            "training": plan.recipe.model_dump() if plan.recipe else {},
            "subsample": plan.subsample.model_dump() if plan.subsample else {},
        },
        "fits": [
            {
                "path": one.path,
                "protocol": one.protocol,
                "fold": one.fold.name,
                "seed": one.seed,
                "training": one.fold.training,
                "scored": one.fold.scored,
            }
            for one in fits
        ],
    }
