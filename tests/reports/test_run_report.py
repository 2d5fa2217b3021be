"""The `report` stage, on made-up results and on those of the real pipeline."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import matplotlib
import numpy as np
import pandas as pd
import pytest
from pages import A4_PX, MARKUP, Page, text_boxes

from bearing_rul.core import project
from bearing_rul.core.bearing import Bearing, Catalog
from bearing_rul.core.files import read_json, write_json
from bearing_rul.core.quantiles import RUL_COLUMNS
from bearing_rul.core.recording import Recording
from bearing_rul.core.tables import read_csv, write_csv
from bearing_rul.evaluation import papers, summaries
from bearing_rul.evaluation.claims import CLAIMS, OTHER_SETTINGS
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.reports import run_figures
from bearing_rul.reports.cells import PROTOCOLS
from bearing_rul.reports.charts import extremes
from bearing_rul.reports.run import TABLES, readme
from bearing_rul.reports.units import duration
from bearing_rul.stages import report
from bearing_rul.training.protocols import ProtocolName

pytestmark = pytest.mark.filterwarnings("error")


def made_up_run(names, variants, *, dataset, protocol, seeds, unused=(), samples=256, count=200):
    """Writes the stage's inputs into the current folder. No snapshot was generated."""
    rng, out = np.random.default_rng(0), project.METRICS
    age_s, variants = np.arange(count) * 600.0, ["constant", "age_only", *variants]
    failed = {n: Bearing(name=n, failed=True, life_s=age_s[-1], interval_s=600) for n in names}
    running = Bearing(name="spare", failed=False, life_s=1, interval_s=600)
    bearings = (running, *failed.values())
    catalog = Catalog(
        dataset=dataset, simulated=False, channel="x", bearings=bearings, unused=unused
    )
    write_json(project.CATALOG, catalog.model_dump(mode="json"))
    run = {"budget": "standard", "variants": variants, "knows_age": ["age_only"]}
    write_json(out / "run.json", run | catalog.model_dump(mode="json"))
    predictions = pd.concat(
        pd.DataFrame(
            dict(zip(summaries.FIT, (protocol, variant, name, seed), strict=True))
            | {"snapshot": np.arange(count), "age_s": age_s}
            | {"rul_fraction": 0.5 if variant == "constant" else rng.random(count)}
            | dict.fromkeys(RUL_COLUMNS, 60.0)
        )
        for variant in variants
        for name in names
        for seed in range(seeds)
    ).reset_index(drop=True)
    predictions = summaries.labelled(predictions, failed)
    predictions.to_parquet(out / "predictions.parquet")
    write_csv(out / "per_bearing.csv", summaries.per_bearing(predictions))
    baseline = predictions[predictions["variant"] == "age_only"]
    forecasts = summaries.over_seeds(
        summaries.forecasts(baseline, failed, dict.fromkeys(names, np.nan))
    )
    write_csv(out / "forecast.csv", forecasts)
    rigs = {"rig": "all", "variant": "general", "bearings": 3, "rise_coverage": 0.8, "cost": 2.5}
    write_csv(out / "rigs.csv", pd.DataFrame([rigs]))
    write_csv(
        out / "forecast_summary.csv", summaries.forecast_summary(forecasts, challenge_set=False)
    )
    for name in ("fidelity", "impacts"):
        (out / f"{name}.csv").write_text("bearing,source\n")
    params = {"features": "fft", "options": {}, "training": {}, "subsample": {"fraction": 0.15}}
    training = papers.TRAINING["A", "phm2012"]
    fits = [{"protocol": protocol, "training": training, "scored": names, "path": "fit"}]
    fits[0] |= {"fold": "test", "seed": 0}
    for variant in variants:
        write_json(project.MODELS / variant / "variant.json", {"fits": fits, "params": params})
    snapshots = rng.standard_normal((count, samples), np.float32)
    recording = Recording(names[0], 1e3, np.arange(count), age_s, np.full(count, "ok"), snapshots)
    recording.save(project.bearing_file(project.RECORDINGS, names[0]))
    return catalog, recording


def outputs():
    return {path: path.read_bytes() for path in project.METRICS.rglob("*") if path.is_file()}


