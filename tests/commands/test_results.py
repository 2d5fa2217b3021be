"""`results` and `compare`, on made-up scores."""

import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

from bearing_rul import cli
from bearing_rul.core.files import write_json
from bearing_rul.core.tables import write_csv

BEARINGS = [f"b{number}" for number in range(8)]
HARDNESS = np.linspace(0.5, 1.5, 8)  # so wide that only a paired test tells the variants apart
SWING = np.array([0.5, 1.4] * 4)
LEVELS = {"constant": 0.3, "age_only": 0.25, "median_life": 0.2, "sure": 0.18, "lucky": 0.2 * SWING}
RUN = {"dataset": "phm2012", "budget": "standard", "knows_age": ["age_only", "median_life", "sure"]}


def scores(protocol, levels, seeds):
    rows = [
        (protocol, variant, bearing, seed, error**2, error, 0.8 * error, 0.5)
        for variant, level in levels.items()
        for bearing, error in zip(BEARINGS, HARDNESS * level, strict=True)
        for seed in range(seeds)
    ]
    columns = ["protocol", "variant", "bearing", "seed", "mse", "rmse", "mae", "r2"]
    return pd.DataFrame(rows, columns=columns)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "metrics"
    one_seed = {"constant": 0.3, "age_only": 0.25, "median_life": 0.2, "sure": 0.1}
    alone = {"constant": 0.3, "age_only": 0.1, "alone": 0.2}
    parts = [("holdout", LEVELS, 3), ("leave_one_out_all", one_seed, 1), ("development", alone, 2)]
    table = pd.concat(scores(*part) for part in parts)
    write_csv(folder / "per_bearing.csv", table)
    hours = table.query("variant in ['sure', 'age_only']")
    write_csv(folder / "pinball.csv", hours.iloc[:, :4].assign(pinball=hours["mae"].to_numpy()))
    rigs = [
        (rig, variant, bearing, level * hardness)
        for rig in ("ims", "xjtu_sy")  # which have the same names for their bearings
        for variant, level in {"general": 0.3, "extrapolation": 0.4, "rms_rule": np.nan}.items()
        for bearing, hardness in zip(BEARINGS, [*HARDNESS[1:], np.nan], strict=True)
    ]
    rigs = pd.DataFrame(rigs, columns=["rig", "variant", "bearing", "rise_pinball"])
    write_csv(folder / "rigs_per_bearing.csv", rigs)
    write_json(folder / "run.json", RUN)
    return folder


@pytest.fixture
def run(folder, capsys):
    def run(line):
        cli.main(line.split())
        return capsys.readouterr()

    return run


def rows(printed):
    return pd.read_csv(io.StringIO(printed.out))


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ("", "holdout, sure has the lowest RMSE, 0.180, and beats the best baseline, median_life"),
        ("--protocol leave_one_out_all", "but one seed cannot show that it beats"),
        ("--protocol development", "age_only has the lowest RMSE, 0.100: it is a baseline"),
    ],
)
def test_results_open_with_the_best_variant_and_whether_it_wins(run, protocol, words):
    assert words in run(f"results {protocol}").err.splitlines()[0]


def test_the_lowest_error_is_neither_a_win_nor_bold_without_support(run, folder):
    write_csv(folder / "per_bearing.csv", scores("holdout", LEVELS | {"sure": 0.21}, 3))
    printed = run("results --format markdown")
    assert "lucky has the lowest RMSE, 0.196, but is not shown to beat" in printed.err
    assert "**" not in printed.out


def test_new_columns_follow_the_released_ones(run):
    table = rows(run("results"))
    assert ",".join(table).startswith("protocol,variant,mse,rmse,rmse_sd,mae,r2,seeds,bearings,")
    holdout = table[table["protocol"] == "holdout"].set_index("variant")
    shown = holdout.loc["sure", ["baseline", "gain", "verdict", "knows_age", "label"]]
    assert shown.tolist() == ["median_life", 0.1, "better", True, "linear"]
    assert holdout.loc["lucky", ["verdict", "knows_age"]].tolist() == ["cannot tell", False]
    assert list(json.loads(run("results --format json").out)[0]) == list(table)


@pytest.mark.parametrize("line", ["results", "compare sure age_only"])
def test_the_verdict_fits_a_terminal(run, monkeypatch, line):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    header = run(line).out.splitlines()[0]
    assert len(header) <= 80 and "verdict" in header


