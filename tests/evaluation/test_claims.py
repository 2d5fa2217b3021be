from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import OTHER_SETTINGS, claims, roughness
from bearing_rul.evaluation.facts import RunFacts

NO_LOSSES = pd.DataFrame(columns=["protocol", "variant", "fold", "seed", "loss"])
GROUP = [f"Bearing1_{number}" for number in range(1, 8)]
LEARNING = ["Bearing1_1", "Bearing1_2", "Bearing2_1", "Bearing2_2", "Bearing3_1", "Bearing3_2"]
PARAMS = yaml.safe_load((Path(__file__).parents[2] / "params.yaml").read_text())


def scores(levels, protocol, bearings, *, seeds=3, noise=0.005):
    """Bearings differ widely, so only a paired interval can tell the variants apart."""
    rng = np.random.default_rng(0)
    hardness = np.linspace(0.5, 1.5, len(bearings))
    rows = [
        (protocol, variant, bearing, seed, error, error)
        for variant, level in levels.items()
        for bearing, usual in zip(bearings, hardness * level, strict=True)
        for seed, error in enumerate(usual * rng.lognormal(0, noise, seeds))
    ]
    return pd.DataFrame(rows, columns=["protocol", "variant", "bearing", "seed", "rmse", "mae"])


def record(variant, table, *, budget="paper", kept=0.15, masked=False, group=GROUP):
    """What `train` records of one of params.yaml's variants."""
    own = PARAMS["variants"][variant]
    params = {
        "features": own["features"],
        "options": {k: masked if k == "masked_encoder" else v for k, v in own["options"].items()},
        "training": PARAMS["budgets"][budget][own["features"]],
        "subsample": {} if own["regime"] == "full" else {"fraction": kept},
    }
    (protocol,), bearings = set(table["protocol"]), sorted(set(table["bearing"]))
    folds = [(sorted({*group} - {name}), [name]) for name in bearings]
    folds = [(LEARNING, bearings)] if protocol == "holdout" else folds
    fits = [{"protocol": protocol, "training": one, "scored": other} for one, other in folds]
    return {"params": params, "fits": fits}


def judge(table, losses=NO_LOSSES, *, run=None, **settings):
    """By default, the run is at the papers' settings, whatever its budget is called."""
    facts = RunFacts(**{"dataset": "phm2012", "budget": "mine"} | (run or {}))
    records = {name: record(name, table, **settings) for name in set(table["variant"])}
    return claims(table, losses, facts, records)


def found(table, words, scope="paper", measure="rmse_gain"):
    rows = table[table["claim"].str.contains(words) & (table["scope"] == scope)]
    (row,) = rows[rows["measure"] == measure].to_dict("records")
    return row


@pytest.mark.parametrize(
    ("own", "direction", "size"),
    [(0.08, "holds", "holds"), (0.18, "holds", "does not hold"), (0.22, *["does not hold"] * 2)],
)
def test_direction_and_size_are_judged_apart(own, direction, size):
    table = scores({"lsgan_transformer": own, "transformer_few": 0.2}, "leave_one_out", GROUP)
    result = judge(table)
    three, everyone = found(result, "few"), found(result, "few", "all")
    assert (three["direction"], three["size"], three["printed"]) == (direction, size, 0.5602)
    assert three["low"] < three["measured"] < three["high"]
    assert three["measured"] == pytest.approx(1 - own / 0.2, abs=0.01)
    assert (three["bearings"], everyone["bearings"], everyone["direction"]) == (3, 7, direction)
    assert pd.isna(everyone["printed"]) and pd.isna(everyone["size"])


@pytest.mark.parametrize(("own", "size"), [(0.21, "holds"), (0.24, "does not hold")])
def test_close_to_all_snapshots_allows_a_tenth_more_error(own, size):
    table = scores({"lsgan_transformer": own, "transformer_full": 0.2}, "leave_one_out", GROUP)
    row = found(judge(table), "close")
    assert row["size"] == size and pd.isna(row["direction"])


@pytest.mark.parametrize(("bearings", "seeds"), [(GROUP, 1), (GROUP[:1], 5)])
def test_one_seed_or_one_bearing_gives_no_verdict(bearings, seeds):
    levels = {"lsgan_transformer": 0.05, "transformer_few": 0.2}
    table = scores(levels, "leave_one_out", bearings, seeds=seeds)
    # One bearing is also fewer than the paper scores.
    assert set(judge(table)["direction"]) == {"cannot tell" if seeds == 1 else OTHER_SETTINGS}


