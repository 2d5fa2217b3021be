import numpy as np
import pandas as pd
import pytest

from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import claims, roughness

NO_LOSSES = pd.DataFrame(columns=["protocol", "variant", "fold", "seed", "loss"])
GROUP = [f"Bearing1_{number}" for number in range(1, 8)]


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
    result = claims(table, NO_LOSSES, dataset="phm2012")
    three, everyone = found(result, "few"), found(result, "few", "all")
    assert (three["direction"], three["size"], three["printed"]) == (direction, size, 0.5602)
    assert three["low"] < three["measured"] < three["high"]
    assert three["measured"] == pytest.approx(1 - own / 0.2, abs=0.01)
    assert (three["bearings"], everyone["bearings"], everyone["direction"]) == (3, 7, direction)
    assert pd.isna(everyone["printed"]) and pd.isna(everyone["size"])


@pytest.mark.parametrize(("own", "size"), [(0.21, "holds"), (0.24, "does not hold")])
def test_close_to_all_snapshots_allows_a_tenth_more_error(own, size):
    table = scores({"lsgan_transformer": own, "transformer_full": 0.2}, "leave_one_out", GROUP)
    row = found(claims(table, NO_LOSSES, dataset="phm2012"), "close")
    assert row["size"] == size and pd.isna(row["direction"])


@pytest.mark.parametrize(("bearings", "seeds"), [(GROUP, 1), (GROUP[:1], 5)])
def test_one_seed_or_one_bearing_gives_no_verdict(bearings, seeds):
    levels = {"lsgan_transformer": 0.05, "transformer_few": 0.2}
    table = scores(levels, "leave_one_out", bearings, seeds=seeds)
    assert set(claims(table, NO_LOSSES, dataset="phm2012")["direction"]) == {"cannot tell"}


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
    result = claims(table, NO_LOSSES, dataset=dataset)
    assert len(result) == 2 and result["printed"].dropna().tolist() == printed


def test_another_share_of_kept_snapshots_is_not_the_papers_experiment():
    levels = {"lsgan_transformer": 0.1, "transformer_few": 0.2, "lstm": 0.2}
    table = scores(levels, "leave_one_out", GROUP)
    assert set(claims(table, NO_LOSSES, dataset="phm2012", kept=0.5)["scope"]) == {"all"}
    whole = claims(table, NO_LOSSES, dataset="phm2012", kept=1)
    assert whole["claim"].tolist() == ["The Transformer beats LSTM"]


@pytest.mark.parametrize(("factor", "size"), [(1, "holds"), (1.4, "does not hold")])
def test_cbam_is_held_against_its_table_on_the_six_alone(factor, size):
    printed = factor * papers.TABLE_3["rmse", "cbam_cnn_lstm"].to_numpy()
    level = np.append(printed, 0.9) / np.linspace(0.5, 1.5, 7)
    levels = {"cbam_cnn_lstm": level, "eca_cnn_lstm": level}
    table = scores(levels, "holdout", [*papers.SIX, "Bearing3_3"])
    result = claims(table, NO_LOSSES, dataset="phm2012")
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
    row = found(claims(table, losses, dataset="custom"), "smoother", "all", "roughness_gain")
    assert row["direction"] == "holds" and row["measured"] == pytest.approx(0.5, abs=0.05)
