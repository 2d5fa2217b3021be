"""Several fits: ours, against plain PyTorch with a DataLoader and torch's threads on all cores.

Both sides have the same layers, scaling, optimiser, schedule and steps. Imports are not timed.
"""

import argparse
import os
import warnings
from collections.abc import Callable

import numpy as np
import torch
from inputs import bearing_folders, timed
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from bearing_rul import read_recording
from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.features.extraction import extract_features
from bearing_rul.models.network import window_rows
from bearing_rul.models.registry import model_class, restore
from bearing_rul.models.scaler import Scaler
from bearing_rul.models.transformer import sinusoids
from bearing_rul.runtime.parallel import ONE_THREAD, in_parallel, worker_count
from bearing_rul.training.fit import FitJob, fit
from bearing_rul.training.loop import learning_rate
from bearing_rul.training.settings import Recipe, Variant

FEATURES = {"fft": {"segment": 2560}, "emd": {"max_imfs": 6, "backend": "numba"}}


class PlainCbamCnnLstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pool = nn.MaxPool1d(4, ceil_mode=True)
        self.convolutions = nn.Sequential(
            *(nn.Conv1d(1, 16, 32, 2), nn.BatchNorm1d(16), nn.ReLU(), self.pool),
            *(nn.Conv1d(16, 32, 10), nn.BatchNorm1d(32), nn.ReLU(), self.pool),
            *(nn.Conv1d(32, 64, 10), nn.BatchNorm1d(64), nn.ReLU()),
        )
        self.channel = nn.Sequential(nn.Linear(64, 4), nn.ReLU(), nn.Linear(4, 64))
        self.spatial = nn.Conv1d(2, 1, 7, padding=3)
        self.lstm, self.output = nn.LSTM(64, 128, 2, batch_first=True), nn.Linear(128, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.convolutions(x)
        x = x * (self.channel(x.mean(2)) + self.channel(x.amax(2))).sigmoid()[..., None]
        x = x * self.spatial(torch.stack([x.amax(1), x.mean(1)], 1)).sigmoid()
        return self.output(self.lstm(self.pool(x).transpose(1, 2))[0][:, -1])[:, 0]


class PlainTransformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(0.1), nn.Linear(77, 64))
        self.core = nn.Transformer(32, 2, 6, 6, 64, 0, "gelu", batch_first=True, norm_first=True)
        self.output = nn.Linear(32, 1)
        self.positions = sinusoids(10, 32, 10_000)
        self.mask = self.core.generate_square_subsequent_mask(10)

    def forward(self, x: Tensor) -> Tensor:
        source, queries = (half + self.positions for half in self.embed(x).chunk(2, -1))
        return self.output(self.core(source, queries, tgt_mask=self.mask)[:, -1])[:, 0]


def recipe(steps: int, batch_size: int) -> Recipe:
    keys = {"learning_rate": 0.002, "schedule": "cosine", "weight_decay": 0}
    return Recipe(epochs=1e6, max_steps=steps, batch_size=batch_size, **keys)


def plain_fits(build: Callable[[], nn.Module], data: TensorDataset, how: Recipe, fits: int) -> list:
    networks = []
    for seed in range(fits):
        torch.manual_seed(seed)
        network, step = build(), 0
        optimiser = torch.optim.Adam(network.parameters())
        loader = DataLoader(data, how.batch_size, shuffle=True, drop_last=True)
        while step < how.max_steps:
            for x, y in loader:
                optimiser.param_groups[0]["lr"] = learning_rate(how, (step + 0.5) / how.max_steps)
                optimiser.zero_grad()
                nn.functional.mse_loss(network(x), y).backward()
                optimiser.step()
                if (step := step + 1) == how.max_steps:
                    break
        networks.append(network.eval())
    return networks


def our_fits(variant: Variant, lives: list[Life], how: Recipe, fits: int) -> list:
    count = sum(len(life.table) for life in lives)
    jobs = [FitJob(str(seed), variant, how, seed, lives, count, 1, []) for seed in range(fits)]
    return list(in_parallel(fit, jobs, len(jobs)))


def compare(model: str, kind: str, steps: int, batch_size: int, fits: int) -> None:
    tables = [extract_features(read_recording(f), kind, FEATURES[kind]) for f in bearing_folders()]
    lives = [
        Life(Bearing(name=t.name, failed=True, life_s=t.age_s[-1], interval_s=10), t)
        for t in tables
    ]
    labels = np.concatenate([life.bearing.rul_fraction(life.table.age_s) for life in lives])
    options = model_class(model).Options()
    scaler = Scaler.fit(np.concatenate([table.values for table in tables]), options.scaling)
    windows = [scaler.apply(t.values)[window_rows(len(t), window=options.window)] for t in tables]
    data = TensorDataset(torch.tensor(np.concatenate(windows)), torch.tensor(labels).float())

    def error(predictions: list[np.ndarray]) -> float:
        return float(np.sqrt(np.mean((np.clip(predictions, 0, 1) - labels) ** 2, axis=1)).mean())

    how = recipe(steps, batch_size)
    variant = Variant(model=model, features=kind, protocols=["holdout"])
    ours_s, results = timed(our_fits, variant, lives, how, fits)
    models = [restore(model, result.options, result.state) for result in results]
    ours = error([np.concatenate([m.predict(t)["rul_fraction"] for t in tables]) for m in models])

    build = PlainCbamCnnLstm if model == "cnn_lstm" else PlainTransformer
    plain_s, networks = timed(plain_fits, build, data, how, fits)
    with torch.no_grad():
        plain = error([torch.cat([*map(n, data.tensors[0].split(256))]).numpy() for n in networks])
    print(f"{fits} fits of {model}, {steps} steps of batch {batch_size}")
    print(f"  plain {plain_s:6.1f} s  training RMSE {plain:.3f}")
    print(f"  ours  {ours_s:6.1f} s  training RMSE {ours:.3f}  {plain_s / ours_s:.2f}x as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=6)
    warnings.filterwarnings("ignore", "enable_nested_tensor")
    fits = parser.parse_args().fits
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # imports torch's compiler
    torch.set_num_threads(worker_count())
    os.environ.update(ONE_THREAD)  # for our workers, as in a stage
    compare("cnn_lstm", "fft", 300, 128, fits)
    compare("transformer", "emd", 300, 32, fits)
