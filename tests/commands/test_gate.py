"""The command, on a one-stage pipeline. tests/experiments has it judge real models."""

import shutil

import pytest
from gate_runs import write_fits, write_run
from projects import ROOT, Project

from bearing_rul.cli import main

PIPELINE = """
stages:
  evaluate:
    cmd: "true"
    deps: [source.txt]
  later:
    cmd: "false"
"""


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A project in a repository's subfolder, with a tag for each kind of base."""
    project = Project(tmp_path_factory.mktemp("gate") / "a project", "unused")
    (project.path / ".dvc").mkdir(parents=True)
    project.run("git", "init", "--quiet", "..")
    (project.path / "dvc.yaml").write_text(PIPELINE)
    (project.path / "source.txt").write_text("")

    def save(tag):
        project.commit()
        project.run("git", "tag", tag)

    save("empty")
    write_run(project.path, {})
    (project.path / "metrics/per_bearing.csv").write_text("<<<<<<< HEAD\n")
    save("damaged")
    write_run(project.path, {"forecaster": 0.01}, dataset="phm2012", simulated=False)
    save("real")
    write_run(project.path, {"forecaster": 0.01}, budget="paper")
    save("longer")
    write_run(project.path, {"forecaster": 0.01})
    save("best")
    write_run(project.path, {"forecaster": 0.1})
    project.run("dvc", "repro", "evaluate")
    save("same")
    return project


@pytest.fixture
def project(history, tmp_path):
    shutil.copytree(history.path.parent, tmp_path / "copy")
    return Project(tmp_path / "copy" / history.path.name, "unused")


@pytest.fixture
def gate(monkeypatch, capsys):
    def run(folder, *words):
        monkeypatch.chdir(folder)
        try:
            main(["gate", *words])
        except SystemExit as end:
            return end.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("same", 0, "3 of 3 results are unchanged"),
        ("best", 1, "| `forecaster` | **worse** | rmse | 0.0100 | 0.1000 |"),
        ("empty", 0, "has no metrics"),
        ("real --accept budget", 1, "**A change of dataset**: `phm2012 -> simulated`"),
        ("longer --accept x --accept budget", 0, "budget (accepted): `paper -> quick`"),
    ],
)
def test_each_kind_of_base(history, gate, arguments, status, words):
    code, text = gate(history.path, *arguments.split())
    assert code == status
    assert text.startswith(f"### Metrics: {'failed' if status else 'passed'}\n")
    assert words in text and "simulated data" in text


def test_the_line_that_the_report_offers_accepts_a_change_once(project, gate):
    line = "Gate-Accept: worse:forecaster"
    assert f"`{line}`" in gate(project.path, "best")[1]
    squashed = f"Squash\n\n* Trade accuracy for speed\n\n{line}, label\n\n* Mend a typo"
    project.run("git", "commit", "--allow-empty", "--message", squashed)
    assert gate(project.path, "best")[0] == 0
    write_run(project.path, {"forecaster": 0.13})
    assert gate(project.path, "HEAD")[0] == 1


def test_a_leak_fails_even_with_no_base(project, gate):
    write_fits(project.path / "models/forecaster", trained_on="abd")
    code, text = gate(project.path, "empty", "--accept", "leak")
    assert code == 1 and "it scored**: `models/forecaster/holdout/test/seed0: d`" in text


def test_stale_results_fail_whatever_the_base(project, gate):
    (project.path / "source.txt").write_text("edited")
    code, text = gate(project.path, "empty")
    assert code == 1 and "stale (`evaluate`): run `dvc repro`" in text


def shallow_clone(project, folder):
    project.run("git", "clone", "--quiet", "--depth=1", project.path.parent.as_uri(), folder)
    return Project(folder / project.path.name, "unused")


def test_a_base_that_cannot_be_read_is_an_error(history, tmp_path, gate):
    for folder, base, words in [
        (history.path, "mian", "no revision 'mian'"),
        (shallow_clone(history, tmp_path).path, "HEAD~1", "shallow clone"),
        (history.path, "damaged", "in damaged, one of run.json, per_bearing.csv"),
        (tmp_path, "HEAD", "no dvc.yaml"),
    ]:
        message, text = gate(folder, base)
        assert words in message and not text


def test_ci_finds_the_scores_before_a_loss_that_was_committed_with_its_metrics(project, tmp_path):
    project.commit()  # a later change, which leaves the metrics alone
    assert project.run(ROOT / ".ci/base").stdout == project.run("git", "rev-parse", "best").stdout
    shallow = shallow_clone(project, tmp_path / "shallow").run(ROOT / ".ci/base")
    assert shallow.stdout == "HEAD\n" and "no earlier metrics" in shallow.stderr
