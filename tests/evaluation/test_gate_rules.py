"""What the gate holds against a run, on made-up results."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gate_runs import NETWORKS, write_fits, write_run
from projects import ROOT

from bearing_rul.core.files import write_json
from bearing_rul.core.tables import write_csv
from bearing_rul.evaluation.gate_findings import judge
from bearing_rul.evaluation.gate_runs import Run
from bearing_rul.reports.comparison import markdown

ALL = dict.fromkeys(NETWORKS, 0.1)


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(rmse, **more):
    """The last one that a test makes is the workspace's."""
    write_run(Path(), rmse, **more)
    return Run.read(Path("metrics"))


def failures(before, after, *accepted):
    judged = judge(before, after, accepted)
    assert judged.passed == (not judged.to_accept)
    assert judge(before, after, [*accepted, *judged.to_accept]).passed
    return judged.to_accept


@pytest.mark.parametrize(
    ("variant", "seed", "rmse", "expected"),
    [
        ("lstm0", 0, 0.074, []),
        ("lstm0", 0, 0.076, ["worse:lstm0"]),
        ("lstm0", 0, 0.034, []),
        ("lstm0", 0, 0.033, ["suspect:lstm0"]),
        ("lstm0", 1, 0.127, []),
        ("lstm0", 1, 0.128, ["worse:lstm0"]),
        ("forecaster", 1, 0.0545, []),
        ("forecaster", 1, 0.0555, ["worse:forecaster"]),
        ("forecaster", 1, 0.045, ["suspect:forecaster"]),
        ("age_only", 1, 0.0509, []),
        ("age_only", 1, 0.0511, ["worse:age_only"]),
        ("age_only", 1, 0.046, []),
        ("age_only", 1, 0.045, ["suspect:age_only"]),
    ],
)
def test_a_variant_may_move_as_far_as_chance_moves_its_kind(variant, seed, rmse, expected):
    assert failures(run({variant: 0.05}), run({variant: rmse}, seeds=[seed])) == expected


@pytest.mark.parametrize(
    ("seed", "rmse", "expected"),
    [
        (0, 0.119, []),
        (0, 0.121, ["worse:networks/all"]),
        (0, 0.083, ["suspect:networks/all"]),
        (1, 0.134, []),
        (1, 0.136, ["worse:networks/all"]),
    ],
)
def test_a_loss_that_all_networks_share_shows_where_no_single_one_does(seed, rmse, expected):
    assert failures(run(ALL), run(dict.fromkeys(ALL, rmse), seeds=[seed])) == expected


@pytest.mark.parametrize(
    ("start", "family"),
    [("cnn_", None), ("transformer", "transformer"), (("cnn0", "cnn1", "cnn2"), "fft")],
)
def test_a_loss_of_one_model_or_kind_of_features_is_named(start, family):
    after = ALL | {name: 0.13 for name in ALL if name.startswith(start)}
    assert failures(run(ALL), run(after)) == ([f"worse:networks/{family}"] if family else [])


def test_one_models_bad_seed_does_not_fail_all_networks():
    unlucky = {name: 0.18 for name in ALL if name.startswith("transformer")}
    assert failures(run(ALL), run(ALL | unlucky, seeds=[1])) == []


def test_a_network_that_clearly_beat_a_baseline_must_still_beat_it():
    assert failures(run({"lstm0": 0.1}), run({"lstm0": 0.144})) == []
    assert failures(run({"lstm0": 0.11}), run({"lstm0": 0.146})) == []
    judged = judge(run({"lstm0": 0.1}), run({"lstm0": 0.146}), [])
    assert "| `lstm0` | **worse**, no longer beats `age_only` |" in markdown(judged)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_committed_networks_cannot_fall_to_age_onlys_score(seed):
    """On a clone with no history too, this fails if such a fall was committed."""
    scores = pd.read_csv(ROOT / "metrics/per_bearing.csv").query("protocol == 'holdout'")
    rmse = scores.groupby("variant")["rmse"].mean()
    ours = ["cnn_lstm", "eca_cnn_lstm", "cbam_cnn_lstm", "transformer_full", "transformer_few"]
    ours += ["transformer_filled", "lsgan_transformer", "transformer_post_ln", "lstm", "bilstm"]
    ours += ["cnn_transformer", "bi_tcn_lstm"]
    before = run(dict(zip(NETWORKS, rmse[ours], strict=True)) | {"age_only": rmse["age_only"]})
    after = run(dict.fromkeys([*NETWORKS, "age_only"], rmse["age_only"]), seeds=[seed])
    assert failures(before, after) == ["worse:networks/all"]


def test_only_the_seeds_that_both_runs_have_are_compared():
    before = run({"lstm0": [0.05, 0.5]}, seeds=[0, 1])
    assert failures(before, run({"lstm0": [0.05, 0.01]}, seeds=[0, 2])) == []
    assert failures(before, run({"lstm0": [0.08, 0.47]}, seeds=[0, 2])) == ["worse:lstm0"]


def test_more_seeds_narrow_the_limit():
    before = run({"lstm0": 0.05}, seeds=range(4))
    assert failures(before, run({"lstm0": 0.079}, seeds=range(4, 8))) == []
    assert failures(before, run({"lstm0": 0.081}, seeds=range(4, 8))) == ["worse:lstm0"]


