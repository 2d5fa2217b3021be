"""What a run's scores were measured on."""

from pydantic import ConfigDict

from bearing_rul.core.settings import Settings


class RunFacts(Settings):
    """The part of run.json that goes with every table. The defaults are those of version 0.1.0."""

    model_config = ConfigDict(extra="ignore")

    dataset: str
    budget: str
    simulated: bool = False
    label: str = "linear"
    channel: str = "horizontal"
    channels: tuple[str, ...] = ()
    score_on: str | None = None
    knows_age: tuple[str, ...] | None = None  # none where it was not recorded

    @property
    def all_channels(self) -> tuple[str, ...]:
        return self.channels or (self.channel,)

    @property
    def source(self) -> str:
        if not self.score_on:
            return "SIMULATED data" if self.simulated else self.dataset
        warning = ", with SIMULATED data" if self.simulated else ""
        return f"{self.dataset}, scored on {self.score_on}{warning}"

    def __str__(self) -> str:
        return f"{self.source}, budget {self.budget}, {self.label} label"
