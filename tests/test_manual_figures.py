"""The manual's figures are those of the result files, and bold only where the test allows."""

import re
from pathlib import Path

import pandas as pd
import pytest

from bearing_rul.evaluation.standings import BETTER, comparison, standings
from bearing_rul.reports.cells import cell, interval

ROOT = Path(__file__).parents[1]


def results(folder, table):
    return pd.read_csv(ROOT / "docs/results" / folder / f"{table}.csv")


def rows_of(page, header):
    """The cells of each table whose header starts so."""
    tables = re.findall(
        rf"^\| {header}.*\n\|[-:|]+\n((?:\|.*\n)+)", (ROOT / page).read_text(), re.M
    )
    lines = "".join(tables).splitlines()
    assert lines
    return [[text.strip() for text in line.split("|")[1:-1]] for line in lines]


def gain_in_words(rows, own, other, measure):
    found = comparison(rows, own, other, measure)
    gain, limits = cell(found["gain"], "+z.0%"), interval(found["low"], found["high"])
    if found["verdict"] == BETTER:
        return f"**{gain}** ({limits})"
    return f"{gain} ({limits}): {found['verdict']}"


def test_the_readmes_trained_models():
    columns = [("phm2012", "holdout"), ("phm2012", "leave_one_out"), ("xjtu_sy", "leave_one_out")]
    ranked = [
        standings(results(f"{dataset}-standard", "per_bearing"))
        .set_index(["protocol", "variant"])
        .loc[protocol]
        for dataset, protocol in columns
    ]
    for name, knows_age, *cells in rows_of("README.md", "Variant"):
        variant = name.split("`")[1]
        assert knows_age == (
            "yes" if variant in ("forecaster", "age_only", "median_life") else "no"
        )
        for table, text in zip(ranked, cells, strict=True):
            if variant not in table.index:
                assert not text
                continue
            row = table.loc[variant]
            mark = "**" if row["verdict"] == BETTER else ""
            spread = f" ± {row['rmse_sd']:.3f}" if row["rmse_sd"] > 1e-9 else ""
            assert text == f"{mark}{row['rmse']:.3f}{mark}{spread}"


def test_the_readmes_built_in_model():
    means = pd.read_csv(ROOT / "metrics/rigs.csv").query("rig == 'all'").set_index("variant")
    rows = pd.read_csv(ROOT / "metrics/rigs_per_bearing.csv")
    rows = rows.assign(bearing=rows["rig"] + rows["bearing"], seed=0).dropna(subset="rise_pinball")
    *losses, costs = rows_of("README.md", "On an unseen rig")
    for (_, own, other, gain), name in zip(losses, ["no_knowledge", "extrapolation"], strict=True):
        assert [own, other[:5]] == [f"{means['rise_pinball'][v]:.3f}" for v in ("general", name)]
        assert gain == gain_in_words(rows, "general", name, "rise_pinball")
    assert [costs[1], costs[2][:4]] == [f"{means['cost'][v]:.2f}" for v in ("general", "rms_rule")]


def test_the_forecasters_page():
    def table(name):
        return results("phm2012-standard", name).query("protocol == 'leave_one_out_all'")

    tested = {"rmse": table("per_bearing"), "pinball": table("pinball")}
    means = table("forecast_summary").set_index("variant")
    withheld = f"withheld on {100 * means['withheld']['forecaster']:.0f} % of"
    assert withheld in (ROOT / "docs/forecaster.md").read_text()
    measures = ["rmse", "rmse", "pinball", "coverage", "timely", "early", "median_lead_s"]
    shown = rows_of("docs/forecaster.md", "Measure")
    for measure, (_, own, against, gain) in zip(measures, shown, strict=True):
        other, figure = against.replace("`", "").split()
        scores = tested[measure].groupby("variant")[measure].mean() if gain else means[measure]
        for text, variant in [(own, "forecaster"), (figure, other)]:
            assert float(text) == round(scores[variant], len(text.partition(".")[2]))
        if gain:
            assert gain == gain_in_words(tested[measure], "forecaster", other, measure)


@pytest.mark.parametrize("folder", ["phm2012-standard", "phm2012-paper", "xjtu_sy-standard"])
def test_no_published_variant_is_shown_to_beat_the_best_baseline(folder):
    """The README, the claims and the forecaster's page all say so."""
    table = standings(results(folder, "per_bearing"))
    assert "median_life" in set(table["variant"])
    assert BETTER not in set(table["verdict"])


def test_the_claims_page_has_each_claim_on_a_papers_own_bearings():
    expected = []
    for row in results("phm2012-paper", "claims").query("scope == 'paper'").itertuples():
        measure, _, gain = row.measure.partition("_")
        form = "+z.0%" if gain else ".3f"
        figures = [
            cell(row.printed, form),
            cell(row.measured, form),
            interval(row.low, row.high, form),
        ]
        verdicts = [cell(row.direction, ""), cell(row.size, "")]
        expected.append([f"{row.claim}, {measure.upper()}", *figures, *verdicts])
    assert rows_of("docs/claims.md", "Claim") == expected


def test_the_built_in_models_page():
    scores = pd.read_csv(ROOT / "metrics/rigs.csv")
    rows = rows_of("docs/general.md", r"\| PHM2012")
    assert len(rows) == 7
    for name, *cells in rows:
        score, variant = re.findall(r"`(\w+)`", name)
        measured = scores.loc[scores["variant"] == variant, score].tolist()
        assert list(map(float, cells)) == pytest.approx(measured, abs=6e-4)


def test_the_synthesis_page():
    tables = [results("phm2012-standard", name) for name in ("fidelity", "impacts")]
    means = pd.concat([table.groupby("source").mean(numeric_only=True) for table in tables], axis=1)
    measures = ["wasserstein", "spectrum_db", "rms_correlation", "kurtosis", "kurtosis_p90"]
    measures += ["crest_factor", "training_similarity"]
    for source, *cells in rows_of("docs/synthesis.md", "Source"):
        for measure, text in zip(measures, cells, strict=True):
            digits = len(text.partition(".")[2])
            assert text == cell(means.loc[source.strip("`"), measure], f".{digits}f")
