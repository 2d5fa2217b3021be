"""A small convolutional network for a kind of features that is an image, such as a spectrogram."""

import math

from pydantic import Field
from torch import Tensor, nn

from bearing_rul.models.network import NetworkOptions, ShapedNetwork
from bearing_rul.models.scaler import Scaling

GRID = 4  # the last maps keep this many rows and columns, since a row's place is its frequency


class ImageCnnOptions(NetworkOptions):
    window: int = Field(default=1, ge=1, le=1)
    scaling: Scaling = "log"
    filters: int = Field(default=16, ge=1, le=512)
    layers: int = Field(default=2, ge=1, le=8)


class ImageCnn(ShapedNetwork):
    Options = ImageCnnOptions

    def __init__(self, options: ImageCnnOptions, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.image = (math.prod(shape[:-2]), *shape[-2:])  # channels, height, width
        layers: list[nn.Module] = []
        for inputs in [self.image[0], *[options.filters] * (options.layers - 1)]:
            layers += [nn.Conv2d(inputs, options.filters, 3, stride=2, padding=1), nn.ReLU()]
        self.convolutions = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(GRID), nn.Flatten())
        self.output = nn.Linear(options.filters * GRID**2, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.output(self.convolutions(windows.view(len(windows), *self.image)))
