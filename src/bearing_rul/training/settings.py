"""Settings of variants and budgets."""

from typing import Any, Literal

from pydantic import Field, field_validator

from bearing_rul.core.bearing import Label
from bearing_rul.core.settings import Settings
from bearing_rul.models.novelty import NoveltyOptions
from bearing_rul.models.registry import MODELS
from bearing_rul.training.protocols import ProtocolName

Regime = Literal["full", "few", "filled", "lsgan"]


class Variant(Settings):
    model: str
    features: str  # a kind
    regime: Regime = "full"
    protocols: tuple[ProtocolName, ...] = Field(min_length=1)
    options: dict[str, Any] = Field(default_factory=dict)  # for the model's own `Options`
    training: dict[str, Any] = Field(default_factory=dict)  # replaces keys of the `Recipe`
    novelty: NoveltyOptions = NoveltyOptions()

    @field_validator("model")
    @classmethod
    def _is_registered(cls, model: str) -> str:
        if model not in MODELS:
            raise ValueError(f"should be one of {', '.join(MODELS)}")
        return model

    @property
    def family(self) -> str:
        """Its key in a budget, and its lists' under `run`. All added kinds share `other`."""
        return self.features if self.features in ("fft", "emd", "bands") else "other"


class Recipe(Settings):
    """How a network is trained. An epoch is one window for each real training snapshot."""

    epochs: float = Field(gt=0)
    max_steps: int | None = Field(ge=1)
    batch_size: int = Field(ge=1, le=65536)
    learning_rate: float = Field(gt=0, le=1)
    schedule: Literal["constant", "cosine"]
    weight_decay: float = Field(ge=0, le=10)

    def steps(self, snapshots: int) -> int:
        steps = max(round(self.epochs * snapshots / self.batch_size), 1)
        return min(steps, self.max_steps or steps)


class Seeds(Settings):
    """How many times each fold of a protocol is fitted."""

    holdout: int = Field(ge=1, le=100)
    leave_one_out: int = Field(ge=1, le=100)
    leave_one_out_all: int = Field(ge=1, le=100)
    development: int = Field(ge=1, le=100)
    cross_condition: int = Field(default=1, ge=1, le=100)
    cross_dataset: int = Field(default=1, ge=1, le=100)


class Switches(Settings):
    seed: int = Field(ge=0, lt=2**31)  # the first; repeats count up from it
    protocol: ProtocolName | None  # replaces every variant's protocols
    label: Label
    final_fit: bool  # whether each variant is also fitted on all bearings, for use