def test_any_name_stays_text_with_baselines_alone_and_the_bytes_repeat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [MARKUP, "轴承一", "مضخة", "=1+1", "$a_1$", "<b>&amp;", "007", "NA", "long " * 60]
    catalog, _ = made_up_run(names, [], dataset="custom", protocol="development", seeds=1, count=3)
    report.main()
    first = outputs()
    (project.METRICS / "figures/variants/dropped.png").touch()
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "path", "font.size": 30}):
        report.main()
    assert outputs() == first

    page = Page(project.METRICS / "report.html")
    assert page.is_inert and "SIMULATED" not in page.text
    assert ["Variant", *sorted(names)] in page.rows
    for words in ("tests no claim", "never scored: 1", "one channel each"):
        assert words in page.text
    assert "Generated" not in page.text
    assert {"轴承一", "مضخة", "$a_1$", "<b>&amp;", "007"} <= set(page.labels)
    stems = (*TABLES, "claims")
    run = RunFacts(dataset="custom", budget="quick")
    text = readme(run, catalog, {n: read_csv(project.METRICS / f"{n}.csv") for n in stems})
    assert "\\<img" in text and " <img" not in text and "\\$" in text
    assert "| constant | 0.408 |" in text and "Generated" not in text


def test_phm2012_shows_the_printed_table_and_the_bearings_used(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, variants = (
        [*papers.SIX, "Bearing3_3"],
        ["cbam_cnn_lstm", "lsgan_transformer", "forecaster"],
    )
    _, real = made_up_run(
        names, variants, dataset="phm2012", protocol="holdout", seeds=2, unused=("Bearing2_7",)
    )
    filled = replace(real, snapshots=real.snapshots.copy())
    filled.snapshots[41] *= 2
    filled.save(project.bearing_file(project.SYNTHESIZED / "recordings", names[0]))
    for name in ("fidelity", "impacts"):
        Path(f"metrics/{name}.csv").write_text(
            f"bearing,source,kurtosis\n{names[0]},lsgan,3\nb,lsgan,4\n"
        )
    report.main()

    page = Page(project.METRICS / "report.html")
    printed = ["0.069", "0.086", "0.141", "0.117", "0.148", "0.088", "0.108"]
    assert ["cbam_cnn_lstm, as printed", *printed] in page.rows
    scored = read_csv(project.METRICS / "per_bearing.csv").query("variant == 'cbam_cnn_lstm'")
    six = scored[scored["bearing"].isin(papers.SIX)]
    ours = [*six.groupby("bearing")["rmse"].mean(), six["rmse"].mean()]
    assert ["cbam_cnn_lstm", *(f"{value:.3f}" for value in ours)] in page.rows
    by_seed = scored.groupby("seed")["rmse"].mean()
    assert f"{by_seed.mean():.3f} ± {by_seed.std():.3f}" in page.text
    assert "Only 8 of the data set's 9 bearings were used" in page.text
    assert "does not hold" in page.text and ["lsgan", "3.500"] in page.rows
    assert f"{names[0]}, snapshot 41. The GAN" in page.text
    # Six bearings with four curves of pure noise are as large as this picture gets.
    assert (project.METRICS / "figures/headline.png").stat().st_size < 300_000


def test_a_page_opens_with_its_sentence_and_only_a_supported_gain_is_bold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    catalog, _ = made_up_run(
        list("abc"), ["good", "bad"], dataset="custom", protocol="cross_condition", seeds=2, count=9
    )
    scores = read_csv(project.METRICS / "per_bearing.csv")
    levels = {"constant": 0.3, "age_only": 0.2, "good": 0.1, "bad": 0.25}
    scores["rmse"] = scores["variant"].map(levels)
    write_csv(project.METRICS / "per_bearing.csv", scores)
    report.main()

    sentence = "On custom, under cross_condition, good has the lowest RMSE, 0.100, and beats"
    html = (project.METRICS / "report.html").read_text(encoding="utf-8")
    assert html.partition("</h1>")[2].startswith(f'\n<p class="headline">{sentence}')
    assert html.count("<strong>") == html.count("<strong>0.100</strong>") == 1
    metrics = {name: read_csv(project.METRICS / f"{name}.csv") for name in (*TABLES, "claims")}
    text = readme(RunFacts(**read_json(project.METRICS / "run.json")), catalog, metrics)
    assert text.split("\n\n")[1].startswith(sentence) and text.count("**") == 2
    assert "| good | **0.100** | +50 % | +50 % to +50 % | no |" in text
    assert "| age_only | 0.200 | | | yes |" in text and "The age is known to age_only." in text


def test_every_protocol_has_its_table():
    assert set(get_args(ProtocolName)) <= set(PROTOCOLS)


@pytest.mark.slow
@pytest.mark.parametrize(("medium", "width"), [("screen", 390), ("print", A4_PX)])
def test_a_claim_and_its_verdict_are_visible_together(tmp_path, monkeypatch, medium, width):
    monkeypatch.chdir(tmp_path)
    variants = ["cbam_cnn_lstm", "cnn_lstm", "lsgan_transformer", "transformer_filled"]
    made_up_run(papers.SIX, variants, dataset="phm2012", protocol="holdout", seeds=2, count=9)
    report.main()
    path = tmp_path / "metrics/report.html"
    text = Page(path).text
    assert all(words in text for words in [*papers.CITATIONS.values(), OTHER_SETTINGS])
    page_width, cells = text_boxes(path, ".stacked td:not(:empty)", medium, width)
    assert page_width <= width and len(cells) >= 7 * len(read_csv(Path("metrics/claims.csv")))
    for left, right, cell_right, height in cells:
        assert 0 <= left < right <= cell_right <= width and height > 0


def test_the_default_run_shows_everything_and_says_that_it_is_simulated(full_project):
    metrics = full_project.path / "metrics"
    page = Page(metrics / "report.html")
    assert page.is_inert and str(full_project.path) not in page.text
    expected = ["SIMULATED DATA", "generated snapshot (SIMULATED data)", "white_noise", "rms_rule"]
    assert [words for words in expected if words not in page.text] == []
    pictures = {path.stem for path in (metrics / "figures/variants").iterdir()}
    assert pictures == set(read_json(metrics / "run.json")["variants"])
    # Each network of the default run is there for a claim, so none may go untested.
    assert set(read_csv(metrics / "claims.csv")["claim"]) == {claim.text for claim in CLAIMS}


def test_each_curve_is_its_own_bearings_with_the_first_seed(monkeypatch):
    figures = []
    monkeypatch.setattr(run_figures, "svg", lambda figure, key: figures.append(figure))
    given = {("a", 0): 0.1, ("b", 0): 0.2, ("a", 1): 0.8, ("b", 1): 0.9}
    predictions = pd.concat(
        pd.DataFrame({"age_s": [25.0, 100.0], "rul_fraction": share}).assign(
            protocol="holdout", variant="age_only", bearing=name, seed=seed
        )
        for (name, seed), share in given.items()
    )
    bearings = {name: Bearing(name=name, failed=True, life_s=100, interval_s=1) for name in "ab"}
    run_figures.lives("", summaries.labelled(predictions, bearings), {}, 2)
    (axes,) = figures[0].axes
    assert [line.get_ydata().tolist() for line in axes.lines] == [
        *([0.1, 0.1], [0.75, 0]),
        *([0.2, 0.2], [0.75, 0]),
    ]
    assert axes.lines[2].get_xdata() == pytest.approx(1 + run_figures.WIDTH * np.array([0.25, 1]))
    assert [label.get_text() for label in axes.get_xticklabels()] == ["a\n100 s", "b\n100 s"]


def test_a_thinned_curve_keeps_its_peaks_and_its_ends():
    rng = np.random.default_rng(0)
    for count in (1, 2, 99, 101, 1000, 12_345):
        values = rng.normal(size=count)
        rows = extremes(values, 100)
        assert {0, count - 1, values.argmin(), values.argmax()} <= set(rows) and len(rows) <= 102


def test_times_are_given_in_units_that_suit_them():
    seconds = [0, 45, 300, 9000, 3e5, 4e6, 2e8]
    expected = ["0 s", "45 s", "5 min", "2.5 h", "83 h", "46 days", "6.3 years"]
    assert [duration(value) for value in seconds] == expected
    assert duration(5400, like=20_000) == "1.5 h"
