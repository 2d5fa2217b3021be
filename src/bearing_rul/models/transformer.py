"""Paper B's encoder-decoder Transformer, and its CNN-Transformer comparison model.

Each position of a window carries a loss, and only the last one predicts. So no prediction sees a
later snapshot, with or without a mask. The decoder's queries are made from the features: the labels
that the paper feeds it would hand over the answer.
"""

from typing import Literal, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn

from bearing_rul.models.network import Network, NetworkOptions

# Up to this window, plain products are twice as fast as torch's blocked kernel. Past it, that
# kernel saves the memory of the scores.
SHORT_WINDOW = 32


class TransformerOptions(NetworkOptions):
    width: int = Field(default=32, ge=2, le=2048, multiple_of=2)
    heads: int = Field(default=2, ge=1)
    layers: int = Field(default=6, ge=1, le=24)  # in the encoder, and as many in the decoder
    norm: Literal["pre", "post"] = "pre"
    activation: Literal["gelu", "relu"] = "gelu"
    masked_encoder: bool = True  # paper B masks only the decoder's attention to itself
    dropout: float = Field(default=0.1, ge=0, lt=1)  # of the input features
    position_base: float = Field(default=10000, gt=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"heads ({self.heads}) must divide width ({self.width})")
        return self


def sinusoids(length: int, width: int, base: float) -> Tensor:
    """(length, width): sin and cos, in turn, of position / base ** (2 i / width)."""
    angles = torch.arange(length)[:, None] / base ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


class Attention(nn.Module):
    """Multi-head attention over (window * batch, width) tokens.

    With time first, each head of each window is a view of the tokens, and needs no copy.
    """

    mask: Tensor

    def __init__(self, options: TransformerOptions, *, causal: bool) -> None:
        super().__init__()
        self.window, self.size = options.window, options.width // options.heads
        self.causal = causal
        self.query = nn.Linear(options.width, options.width)
        self.key_value = nn.Linear(options.width, 2 * options.width)
        self.output = nn.Linear(options.width, options.width)
        mask = torch.full((self.window, self.window), -torch.inf if causal else 0.0)
        self.register_buffer("mask", mask.tril(-1), persistent=False)  # (key, query)

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> Tensor:
        source = tokens if memory is None else memory
        halves = zip(self.key_value.weight.chunk(2), self.key_value.bias.chunk(2), strict=True)
        key, value = (self._heads(nn.functional.linear(source, *half)) for half in halves)
        mixed = self._mix(self._heads(self.query(tokens)), key, value)
        return self.output(mixed.transpose(0, 1).reshape(tokens.shape))

    def _heads(self, tokens: Tensor) -> Tensor:
        """(batch * heads, window, size)."""
        return tokens.view(self.window, -1, self.size).transpose(0, 1)

    def _mix(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        if self.window > SHORT_WINDOW:
            return nn.functional.scaled_dot_product_attention(
                query[None], key[None], value[None], is_causal=self.causal
            )[0]
        scores = torch.baddbmm(self.mask, key, query.transpose(1, 2), alpha=self.size**-0.5)
        # A softmax along the first axis fills the CPU's vectors, which a short last axis does not.
        weights = scores.transpose(0, 1).softmax(0)  # (key, batch * heads, query)
        return torch.bmm(weights.permute(1, 2, 0), value)


class Residual(nn.Module):
    """A sub-layer with its skip connection, and layer norm before or after."""

    def __init__(self, inner: nn.Module, options: TransformerOptions) -> None:
        super().__init__()
        self.inner, self.norm = inner, nn.LayerNorm(options.width)
        self.before = options.norm == "pre"

    def forward(self, tokens: Tensor, *memory: Tensor) -> Tensor:
        if self.before:
            return tokens + self.inner(self.norm(tokens), *memory)
        return self.norm(tokens + self.inner(tokens, *memory))


class Stack(nn.Module):
    """An encoder or, where it attends to a memory, a decoder."""

    positions: Tensor

    def __init__(self, options: TransformerOptions, *, decoder: bool) -> None:
        super().__init__()
        width, count = options.width, options.layers
        activation = {"gelu": nn.GELU, "relu": nn.ReLU}[options.activation]

        def feed_forward() -> nn.Module:
            return nn.Sequential(
                nn.Linear(width, 2 * width), activation(), nn.Linear(2 * width, width)
            )

        def attention(*, causal: bool) -> nn.Module:
            return Residual(Attention(options, causal=causal), options)

        masked = options.masked_encoder
        self.attend = nn.ModuleList(attention(causal=masked or decoder) for _ in range(count))
        self.cross_attend = nn.ModuleList(attention(causal=masked) for _ in range(count * decoder))
        self.feed = nn.ModuleList(Residual(feed_forward(), options) for _ in range(count))
        self.norm = nn.LayerNorm(width) if options.norm == "pre" else nn.Identity()
        positions = sinusoids(options.window, width, options.position_base)
        self.register_buffer("positions", positions, persistent=False)

    def forward(self, embedded: Tensor, memory: Tensor | None = None) -> Tensor:
        """(batch, window, width) to (window * batch, width) tokens."""
        tokens = (embedded + self.positions).transpose(0, 1).flatten(0, 1)
        for layer, (attend, feed) in enumerate(zip(self.attend, self.feed, strict=True)):
            tokens = attend(tokens)
            if memory is not None:
                tokens = self.cross_attend[layer](tokens, memory)
            tokens = feed(tokens)
        return self.norm(tokens)


class Transformer(Network):
    Options = TransformerOptions

    def __init__(self, options: TransformerOptions, inputs: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(options.dropout)
        self.embed = nn.Linear(inputs, 2 * options.width)
        self.encoder, self.decoder = Stack(options, decoder=False), Stack(options, decoder=True)
        self.output = nn.Linear(options.width, 1)

    def forward(self, windows: Tensor) -> Tensor:
        source, queries = self.embed(self.dropout(windows)).chunk(2, dim=-1)
        tokens = self.decoder(queries, self.encoder(source))
        return self.output(tokens).view(windows.shape[1], -1).T


class CnnTransformer(Network):
    """Two causal convolutions over time, then a Transformer encoder."""

    Options = TransformerOptions

    def __init__(self, options: TransformerOptions, inputs: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            nn.Dropout(options.dropout),
            *(nn.ZeroPad1d((2, 0)), nn.Conv1d(inputs, options.width, 3), nn.ReLU()),
            *(nn.ZeroPad1d((2, 0)), nn.Conv1d(options.width, options.width, 3)),
        )
        self.encoder = Stack(options, decoder=False)
        self.output = nn.Linear(options.width, 1)

    def forward(self, windows: Tensor) -> Tensor:
        embedded = self.convolutions(windows.transpose(1, 2)).transpose(1, 2)
        return self.output(self.encoder(embedded)).view(windows.shape[1], -1).T