@pytest.mark.parametrize(
    ("pinball", "coverage", "expected"),
    [
        (0.12, 0.9, []),
        (0.125, 0.85, ["worse:forecaster"]),
        (0.09, 0.85, ["suspect:forecaster"]),
        (0.11, 0.77, []),
        (0.11, 0.7, ["worse:forecaster"]),
        (0.11, 0.95, ["worse:forecaster"]),
        (0.11, 0.0, ["worse:forecaster"]),
    ],
)
def test_a_forecasts_pinball_and_coverage_count(pinball, coverage, expected):
    before = run({"forecaster": 0.06}, forecast=(0.11, 0.85))
    assert failures(before, run({"forecaster": 0.06}, forecast=(pinball, coverage))) == expected


@pytest.mark.parametrize(
    ("rig", "expected"),
    [
        ({"rise_pinball": 0.407, "cost": 1.9}, []),
        ({"rise_pinball": 0.41}, ["worse:general"]),
        ({"rise_pinball": 0.35}, ["suspect:general"]),
        ({"rise_coverage": 0.78}, ["worse:general"]),
        ({"cost": 2.05}, ["worse:general"]),
        ({"cost": np.nan}, ["missing:general"]),
        ({"bearings": 2}, ["bearings"]),
        (None, ["missing:general"]),
    ],
)
def test_the_rigs_are_held_tightly(rig, expected):
    assert failures(run({}, rig={}), run({}, rig=rig)) == expected


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"budget": "paper"}, "budget"),
        ({"dataset": "phm2012", "scored": "de"}, "dataset"),
        ({"score_on": "xjtu_sy"}, "dataset"),
        ({"label": "piecewise"}, "label"),
        ({"channel": "vertical"}, "channels"),
        ({"channels": ["horizontal", "vertical"]}, "channels"),
        ({"scored": "cde"}, "bearings"),
        ({"bearings": [{"name": name, "life_s": 90} for name in "abcde"]}, "bearings"),
    ],
)
def test_another_setting_fails_by_name_and_leaves_only_the_rigs_to_compare(change, name):
    before = run({"forecaster": 0.06}, rig={})
    after = run({"forecaster": 0.6}, rig={"cost": 3}, **change)
    assert failures(before, after) == [name, "worse:general"]


def test_a_base_without_rigs_a_label_or_a_baseline_is_compared():
    today = {"label": "linear", "score_on": None, "channels": ["horizontal"], "rig": {}}
    before = run({"lstm0": 0.1})
    assert failures(before, run({"lstm0": 0.1, "median_life": 0.09}, **today)) == []
    assert failures(before, run({"lstm0": 0.2, "median_life": 0.09}, **today)) == ["worse:lstm0"]


def test_a_variant_that_is_gone_fails():
    assert failures(run({"lstm0": 0.1}), run({"lstm1": 0.1})) == ["missing:lstm0"]


def test_accepting_a_loss_accepts_no_other():
    before, after = run(ALL | {"forecaster": 0.06}), run(ALL | {"forecaster": 0.1, "cnn0": 0.06})
    assert failures(before, after, "worse:networks/all", "suspect:networks/fft") == [
        "worse:forecaster",
        "suspect:cnn0",
    ]


def test_variants_that_become_the_same_fail_once():
    before = run({"cnn0": 0.1, "cnn1": 0.11})
    after = run({"cnn0": 0.1, "cnn1": 0.1})
    after.scores.loc[after.scores["variant"].isin(["cnn0", "cnn1"]), "value"] = 0.1
    assert failures(before, after) == ["twins"]
    assert failures(after, after) == []


def test_weights_that_other_training_bearings_leave_the_same_fail():
    after = run({"cnn0": 0.1})
    write_fits(Path("models/cnn0"), frozen=["attention"])
    assert failures(None, after) == ["untrained:cnn0"]
    assert "weights**: `cnn0: attention`\n" in markdown(judge(None, after, []))


def test_a_rigs_fit_may_not_train_on_a_bearing_of_that_rig():
    after, fit = run({}), Path("models/general/leave_one_rig_out/ims/seed0")
    write_csv(Path("metrics/rigs_per_bearing.csv"), pd.DataFrame({"rig": ["ims"], "bearing": "1"}))
    write_json(fit / "model.json", {"trained_on": [{"name": "phm2012/1"}]})
    assert judge(None, after, []).passed
    write_json(fit / "model.json", {"trained_on": [{"name": "phm2012/1"}, {"name": "ims/1"}]})
    assert judge(None, after, []).leaks == [(fit, ["ims/1"])]


def test_the_report_puts_failures_first_and_folds_small_changes():
    before = run({"a": 0.1, "b": 0.1, "c": 0.1, "d": 0.1})
    after = run({"a": 0.05, "b": 0.12, "c": 0.101, "d": 0.1, "e": 0.3})
    shown, folded = markdown(judge(before, after, ["suspect:a"])).split("<details>")
    assert shown.splitlines()[4:6] == [
        "| `holdout` | `b` | **worse** | rmse | 0.1000 | 0.1200 | +20% | 10% |",
        "| `holdout` | `a` | suspect (accepted) | rmse | 0.1000 | 0.0500 | -50% | 10% |",
    ]
    assert "| `c` | | rmse | 0.1000 | 0.1010 | +1% | 10% |" in folded
    assert "| `e` | new | rmse | | 0.3000 | | |" in folded
    assert folded.endswith("3 of 7 results are unchanged.")


def test_a_name_stays_text():
    assert "| `a @b` |" in markdown(judge(None, run({"a`| @b": 0.1}), []))
