"""A rolling bearing's dimensions, and the rates at which a defect on each part is struck."""

import math
from typing import Any, Self

from pydantic import Field, model_validator

from bearing_rul.core.settings import Settings


class Geometry(Settings):
    """Given by key, as a list, or as the text `BALLS,BALL_MM,PITCH_MM[,ANGLE_DEG]`.

    The frequencies are orders (multiples of shaft speed), for a turning inner race, a fixed outer
    race and no slip.
    """

    balls: int = Field(ge=3, le=200)  # in one row
    ball_mm: float = Field(gt=0)
    pitch_mm: float = Field(gt=0)
    angle_deg: float = Field(default=0.0, ge=0, le=90)

    @model_validator(mode="before")
    @classmethod
    def _name_the_numbers(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",")]
        if not isinstance(value, list | tuple):
            return value
        if len(value) not in (3, 4):
            raise ValueError("expected BALLS,BALL_MM,PITCH_MM[,ANGLE_DEG], such as 8,7.92,34.55")
        return dict(zip(cls.model_fields, value, strict=False))

    @model_validator(mode="after")
    def _balls_fit(self) -> Self:
        # Neighbours' centres are a chord apart. The 5 % lets rounded sizes of a full row pass.
        if self.ball_mm > 1.05 * self.pitch_mm * math.sin(math.pi / self.balls):
            raise ValueError(
                f"{self.balls} balls of {self.ball_mm:g} mm do not fit on a pitch diameter of "
                f"{self.pitch_mm:g} mm (count the balls of one row)"
            )
        return self

    @property
    def cage(self) -> float:
        """Fundamental train frequency (FTF): (1 - r) / 2, with r = ball / pitch x cos(angle)."""
        return (1 - self._ratio) / 2

    @property
    def outer_race(self) -> float:
        """Ball pass frequency of the outer race (BPFO): balls x (1 - r) / 2."""
        return self.balls * self.cage

    @property
    def inner_race(self) -> float:
        """Ball pass frequency of the inner race (BPFI): balls x (1 + r) / 2."""
        return self.balls - self.outer_race

    @property
    def ball(self) -> float:
        """Ball spin frequency (BSF): pitch / ball x (1 - r²) / 2. A defect strikes twice a spin."""
        return self.pitch_mm / self.ball_mm * (1 - self._ratio**2) / 2

    @property
    def _ratio(self) -> float:
        return self.ball_mm / self.pitch_mm * math.cos(math.radians(self.angle_deg))
