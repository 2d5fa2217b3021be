"""The LSGAN's settings, apart from the networks so that checking them loads no torch."""

from pydantic import Field

from bearing_rul.core.settings import Settings
from bearing_rul.synthesis.subsample import Subsample


class Lsgan(Settings):
    latent: int = Field(ge=1, le=1024)
    width: int = Field(ge=1, le=4096)
    dropout: float = Field(ge=0, lt=1)
    batch_size: int = Field(ge=1, le=4096)
    learning_rate: float = Field(gt=0, le=1)


class LsganBudget(Settings):
    """`budgets.<budget>.lsgan` in params.yaml."""

    steps: int = Field(ge=1)


class Synthesis(Subsample):
    """`synthesize` in params.yaml."""

    lsgan: Lsgan
