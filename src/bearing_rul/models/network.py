"""What every neural model shares: its contract, its windows and its way to predict."""

import math
from typing import Any, ClassVar, Self

import numpy as np
import torch
from pydantic import Field
from torch import nn

from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.settings import Settings
from bearing_rul.models.contract import Columns, IgnoresAge, Neural
from bearing_rul.models.scaler import Scaler, Scaling
from bearing_rul.models.state import State, flatten, unflatten

# Every batch is padded to this size, so a row's result never depends on how many rows follow.
PREDICTION_BATCH = 128


class NetworkOptions(Settings):
    window: int = Field(default=10, ge=1, le=512)  # snapshots, the current one included
    scaling: Scaling = "log"


class Network(nn.Module, Neural):
    """Built as `Subclass(options, inputs)`, where `inputs` counts one snapshot's features.

    `forward` takes (batch, window, inputs) and returns (batch, k): `rul_fraction` at the window's
    last k positions. All k are trained; only the last is used to predict.
    """

    Options: ClassVar[type[NetworkOptions]] = NetworkOptions
    features: ClassVar[tuple[str, ...]] = ("emd", "fft")  # and any kind that a project adds

    @classmethod
    def build(cls, options: Any, shape: tuple[int, ...]) -> Self:
        """For features of this `FeatureTable.shape`."""
        return cls(options, math.prod(shape))

    @classmethod
    def arrange(cls, values: np.ndarray, shape: tuple[int, ...]) -> torch.Tensor:
        """A table's rows, as `forward` takes each."""
        return torch.from_numpy(values)

    @classmethod
    def restore(cls, options: NetworkOptions, state: State) -> "TrainedNetwork":
        shape = tuple(state["shape"].tolist())
        network = cls.build(options, shape)
        network.load_state_dict({k: torch.tensor(state[f"net.{k}"]) for k in network.state_dict()})
        scaler, stride = unflatten(Scaler, "scaler", state), int(state["stride"])
        return TrainedNetwork(network, scaler, shape=shape, window=options.window, stride=stride)


class ShapedNetwork(Network):
    """Built as `Subclass(options, shape)`, and `forward` takes (batch, window, *shape).

    The shape is (channels, features), or (channels, height, width) for a kind that is an image.
    """

    @classmethod
    def build(cls, options: Any, shape: tuple[int, ...]) -> Self:
        return cls(options, shape)

    @classmethod
    def arrange(cls, values: np.ndarray, shape: tuple[int, ...]) -> torch.Tensor:
        return torch.from_numpy(values).view(len(values), *shape)


def window_rows(count: int, *, window: int, stride: int = 1) -> np.ndarray:
    """(count, window) row numbers: each window ends at its own row; the first row pads."""
    return np.maximum(np.arange(count)[:, None] - stride * np.arange(window)[::-1], 0)


class TrainedNetwork(IgnoresAge):
    def __init__(
        self, network: Network, scaler: Scaler, *, shape: tuple[int, ...], window: int, stride: int
    ) -> None:
        self.network, self.scaler = network.cpu().eval(), scaler
        self.shape, self.window, self.stride = shape, window, stride
        weights = {f"net.{name}": tensor.numpy() for name, tensor in network.state_dict().items()}
        self.state = flatten(shape=shape, stride=stride, scaler=scaler) | weights

    @torch.inference_mode()
    def predict(self, table: FeatureTable) -> Columns:
        values = self.network.arrange(self.scaler.apply(table.values), self.shape)
        rows = window_rows(len(table), window=self.window, stride=self.stride)
        rows = np.pad(rows, ((0, -len(rows) % PREDICTION_BATCH), (0, 0)))
        batches = torch.from_numpy(rows).split(PREDICTION_BATCH)
        outputs = torch.cat([self.network(values[batch])[:, -1] for batch in batches])
        return {"rul_fraction": outputs[: len(table)].clamp(0, 1).double().numpy()}
