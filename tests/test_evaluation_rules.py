"""The five rules of docs/evaluation.md, held on the real stages."""

import json
import warnings
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from bearing_rul import load_model, read_recording
from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.recording import Recording
from bearing_rul.training.protocols import ProtocolName, Roster, Split, folds

SCORED = "Bearing1_4"  # the tiny configuration's one held-out bearing
HOLDOUT = "holdout/test/seed0"


def rerun(project, variants, *, features):
    for kind in features:
        project.stage("features", kind, "data/recordings", f"data/features/{kind}")
    if "lstm" in variants:
        project.stage("synthesize")
        project.stage(
            "features", "emd", "data/synthesized/recordings", "data/synthesized_features/emd"
        )
    for variant in variants:
        project.stage("train", variant)


def fit_file(project, variant, name, fit=HOLDOUT):
    return (project.path / "models" / variant / fit / name).read_bytes()


def lengthen_life(project):
    path = project.path / "data/catalog.json"
    catalog = json.loads(path.read_text())
    next(b for b in catalog["bearings"] if b["name"] == SCORED)["life_s"] *= 3
    path.write_text(json.dumps(catalog))


@pytest.mark.parametrize("seed", range(20))
def test_1_no_fold_trains_on_a_bearing_that_it_scores(seed):
    rng = np.random.default_rng(seed)
    failures = {f"b{k}": bool(k < 3 or rng.random() < 0.7) for k in range(rng.integers(3, 15))}
    conditions = {name: str(place % 3) for place, name in enumerate(failures)}
    roster = Roster("fleet", failures, conditions=conditions, scored_only=("other.b0",))
    split = Split(learning=None, leave_one_out=None, seed=seed)
    for protocol in get_args(ProtocolName):
        for fold in folds(protocol, roster, split):
            assert fold.training and fold.scored
            assert not set(fold.training) & set(fold.scored)
            assert all(failures.get(name, protocol == "cross_dataset") for name in fold.scored)


def test_1_and_4_a_scored_bearing_shapes_no_scaler_gan_epoch_or_weight(small_project, tmp_path):
    project, variants = small_project.copy(tmp_path / "p"), ["age_only", "cbam_cnn_lstm", "lstm"]
    project.set({f"variants.{name}.protocols": ["holdout"] for name in ("lstm", "forecaster")})
    project.stage("train", "forecaster")
    untouched, variants = project.copy(tmp_path / "untouched"), [*variants, "forecaster"]
    path = project.path / f"data/recordings/{SCORED}.safetensors"
    recording = Recording.load(path)
    replace(recording, snapshots=recording.snapshots[::-1] * 3).save(path)
    lengthen_life(project)
    rerun(project, variants, features=["fft", "emd", "bands"])
    for variant in variants:
        for name, fit, same in [
            ("weights.safetensors", HOLDOUT, True),
            ("model.json", "final", False),
        ]:
            before, after = (fit_file(p, variant, name, fit) for p in (untouched, project))
            assert (before == after) == same, (variant, fit)


def test_2_predictions_from_raw_files_equal_the_pipelines_and_ignore_what_follows(full_project):
    scored = pd.read_parquet(full_project.path / "metrics/predictions.parquet")
    scored = scored.query("protocol == 'holdout'")
    counts = scored.groupby("variant").size()
    assert len(counts) == len(full_project.params["variants"])
    folders = full_project.raw.glob(f"simulated/*/{SCORED}")
    recording = read_recording(next(f for f in folders if len(list(f.iterdir())) == counts.iloc[0]))
    for variant, expected in scored.groupby("variant"):
        with warnings.catch_warnings(action="ignore"):
            model = load_model(full_project.path / "models" / variant / HOLDOUT)
        whole = model.predict(recording)
        shared = [column for column in whole if column in expected]
        pd.testing.assert_frame_equal(
            whole[shared], expected[shared].reset_index(drop=True), check_exact=False, atol=1e-6
        )
        for count in (1, 4, len(recording) // 2):
            pd.testing.assert_frame_equal(
                model.predict(recording[:count]), whole[:count], check_exact=True
            )


def test_3_a_scored_bearings_label_changes_no_prediction(small_project, tmp_path):
    project, variants = small_project.copy(tmp_path / "p"), ["age_only", "cbam_cnn_lstm"]
    lengthen_life(project)
    rerun(project, variants, features=[])
    project.stage("evaluate")
    before, after = (
        pd.read_parquet(p.path / "metrics/predictions.parquet").query("protocol == 'holdout'")
        for p in (small_project, project)
    )
    assert np.array_equal(before["rul_fraction"], after["rul_fraction"])
    assert not np.allclose(before["true_rul_fraction"], after["true_rul_fraction"])


def test_4_development_scores_and_trains_on_learning_bearings_alone(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    project.only([])
    project.set({"protocol": "development", "budgets.quick.seeds.development": 2})
    rerun(project, BASELINES, features=[])
    project.stage("evaluate")
    learning = set(project.params["splits"]["simulated"]["learning"])
    scores = pd.read_csv(project.path / "metrics/per_bearing.csv")
    assert set(scores["protocol"]) == {"development"}
    assert (set(scores["bearing"]), set(scores["seed"])) == (learning, {0, 1})
    cards = list(project.path.glob("models/age_only/development/*/*/model.json"))
    assert len(cards) == 2 * len(learning)
    for card in cards:
        assert {b["name"] for b in json.loads(card.read_text())["trained_on"]} < learning


def test_5_every_table_has_the_baselines(full_project):
    scores = pd.read_csv(full_project.path / "metrics/per_bearing.csv")
    for _, rows in scores.groupby(["protocol", "bearing", "seed"]):
        assert {"constant", "age_only", "median_life"} <= set(rows["variant"])
    summary = json.loads((full_project.path / "metrics/summary.json").read_text())
    assert set(summary) == {"holdout", "leave_one_out", "leave_one_out_all"}
    assert all(
        {"constant", "age_only", "median_life"} <= set(variants) for variants in summary.values()
    )
