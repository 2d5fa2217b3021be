"""Small made-up feature tables, with wear that a model can learn."""

import numpy as np

from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.core.recording import FeatureTable


def make_life(name="a", count=60, width=12, *, seed=0, kind="emd"):
    rng = np.random.default_rng(seed)
    wear = np.linspace(0, 1, count)[:, None]
    values = np.exp(2 * wear * np.linspace(-1, 1, width) + rng.normal(0, 0.2, (count, width)))
    table = FeatureTable(
        name=name,
        sample_rate_hz=25600.0,
        number=np.arange(count) + 1,
        age_s=np.arange(count) * 10.0,
        quality=np.full(count, "ok"),
        values=values.astype(np.float32),
        kind=kind,
        settings={},
        samples=2560,
    )
    return Life(Bearing(name=name, failed=True, life_s=(count - 1) * 10.0, interval_s=10), table)
