import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bearing_rul.evaluation.paired import paired_gain, ratio_interval


def test_with_one_seed_the_interval_is_the_paired_t_interval():
    own, other = np.random.default_rng(0).lognormal(0, 0.2, (2, 5, 1))
    paired = stats.ttest_rel(own[:, 0] / own.mean(), other[:, 0] / other.mean())
    ratio, *limits = ratio_interval(own, other)
    assert np.log(np.array(limits) / ratio) == pytest.approx(paired.confidence_interval())


@pytest.mark.parametrize("shape", [(3, 2), (3, 3), (7, 3), (11, 5)])
@pytest.mark.parametrize("spreads", [(0.2, 0, 0.05), (0.02, 0.1, 0.02), (0.1, 0.1, 0.1)])
def test_the_interval_holds_the_truth_whether_bearings_or_seeds_vary(shape, spreads):
    rng, held = np.random.default_rng(1), []
    for _ in range(600):
        sizes = (2, shape[0], 1), (2, 1, shape[1]), (2, *shape)
        own, other = np.exp(sum(rng.normal(0, *pair) for pair in zip(spreads, sizes, strict=True)))
        _, low, high = ratio_interval(0.8 * own, other)
        held.append(low < 0.8 < high)
    assert np.mean(held) > 0.92


def test_a_gain_pairs_by_name_and_leaves_out_what_only_one_variant_scored():
    errors = {"b1": 0.1, "b2": 0.4, "b3": 0.9}
    rows = [("own", name, seed, 0.8 * error) for name, error in errors.items() for seed in (0, 1)]
    rows += [("other", name, seed, errors[name]) for name in ("b2", "b1") for seed in (2, 1, 0)]
    table = pd.DataFrame(rows, columns=["variant", "bearing", "seed", "rmse"])
    assert paired_gain(table, "own", "other") == pytest.approx((0.2, 0.2, 0.2, 2, 2))
    assert np.isnan(paired_gain(table, "own", "absent").gain)
