"""A log-normal law of lifetimes, from bearings that failed, those that did not, or a rated life."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import scipy  # loads a subpackage on its first use
from pydantic import PositiveFloat

from bearing_rul.core.bearing import Bearing, Lifetimes
from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import Settings


class LawOptions(Settings):
    # What is assumed of the standard deviation of log life until failures say otherwise. Rolling
    # bearings have Weibull slopes of 1.1 to 2.5, which is a standard deviation of 1.2 to 0.5.
    spread: PositiveFloat = 0.7
    spread_doubt: PositiveFloat = 0.6  # the standard deviation of the logarithm of that
    prior_failures: PositiveFloat = 2  # about as many failures as that assumption is worth
    rated_failures: PositiveFloat = 3  # as many as a rated life is worth


class LifetimeLaw(NamedTuple):
    """The log life of a further bearing: Student's t, so that few failures give a wide law."""

    location: float
    scale: float
    freedom: float

    @classmethod
    def fit(cls, bearings: Sequence[Bearing], options: LawOptions) -> Self:
        lived = [bearing for bearing in bearings if bearing.life_s > 0]
        failed_s = tuple(bearing.life_s for bearing in lived if bearing.failed)
        if not failed_s:
            names = ", ".join(bearing.name for bearing in bearings)
            raise InputError(f"lifetimes cannot be learned: none of these has failed: {names}")
        replaced_s = tuple(bearing.life_s for bearing in lived if not bearing.failed)
        return cls.given(Lifetimes(failed_s=failed_s, replaced_s=replaced_s), options)

    @classmethod
    def given(cls, known: Lifetimes, options: LawOptions) -> Self:
        """A bearing that has not failed counts as a life of at least its age."""
        failed, replaced = np.log(known.failed_s), np.log(known.replaced_s)
        rated_weight = options.rated_failures if known.rated_life_s else 0
        rated = _rated_location(known.rated_life_s, options) if known.rated_life_s else 0
        centre = np.mean([*failed, *replaced] or [rated])

        def cost(point: np.ndarray) -> float:
            location, log_spread = centre + point[0], point[1]
            spread = np.exp(log_spread)
            prior = ((log_spread - np.log(options.spread)) / options.spread_doubt) ** 2
            squares = ((failed - location) ** 2).sum() + rated_weight * (rated - location) ** 2
            # One life, or the rated one, is spent on the location, as in the sample variance.
            spare = len(failed) - (not rated_weight)
            outlived = scipy.special.log_ndtr((location - replaced) / spread).sum()
            return (prior + squares / spread**2) / 2 + spare * log_spread - outlived

        shift, log_spread = scipy.optimize.minimize(cost, [0.0, np.log(options.spread)]).x
        return cls._predictive(
            centre + shift, np.exp(log_spread), len(failed) + rated_weight, options
        )

    @classmethod
    def _predictive(
        cls, location: float, spread: float, failures: float, options: LawOptions
    ) -> Self:
        scale = spread * np.sqrt(1 + 1 / failures)
        return cls(float(location), float(scale), float(failures - 1 + options.prior_failures))

    @property
    def median_s(self) -> float:
        return float(np.exp(self.location))

    def failure_within(self, age_s: np.ndarray, within_s: np.ndarray) -> np.ndarray:
        """The chance of failure within each time, having reached each age: (ages, times)."""
        alive = np.maximum(self.survival(age_s), 1e-300)[:, None]
        return 1 - self.survival(age_s[:, None] + within_s) / alive

    def survival(self, age_s: np.ndarray) -> np.ndarray:
        """The probability of outliving each age."""
        with np.errstate(divide="ignore"):
            return scipy.special.stdtr(self.freedom, (self.location - np.log(age_s)) / self.scale)

    def plausibility(self, life_s: np.ndarray) -> np.ndarray:
        """The density of each log life, relative to that of the median."""
        z = (np.log(life_s) - self.location) / self.scale
        return (1 + z**2 / self.freedom) ** (-(self.freedom + 1) / 2)

    def remaining_s(self, age_s: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Quantiles of the life left at each age: (n,), (levels,) -> (n, levels)."""
        beyond = np.maximum(self.survival(age_s), 1e-200)[:, None] * (1 - levels)
        log_life = self.location - self.scale * scipy.special.stdtrit(self.freedom, beyond)
        return np.maximum(np.exp(np.minimum(log_life, 100)) - age_s[:, None], 0)


def _rated_location(rated_life_s: float, options: LawOptions) -> float:
    """Of the law that nine bearings in ten outlive the rated life under."""
    law = LifetimeLaw._predictive(0, options.spread, options.rated_failures, options)
    return float(np.log(rated_life_s) + law.scale * scipy.special.stdtrit(law.freedom, 0.9))
