"""`bearing-rul experiments`, on real DVC experiments of a one-stage stand-in for the pipeline."""

import io

import pandas as pd
import pytest
import yaml
from projects import Project

from bearing_rul.cli import main

SCORE = """
import json, pathlib, yaml
params = yaml.safe_load(open("params.yaml"))
rmse = {name: 1 / variant["options"]["width"] for name, variant in params["variants"].items()}
scores = {name: {"rmse": value + params["seed"] / 100} for name, value in rmse.items()}
suffix = "" if params["label"] == "linear" else "_piecewise"
summary = {"holdout" + suffix: scores, "leave_one_out" + suffix: {"narrow": {"rmse": 0.9}}}
about = {"dataset": params["dataset"], "label": params["label"], "bearings": []}
pathlib.Path("metrics").mkdir(exist_ok=True)
pathlib.Path("metrics/summary.json").write_text(json.dumps(summary))
pathlib.Path("metrics/run.json").write_text(json.dumps(about))
"""
STAGE = {
    "cmd": "python src/score.py",
    "deps": ["src/score.py"],
    "params": [{"params.yaml": None}],
    "outs": [{"metrics/run.json": {"cache": False}}],
    "metrics": [{"metrics/summary.json": {"cache": False}}],
}
WIDTHS = {"narrow": 2, **{f"transformer_number_{n}": 4 + n for n in range(6)}}
PARAMS = {
    "dataset": "simulated",
    "label": "linear",
    "seed": 0,
    "splits": {"simulated": {"learning": ["Bearing1_1"]}},
    "variants": {name: {"options": {"width": width}} for name, width in WIDTHS.items()},
}
WIDTH = "variants.narrow.options.width"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("experiments"), "unused")
    (project.path / "src").mkdir()
    (project.path / "src/score.py").write_text(SCORE)
    (project.path / "dvc.yaml").write_text(yaml.safe_dump({"stages": {"score": STAGE}}))
    (project.path / "params.yaml").write_text(yaml.safe_dump(PARAMS))
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.run("dvc", "init", "--quiet")
    project.run("dvc", "repro")
    project.commit()
    return project


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    project = finished.copy(tmp_path / "p")
    monkeypatch.chdir(project.path)
    monkeypatch.setenv("COLUMNS", "80")
    return project


@pytest.fixture
def shown(capsys):
    def run(form="table"):
        main(["experiments", "--format", form])
        return capsys.readouterr().out

    return run


def run(project, name, *settings, mode="--temp"):
    project.run("dvc", "exp", "run", mode, "--name", name, *(f"-S{one}" for one in settings))


def words(text):
    return [line.split() for line in text.splitlines()]


def test_it_shows_what_changed_and_keeps_other_data_apart(project, shown):
    run(project, "wide", f"{WIDTH}=10")
    run(project, "flat", "label=piecewise")
    run(project, "real", "dataset=phm2012")
    run(project, "split", "splits.simulated.learning=[Bearing1_2,Bearing1_3,Bearing1_4]")
    run(project, "waits", f"{WIDTH}=20", mode="--queue")
    text = shown()
    first, *others = map(words, text.split("\n\n"))
    assert first == words(
        "RMSE on simulated, linear label, holdout\n"
        "experiment state changes narrow\n"
        "main baseline 0.5000\n"
        "wide width=10 0.1000\n"
        "waits queued width=20\n"
    )
    assert {table[2][0]: " ".join(table[0][2:]) for table in others} == {
        "flat": "simulated, piecewise label, holdout",
        "real": "phm2012, linear label, holdout",
        "split": "simulated, linear label, holdout, bearings or split 2",
    }
    assert '[1] learning=["Bearing1_2", "Bearing1_3", "Bearing1_4"]' in text
    assert "The best 2 of 7 variants" in text
    assert max(map(len, text.splitlines())) <= 80

    table = pd.read_csv(io.StringIO(shown("csv")), index_col="experiment")
    assert table.loc["wide", ["changes", "narrow"]].tolist() == [f"{WIDTH}=10", 0.1]
    assert table["rmse_on"].nunique() == 4
    assert table.loc["real", list(WIDTHS)].notna().all()


def test_scores_are_named_for_the_data_that_gave_them_and_an_edit_shows(project, shown):
    project.set({"dataset": "phm2012"})
    project.commit()  # without `dvc repro`
    (project.path / "src/score.py").write_text(SCORE + "# edited")
    run(project, "edited")
    old, new = map(words, shown().split("\n\n"))
    assert (old[0][2], old[2][0]) == ("simulated,", "main")
    assert (new[0][2], new[2][:2]) == ("phm2012,", ["edited", "code=edited"])


def test_a_project_that_has_not_run_and_a_folder_that_is_none(project, shown, monkeypatch):
    project.run("git", "rm", "-r", "--quiet", "metrics", "dvc.lock")
    project.commit()
    assert words(shown()) == words("No scores yet\nexperiment state\nmain baseline")
    monkeypatch.chdir(project.path.parent)
    with pytest.raises(SystemExit, match="in a project's folder"):
        shown()


@pytest.mark.slow
def test_a_failed_experiment_is_marked_and_shows_no_earlier_score(project, shown):
    run(project, "broken", f"{WIDTH}=0", mode="--queue")
    project.run("dvc", "exp", "run", "--run-all")
    assert ["broken", "failed", "width=0"] in words(shown())