def test_three_folds_and_two_seeds_are_enough_for_a_verdict():
    levels = {"lsgan_transformer": 0.19, "transformer_few": 0.2}
    result = judge(scores(levels, "leave_one_out", GROUP[:3], seeds=2))
    assert result["size"].tolist() == ["does not hold"] * 2 and result["differs"].isna().all()
    assert result[["seeds", "paper_seeds"]].to_numpy().tolist() == [[2, 5]] * 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"budget": "standard"}, "max_steps 300 (paper: null); batch_size 32 (paper: 128); sch"),
        ({"budget": "standard", "run": {"budget": "paper"}}, "learning_rate 0.002 (paper: 0.0001)"),
        ({"masked": True}, "masked_encoder true (paper: false)"),
        ({"kept": 0.5}, "fraction 0.5 (paper: 0.15)"),
        ({"group": GROUP[:3]}, "other training bearings"),
        ({"run": {"label": "piecewise"}}, "label piecewise (paper: linear)"),
        ({"run": {"channels": ["horizontal", "vertical"]}}, "channel horizontal and vertical"),
        ({"run": {"dataset": "simulated"}}, "dataset simulated (paper: phm2012 or xjtu_sy)"),
        ({"protocol": "cross_condition"}, "protocol cross_condition (paper: leave_one_out)"),
    ],
)
def test_a_run_at_other_settings_has_its_gain_and_no_verdict(change, words):
    settings, levels = dict(change), {"lsgan_transformer": 0.1, "transformer_few": 0.2}
    table = scores(levels, settings.pop("protocol", "leave_one_out"), GROUP[:3])
    result = judge(table, **settings)
    assert {*result["direction"], *result["size"].dropna()} == {OTHER_SETTINGS}
    assert [differs.count(words) for differs in result["differs"]] == [1, 1]
    assert result["measured"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert (result["low"] < result["measured"]).all()


def test_both_variants_of_a_claim_are_held_to_the_paper():
    table = scores(dict.fromkeys(papers.TABLE_3["rmse"], 0.1), "holdout", papers.SIX)
    records = {name: record(name, table) for name in set(table["variant"])}
    records["cnn_lstm"] = record("cnn_lstm", table, budget="quick")
    result = claims(table, NO_LOSSES, RunFacts(dataset="phm2012", budget="paper"), records)
    assert set(result.dropna(subset="differs")["claim"]) == {"CBAM beats no attention"}


def test_printed_figures_are_never_set_beside_another_labels():
    table = scores(dict.fromkeys(papers.TABLE_3["rmse"], 0.1), "holdout", papers.SIX)
    result = judge(table, run={"label": "piecewise"})
    assert len(result) == 4 and result["printed"].isna().all()


@pytest.mark.parametrize(
    ("dataset", "protocol", "printed"),
    [
        ("xjtu_sy", "leave_one_out", [0.3593, 0.3061]),
        ("simulated", "leave_one_out", []),
        ("phm2012", "development", []),
    ],
)
def test_printed_figures_apply_only_where_they_were_measured(dataset, protocol, printed):
    table = scores({"lsgan_transformer": 0.1, "transformer_few": 0.2}, protocol, GROUP[:3])
    result = judge(table, run={"dataset": dataset})
    assert len(result) == 2 and result["printed"].dropna().tolist() == printed


def test_another_share_of_kept_snapshots_is_not_the_papers_experiment():
    levels = {"lsgan_transformer": 0.1, "transformer_few": 0.2, "lstm": 0.2}
    table = scores(levels, "leave_one_out", GROUP)
    assert set(judge(table, kept=0.5)["scope"]) == {"all"}
    whole = judge(table, kept=1)
    assert whole["claim"].tolist() == ["The Transformer beats LSTM"]


@pytest.mark.parametrize(("factor", "size"), [(1, "holds"), (1.4, "does not hold")])
def test_cbam_is_held_against_its_table_on_the_six_alone(factor, size):
    printed = factor * papers.TABLE_3["rmse", "cbam_cnn_lstm"].to_numpy()
    level = np.append(printed, 0.9) / np.linspace(0.5, 1.5, 7)
    levels = {"cbam_cnn_lstm": level, "eca_cnn_lstm": level}
    table = scores(levels, "holdout", [*papers.SIX, "Bearing3_3"])
    result = judge(table)
    row = found(result, "printed", measure="rmse")
    assert row["size"] == size
    assert [row["printed"], row["measured"] / factor] == pytest.approx([0.108] * 2, abs=0.001)
    assert found(result, "ECA")["printed"] == pytest.approx(1 - 0.108 / 0.142, abs=0.002)


def test_smoothness_ignores_how_fast_the_loss_falls():
    rng, steps = np.random.default_rng(0), np.arange(100)
    assert roughness(pd.Series(np.exp(-steps / 9))) == pytest.approx(0, abs=1e-12)
    curves = {"lsgan_transformer": (9, 0.02), "transformer_post_ln": (90, 0.04)}
    losses = pd.DataFrame(
        [
            ("leave_one_out", variant, fold, seed, loss)
            for variant, (pace, noise) in curves.items()
            for fold in GROUP
            for seed in range(3)
            for loss in np.exp(-steps / pace + rng.normal(0, noise, 100))
        ],
        columns=NO_LOSSES.columns,
    )
    table = scores(dict.fromkeys(curves, 0.2), "leave_one_out", GROUP)
    row = found(judge(table, losses), "smoother", "all", "roughness_gain")
    assert row["direction"] == "holds" and row["measured"] == pytest.approx(0.5, abs=0.05)
