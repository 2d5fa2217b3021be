"""One fit: a variant trained on one fold with one seed. It runs in a worker process."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bearing_rul.core.bearing import Bearing, Label, Life, expected_piecewise
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable
from bearing_rul.models.contract import Columns, IgnoresAge, Model, Neural
from bearing_rul.models.registry import model_class
from bearing_rul.models.state import State
from bearing_rul.training.settings import Recipe, Variant


@dataclass(frozen=True)
class FitJob:
    name: str
    variant: Variant
    recipe: Recipe | None  # for a network
    seed: int
    lives: list[Life]
    real_snapshots: int  # in the training bearings, whatever the regime keeps: sets the steps
    stride: int
    scored: list[FeatureTable]  # with no label
    label: Label = "linear"


class FitResult(NamedTuple):
    name: str
    options: dict[str, object]
    state: State
    losses: list[tuple[int, float]]
    predictions: dict[str, Columns]  # by bearing, then by column
    trained_on: tuple[Bearing, ...]  # as it was given them, so that a leak shows
    label: Label  # that the model itself gives
    knows_age: bool


def fit(job: FitJob) -> FitResult:
    kind = model_class(job.variant.model)
    options = kind.Options.model_validate(job.variant.options)
    try:
        model, losses = _train(job)
    except InputError as error:
        raise InputError(f"{job.name}: {error}") from None
    predictions = {table.name: model.predict(table) for table in job.scored}
    bearings = tuple(life.bearing for life in job.lives)
    # Only a network learns the label. The others forecast a life, and so give its linear share.
    own_label = job.label if issubclass(kind, Neural) else "linear"
    for name, columns in predictions.items():
        if not np.isfinite(columns["rul_fraction"]).all():
            raise InputError(f"{job.name}: training diverged; its predictions for {name} are NaN")
        if own_label != job.label:
            failed = [bearing for bearing in bearings if bearing.failed]
            columns["rul_fraction"] = expected_piecewise(columns["rul_fraction"], failed)
    return FitResult(
        name=job.name,
        options=options.model_dump(mode="json"),
        state=model.state,
        losses=losses,
        predictions=predictions,
        trained_on=bearings,
        label=own_label,
        knows_age=not issubclass(kind, IgnoresAge),
    )


def _train(job: FitJob) -> tuple[Model, list[tuple[int, float]]]:
    kind = model_class(job.variant.model)
    if not issubclass(kind, Neural):
        return kind.fit(kind.Options.model_validate(job.variant.options), job.lives, job.seed), []
    from bearing_rul.training.loop import train_network  # imports torch

    assert job.recipe is not None
    options = kind.Options.model_validate(job.variant.options)
    steps = job.recipe.steps(job.real_snapshots)
    return train_network(
        kind,
        options,
        job.lives,
        job.recipe,
        steps=steps,
        stride=job.stride,
        seed=job.seed,
        label=job.label,
    )
