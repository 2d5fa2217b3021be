import numpy as np
import pytest
from lives import make_life

from bearing_rul.core.errors import InputError
from bearing_rul.synthesis.subsample import Subsample, kept_rows
from bearing_rul.training.examples import example, scoring_stride
from bearing_rul.training.protocols import Roster, Split, folds
from bearing_rul.training.settings import Recipe

ROSTER = Roster("rig", dict.fromkeys("abcde", True) | {"running": False}, unused=("z",))
SPLIT = Split(learning=("a", "b", "c", "z"), leave_one_out=("a", "d"))


def sides(protocol):
    return [("".join(f.training), "".join(f.scored)) for f in folds(protocol, ROSTER, SPLIT)]


def test_each_protocol_trains_and_scores_what_it_says():
    assert sides("holdout") == [("abcrunning", "de")]
    assert sides("leave_one_out") == [("drunning", "a"), ("arunning", "d")]
    assert sides("development") == [("bcrunning", "a"), ("acrunning", "b"), ("abrunning", "c")]
    assert [scored for _, scored in sides("leave_one_out_all")] == list("abcde")


@pytest.mark.parametrize(
    ("learning", "message"),
    [
        (("a", "q"), "no bearing named 'q'"),
        (("a", "z"), "needs 2"),
        (tuple("abcde"), "none to score"),
    ],
)
def test_a_split_that_cannot_work_is_named(learning, message):
    with pytest.raises(InputError, match=rf"splits\.rig\.learning.*{message}"):
        folds("holdout", ROSTER, Split(learning=learning, leave_one_out=None))


def test_few_sample_regimes_see_only_the_kept_snapshots():
    bearing, table = vars(make_life(count=100)).values()
    subsample = Subsample(fraction=0.15, seed=0)
    kept = kept_rows(100, bearing.name, subsample)
    few, filled = (
        example(bearing, r, subsample, real=table, bands=table) for r in ("few", "filled")
    )
    assert np.array_equal(few.life.table.values, table.values[kept])
    assert np.array_equal(few.life.table.age_s, table.age_s[kept])
    assert np.array_equal(
        np.unique(filled.life.table.values, axis=0), np.unique(table.values[kept], axis=0)
    )
    assert np.array_equal(filled.life.table.age_s, table.age_s)
    assert len(few.bands) == len(filled.bands) == 15
    assert [scoring_stride(r, subsample) for r in ("few", "filled", "lsgan")] == [7, 1, 1]


def test_epochs_set_the_steps_up_to_a_cap():
    keys = {"batch_size": 128, "learning_rate": 1e-3, "schedule": "constant", "weight_decay": 0}
    assert Recipe(epochs=100, max_steps=None, **keys).steps(1280) == 1000
    assert Recipe(epochs=100, max_steps=300, **keys).steps(1280) == 300


def test_folds_chooses_which_bearings_are_left_out_and_all_others_still_train():
    split = Split(learning=None, leave_one_out=tuple("abcd"), folds=("c", "a"))
    assert [fold.training for fold in folds("leave_one_out", ROSTER, split)] == [
        ("b", "c", "d", "running"),
        ("a", "b", "d", "running"),
    ]
    with pytest.raises(InputError, match=r"splits\.rig\.folds: 'e' is not one of"):
        folds("leave_one_out", ROSTER, split.model_copy(update={"folds": ("e",)}))


def conditioned(conditions):
    return ROSTER._replace(conditions=dict(zip(ROSTER.failures, conditions, strict=True)))


def test_cross_condition_trains_on_no_bearing_of_the_scored_condition():
    assert folds("cross_condition", conditioned("xxyyyx"), SPLIT) == [
        ("x", ("c", "d", "e"), ("a", "b")),
        ("y", ("a", "b", "running"), ("c", "d", "e")),
    ]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [("xxxxxx", "has 0 outside 'x'"), ("xxxxyy", "has 1 outside"), ([*"xxyyy", ""], "'running'")],
)
def test_cross_condition_says_what_it_lacks(conditions, message):
    with pytest.raises(InputError, match=message):
        folds("cross_condition", conditioned(conditions), SPLIT)
