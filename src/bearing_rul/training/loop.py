"""The one training loop."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from bearing_rul.core.bearing import Label, Life
from bearing_rul.core.errors import InputError
from bearing_rul.models.adam import Adam
from bearing_rul.models.network import Network, TrainedNetwork, window_rows
from bearing_rul.models.scaler import Scaler
from bearing_rul.runtime.device import explaining_a_full_gpu, pick_device
from bearing_rul.training.settings import Recipe

CURVE_POINTS = 100
WARM_UP = 0.1  # share of the steps, under the cosine schedule


@explaining_a_full_gpu()
def train_network(
    kind: type[Network],
    options: Any,
    lives: Sequence[Life],
    recipe: Recipe,
    *,
    steps: int,
    stride: int,
    seed: int,
    label: Label = "linear",
) -> tuple[TrainedNetwork, list[tuple[int, float]]]:
    """Minimise the MSE with Adam. Returns the last step's model, and (step, mean loss) pairs."""
    device = pick_device()
    values = np.concatenate([life.table.values for life in lives])
    scaler = Scaler.fit(values, options.scaling)
    shape = lives[0].table.shape
    inputs = kind.arrange(scaler.apply(values), shape).to(device)
    fractions = [life.bearing.rul_fraction(life.table.age_s, label) for life in lives]
    labels = torch.from_numpy(np.concatenate(fractions)).float().to(device)
    windows = torch.from_numpy(_windows(lives, options.window)).to(device)

    torch.manual_seed(seed)
    network = kind.build(options, shape).to(device)
    adam = Adam(network.parameters(), weight_decay=recipe.weight_decay)
    batches = _batches(len(windows), recipe.batch_size, seed)
    curve, losses = [], []
    for step in range(1, steps + 1):
        rows = windows[next(batches)]
        outputs = network(inputs[rows])
        loss = torch.nn.functional.mse_loss(outputs, labels[rows[:, -outputs.shape[1] :]])
        adam.descend(loss, learning_rate(recipe, (step - 0.5) / steps))
        losses.append(loss.detach())
        if step % math.ceil(steps / CURVE_POINTS) == 0 or step == steps:
            curve.append((step, torch.stack(losses).mean().item()))
            losses.clear()
            if not math.isfinite(curve[-1][1]):
                raise InputError(
                    f"the loss turned to {curve[-1][1]} by step {step}; "
                    f"try a learning_rate below {recipe.learning_rate:g}"
                )
    return TrainedNetwork(network, scaler, shape=shape, window=options.window, stride=stride), curve


def _windows(lives: Sequence[Life], window: int) -> np.ndarray:
    """Rows of the joined tables; no window reaches into another bearing."""
    counts = [len(life.table) for life in lives]
    starts = np.cumsum(counts) - counts
    return np.concatenate(
        [start + window_rows(n, window=window) for start, n in zip(starts, counts, strict=True)]
    )


def _batches(count: int, size: int, seed: int) -> Iterator[torch.Tensor]:
    """Full batches, from one shuffled pass after another."""
    generator = torch.Generator().manual_seed(seed)
    order = torch.empty(0, dtype=torch.long)
    while True:
        while len(order) < size:
            order = torch.cat([order, torch.randperm(count, generator=generator)])
        yield order[:size]
        order = order[size:]


def learning_rate(recipe: Recipe, done: float) -> float:
    """The rate when the share `done` of the steps is behind."""
    if recipe.schedule == "constant":
        return recipe.learning_rate
    return recipe.learning_rate * min(done / WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2
