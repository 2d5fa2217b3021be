"""A regression whose errors follow a logistic law. Its location and log scale are both linear."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # loads a subpackage on its first use


class LogisticLaw(NamedTuple):
    """One a row."""

    location: np.ndarray  # (n, 1)
    scale: np.ndarray  # (n, 1)

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        return self.location + self.scale * scipy.special.logit(levels)

    def below(self, values: np.ndarray) -> np.ndarray:
        # SciPy's `expit` would add a fifth to the time of a first forecast, to be imported.
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp((self.location - values) / self.scale))


class Regression(NamedTuple):
    """Inputs are (n, k). Column 0 is 1, and the scale reads only that and column 1."""

    location: np.ndarray  # (k,)
    log_scale: np.ndarray  # (2,)

    @classmethod
    def fit(cls, inputs: np.ndarray, target: np.ndarray, ridge: float) -> Self:
        """By maximum likelihood, with a ridge penalty on all but the two intercepts."""
        width = inputs.shape[1]
        penalty = ridge * np.r_[0, np.ones(width - 1), 0, 1]

        def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_scale = inputs[:, :2] @ weights[width:]
            z = (target - inputs @ weights[:width]) * np.exp(-log_scale)
            loss = np.mean(log_scale + z + 2 * np.logaddexp(0, -z))
            slope = np.tanh(z / 2)
            gradient = np.r_[
                -(slope * np.exp(-log_scale)) @ inputs, (1 - slope * z) @ inputs[:, :2]
            ]
            return loss + penalty @ weights**2, gradient / len(target) + 2 * penalty * weights

        weights = scipy.optimize.minimize(cost, np.zeros(width + 2), jac=True, tol=1e-8).x
        return cls(weights[:width], weights[width:])

    def widened(self, factor: float) -> Self:
        return self._replace(log_scale=self.log_scale + np.log([factor, 1]))

    def predict(self, inputs: np.ndarray) -> LogisticLaw:
        # Not matrix products, whose rounding depends on the number of rows.
        location = (inputs * self.location).sum(axis=1, keepdims=True)
        log_scale = (inputs[:, :2] * self.log_scale).sum(axis=1, keepdims=True)
        return LogisticLaw(location, np.exp(log_scale))
