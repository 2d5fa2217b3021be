"""Paper A: convolutions over one spectrum, attention, and an LSTM along the frequency axis.

Maps are held as (batch, channels, 1, bins), channels last, which CPUs convolve fastest.
"""

import math
from typing import Literal, Self

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from bearing_rul.models.network import Network, NetworkOptions
from bearing_rul.models.scaler import Scaling

CHANNELS = 64


class CnnLstmOptions(NetworkOptions):
    window: int = Field(default=1, ge=1, le=1)
    scaling: Scaling = "linear"
    attention: Literal["none", "eca", "cbam"] = "cbam"
    convolutions: int = Field(default=3, ge=3, le=6)
    stride: int = Field(default=2, ge=1, le=16)  # of the first convolution
    pool: int = Field(default=4, ge=2, le=8)
    hidden: int = Field(default=128, ge=1, le=2048)
    layers: int = Field(default=2, ge=1, le=8)


class Cbam(nn.Module):
    """Channel attention, then spatial attention (Woo et al., 2018)."""

    def __init__(self, reduction: int = 16, kernel: int = 7) -> None:
        super().__init__()
        self.channel = nn.Sequential(
            nn.Linear(CHANNELS, CHANNELS // reduction, bias=False),
            nn.ReLU(),
            nn.Linear(CHANNELS // reduction, CHANNELS, bias=False),
        )
        self.spatial = nn.Conv2d(2, 1, (1, kernel), padding="same", bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        weights = self.channel(maps.mean((2, 3))) + self.channel(maps.amax((2, 3)))
        maps = maps * weights.sigmoid()[..., None, None]
        profile = torch.stack([maps.amax(1), maps.mean(1)], dim=1)
        return maps * self.spatial(profile).sigmoid()


class Eca(nn.Module):
    """Channel attention from each channel's neighbours (Wang et al., 2020)."""

    def __init__(self, kernel: int = 3) -> None:
        super().__init__()
        self.mix = nn.Conv1d(1, 1, kernel, padding="same", bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        weights = self.mix(maps.mean((2, 3))[:, None])[:, 0]
        return maps * weights.sigmoid()[..., None, None]


def _convolution(inputs: int, filters: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    # Batch norm would cancel a bias.
    return [
        nn.Conv2d(inputs, filters, (1, kernel), (1, stride), bias=False),
        nn.BatchNorm2d(filters),
    ]


class CnnLstm(Network):
    Options = CnnLstmOptions
    features = ("fft",)

    @classmethod
    def build(cls, options: CnnLstmOptions, shape: tuple[int, ...]) -> Self:
        """Each sensor's spectrum is an input channel of the first convolution."""
        return cls(options, shape[-1], spectra=math.prod(shape[:-1]))

    def __init__(self, options: CnnLstmOptions, inputs: int, spectra: int = 1) -> None:
        super().__init__()
        self.shape = (spectra, 1, inputs)
        pool = nn.MaxPool2d((1, options.pool), ceil_mode=True)
        # Pooling before ReLU gives the same values as after it, for less work.
        layers = [*_convolution(spectra, 16, 32, options.stride), pool, nn.ReLU()]
        layers += [*_convolution(16, 32, 10), pool, nn.ReLU()]
        layers += [*_convolution(32, CHANNELS, 10), nn.ReLU()]
        for _ in range(options.convolutions - 3):
            layers += [nn.ZeroPad2d((4, 5, 0, 0)), *_convolution(CHANNELS, CHANNELS, 10), nn.ReLU()]
        layers += [{"none": nn.Identity, "eca": Eca, "cbam": Cbam}[options.attention](), pool]
        self.convolutions = nn.Sequential(*layers).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.lstm = nn.LSTM(CHANNELS, options.hidden, options.layers, batch_first=True)
        self.output = nn.Linear(options.hidden, 1)
        # A short spectrum is padded until two positions are left after the third convolution.
        first_outputs = (11 * options.pool + 9) * options.pool
        self.padding = max(options.stride * (first_outputs - 1) + 32 - inputs, 0)

    def forward(self, windows: Tensor) -> Tensor:
        spectra = functional.pad(windows.view(len(windows), *self.shape), (0, self.padding))
        maps = self.convolutions(spectra.contiguous(memory_format=torch.channels_last))
        sequence, _ = self.lstm(maps[:, :, 0].transpose(1, 2))
        return self.output(sequence[:, -1])
