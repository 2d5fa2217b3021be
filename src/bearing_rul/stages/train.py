"""Stage `train`: every fold and seed of one variant, and a final fit on all bearings.

Fits gather in a folder named for the params, code and data that made them, and it becomes
`models/<variant>` once all are there. So a stage that was stopped goes on where it left off.
"""

import os
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

from bearing_rul.core import project
from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.bearing import Bearing, Catalog
from bearing_rul.core.files import read_json, replacing, write_json, write_text
from bearing_rul.core.params import Params
from bearing_rul.core.recording import FeatureTable
from bearing_rul.models.novelty import Familiar
from bearing_rul.models.saved import CARD, ModelCard, SavedModel
from bearing_rul.runtime.fingerprint import code_fingerprint
from bearing_rul.runtime.parallel import in_parallel
from bearing_rul.runtime.progress import progress
from bearing_rul.training.examples import Example, example, scoring_stride
from bearing_rul.training.fit import FitJob, FitResult, fit
from bearing_rul.training.plan import Fit, Plan, read_plan
from bearing_rul.training.protocols import Roster

Examples = dict[str, Example]


def main(name: str) -> None:
    catalog = project.read_catalog()
    plan = read_plan(Params(), name, Roster.of(catalog.dataset, catalog.bearings, catalog.unused))
    used = {bearing for one in plan.fits for bearing in one.training + one.scored}
    examples = {b.name: _example(b, plan) for b in catalog.bearings if b.name in used}
    folder = project.UNFINISHED / name / _fingerprint(plan, catalog, examples)
    missing = {f"{name}/{f.path}": f for f in plan.fits if not (folder / f.path / CARD).exists()}
    if kept := len(plan.fits) - len(missing):
        print(f"{name}: {kept} of {len(plan.fits)} fits are kept from a run that was stopped")

    jobs = (_job(label, one, plan, examples) for label, one in missing.items())
    results = in_parallel(fit, jobs, len(missing), imports=_slow_imports(plan))
    for result in progress(results, name, total=len(missing)):
        one = missing[result.name]
        _save_results(folder / one.path, result, examples)
        _model(one, result, plan, catalog, examples).save(folder / one.path)

    card = read_json(folder / plan.fits[0].path / CARD)
    write_json(folder / project.VARIANT_RECORD, _record(card, plan))
    for leftover in folder.rglob("*.partial"):  # of a run that was killed while it wrote
        leftover.unlink()
    target = project.MODELS / name
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(exist_ok=True)
    shutil.move(folder, target)
    shutil.rmtree(folder.parent)


def _slow_imports(plan: Plan) -> list[str]:
    if plan.recipe:
        return ["torch"]
    return [] if plan.name in BASELINES else ["sklearn.ensemble"]


def _example(bearing: Bearing, plan: Plan) -> Example:
    def load(folder: Path, kind: str) -> FeatureTable:
        return FeatureTable.load(project.bearing_file(folder / kind, bearing.name))

    kind, regime = plan.variant.features, plan.variant.regime
    real, bands = load(project.FEATURES, kind), load(project.FEATURES, "bands")
    if bearing.scored_only:
        return example(bearing, "full", None, real=real, bands=bands)
    filled = load(project.SYNTHESIZED_FEATURES, kind) if regime == "lsgan" else None
    return example(bearing, regime, plan.subsample, real=real, bands=bands, synthesized=filled)


def _fingerprint(plan: Plan, catalog: Catalog, examples: Examples) -> str:
    device = os.environ.get("BEARING_RUL_DEVICE")
    digest = sha256(repr((plan, catalog, code_fingerprint(), device)).encode())
    for real, life, bands in examples.values():
        digest.update(repr((real.sample_rate_hz, real.samples, real.settings, real.shape)).encode())
        for array in (real.number, real.age_s, real.values, life.table.values, bands.values):
            digest.update(array.data)
    return digest.hexdigest()[:16]


def _job(label: str, one: Fit, plan: Plan, examples: Examples) -> FitJob:
    return FitJob(
        name=label,
        variant=plan.variant,
        recipe=plan.recipe,
        seed=one.seed,
        lives=[examples[name].life for name in one.training],
        real_snapshots=sum(len(examples[name].real) for name in one.training),
        stride=scoring_stride(plan.variant.regime, plan.subsample),
        scored=[examples[name].real for name in one.scored],
        label=plan.label,
    )


def _save_results(folder: Path, result: FitResult, examples: Examples) -> None:
    import pandas as pd  # here, so that the workers start sooner

    if result.losses:
        lines = "".join(f"{step},{loss:.6g}\n" for step, loss in result.losses)
        write_text(folder / "loss.csv", f"step,loss\n{lines}")
    parts = []
    for name, columns in result.predictions.items():
        table = examples[name].real
        keys = {"bearing": name, "snapshot": table.number, "age_s": table.age_s}
        parts.append(pd.DataFrame(keys | columns))
    if parts:
        with replacing(folder / "predictions.parquet") as path:
            pd.concat(parts).to_parquet(path, index=False)


def _model(
    one: Fit, result: FitResult, plan: Plan, catalog: Catalog, examples: Examples
) -> SavedModel:
    seen = [examples[name] for name in one.training]
    table = seen[0].real
    card = ModelCard(
        variant=plan.name,
        model=plan.variant.model,
        options=result.options,
        features=table.kind,
        feature_settings=table.settings,
        novelty=plan.variant.novelty,
        sample_rate_hz=table.sample_rate_hz,
        samples=table.samples,
        dataset=catalog.dataset,
        simulated=catalog.simulated,
        channel=catalog.channel,
        channels=catalog.channels[: table.channels],
        label=result.label,
        knows_age=result.knows_age,
        seed=one.seed,
        trained_on=result.trained_on,
    )
    return SavedModel(card, result.state, Familiar.fit([each.bands for each in seen], card.novelty))


def _record(card: dict[str, Any], plan: Plan) -> dict[str, Any]:
    """The variant's resolved settings and its fits, for the stages that follow."""
    shared = {key: card[key] for key in ModelCard.model_fields if key != "trained_on"}
    params = shared | {
        "label": plan.label,
        "regime": plan.variant.regime,
        "training": plan.recipe.model_dump() if plan.recipe else {},
        "subsample": plan.subsample.model_dump() if plan.subsample else {},
    }
    fits = [{"path": one.path, **one._asdict()} for one in plan.fits]
    return {"params": params, "fits": fits}
