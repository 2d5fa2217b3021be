import numpy as np
import pytest

from bearing_rul.synthesis.subsample import Subsample, kept_rows, nearest_kept


@pytest.mark.parametrize("fraction", [0.001, 0.15, 0.5, 0.99, 1.0])
def test_the_share_is_kept_and_spread_over_the_life(fraction):
    for count in [*range(2, 40), 871, 2803]:
        rows = kept_rows(count, "a", Subsample(fraction=fraction, seed=count))
        assert len(rows) == max(2, round(fraction * count))
        gaps = np.diff([-1, *rows, count])
        assert gaps.min() >= 1
        assert gaps.max() <= 2 * count / len(rows) + 1


def test_a_single_snapshot_is_kept():
    assert list(kept_rows(1, "a", Subsample(fraction=0.15, seed=0))) == [0]


def test_the_rows_depend_on_the_name_and_the_seed_alone():
    def rows(name, seed):
        return list(kept_rows(200, name, Subsample(fraction=0.15, seed=seed)))

    assert rows("a", 0) == rows("a", 0)
    assert rows("b", 0) != rows("a", 0) != rows("a", 1)


def test_nearness_is_in_age():
    age_s = np.array([0.0, 1, 2, 3, 50, 90, 100])
    assert list(nearest_kept(age_s, np.array([1, 5]))) == [1, 1, 1, 1, 5, 5, 5]