def test_only_a_supported_gain_is_bold_and_text_stays_text(run, folder):
    write_json(folder / "run.json", RUN | {"budget": "5% $a_1$ *b* \\c", "label": "piecewise"})
    markdown, latex = (run(f"results --format {form}").out for form in ("markdown", "latex"))
    assert markdown.count("**") == 2 and markdown.count("###") == 3
    assert "| sure | **0.180** | +10 % | +10 % to +10 % | yes |" in markdown
    assert r"budget 5% \$a_1\$ \*b\* \\c, piecewise label" in markdown
    assert "label: 8 bearings, 3 seeds" in markdown and "label: 8 bearings, one seed" in markdown
    assert latex.count(r"\textbf") == 1 and latex.count(r"\toprule") == 3
    assert r"sure & \textbf{0.180} & +10 \% &" in latex and r"median\_life & 0.200 &" in latex
    assert r"budget 5\% \$a\_1\$ *b* \textbackslash c, piecewise label" in latex


def test_a_second_data_set_is_named(run, folder):
    write_csv(folder / "per_bearing.csv", scores("cross_dataset", LEVELS, 2))
    write_json(folder / "run.json", RUN | {"score_on": "xjtu_sy"})
    assert set(rows(run("results"))["score_on"]) == {"xjtu_sy"}
    printed = run("results --format markdown")
    assert all("phm2012, scored on xjtu_sy" in text for text in (printed.err, printed.out))


def test_a_folder_that_the_first_release_published_opens(run, folder):
    (folder / "run.json").unlink()
    (folder / "params.yaml").write_text("dataset: xjtu_sy\nbudget: paper\nseed: 0\n")
    folder.rename("old")
    printed = run("results --from old --format markdown")
    assert "xjtu_sy, budget paper, linear label" in printed.out and "Knows age" not in printed.out
    assert rows(run("compare sure age_only --from old"))["gain"].tolist() == [0.28, 0.6]


@pytest.mark.parametrize(
    ("line", "gains", "verdicts"),
    [
        ("sure median_life", [0.1, 0.5], ["better", "cannot tell"]),  # the second has one seed
        ("age_only median_life", [-0.25, -0.25], ["worse", "worse"]),  # these need no second
        ("lucky median_life --measure MAE", [0.018], ["cannot tell"]),
        ("sure age_only --measure pinball --protocol holdout", [0.28], ["better"]),
        ("general extrapolation", [0.25], ["better"]),
    ],
)
def test_compare_gives_the_gain_under_each_shared_protocol(run, line, gains, verdicts):
    table = rows(run(f"compare {line}"))
    assert table["gain"].tolist() == pytest.approx(gains, abs=0.001)
    assert (1 - table["error"] / table["other_error"]).tolist() == pytest.approx(gains, abs=0.001)
    assert table["verdict"].tolist() == verdicts and table["note"].str.contains("allows for").all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare Sure age_only", "no variant 'Sure', only age_only, alone"),
        ("compare sure sure", "two different variants"),
        ("compare alone lucky", "share no protocol: alone ran development; lucky ran holdout"),
        ("compare sure lucky --protocol development", "no scores under development, only holdout"),
        ("compare sure lucky --measure r2", "expected one of rmse"),
        ("compare sure lucky --measure pinball", "share no pinball.*lucky has rmse, mae, mse$"),
        ("compare general rms_rule", "rms_rule has only alarms"),
        ("results --protocol none", "no scores under none"),
        ("results --from absent", "absent.per_bearing.csv is missing: --from takes"),
    ],
)
def test_a_wrong_request_names_its_cause(run, line, message):
    with pytest.raises(SystemExit, match=message):
        run(line)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("per_bearing.csv", lambda text: ""),
        ("per_bearing.csv", lambda text: text.replace(",", ";")),
        ("per_bearing.csv", lambda text: text.replace("0.5\n", "half\n")),
        ("per_bearing.csv", lambda text: text + text.splitlines()[-1]),
        ("per_bearing.csv", lambda text: text.replace("holdout", "mine")),
        ("per_bearing.csv", lambda text: text.replace("holdout,constant", "cross_dataset,mine")),
        ("run.json", lambda text: text[:20]),
        ("run.json", lambda text: "[]"),
    ],
)
def test_a_spoilt_file_is_named(run, folder, name, spoil):
    (folder / name).write_text(spoil((folder / name).read_text()))
    with pytest.raises(SystemExit, match=name):
        run("results")
