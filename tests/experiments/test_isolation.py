"""Experiments that run in a temporary copy: whose code they run, and whose recordings they read."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import IN_WORKERS, Project, stages_run

from bearing_rul.commands.status import Change, changes
from bearing_rul.core.baselines import BASELINES

pytestmark = pytest.mark.slow
RAW_FILES = Change("inputs", "data/manifest.json")


@pytest.fixture
def project(small_project, tmp_path):
    """Baselines only, with the workspace importable, as after an editable install."""
    project = small_project.copy(tmp_path / "my project")
    project.only([])
    variants = project.params["variants"]
    project.set({"variants": {name: variants[name] for name in BASELINES}})
    project.commit()
    project.env["PYTHONPATH"] = str(project.path / "src")
    return project


def show(project, name, path):
    refs = project.run("git", "for-each-ref", "--format=%(refname)", f"refs/exps/*/*/{name}")
    return project.run("git", "show", f"{refs.stdout.strip()}:{path}").stdout


def constant_of(project, name):
    points = pd.read_csv(io.StringIO(show(project, name, "metrics/predicted_rul.csv")))
    return set(points.query("variant == 'constant'")["rul_fraction"])


def test_each_experiment_runs_the_code_that_it_was_started_with(project):
    project.env |= IN_WORKERS  # they are where this file runs
    source = project.path / "src/bearing_rul/forecasting/baselines.py"
    original = source.read_text()
    source.write_text(original.replace("len(table), 0.5", "len(table), 0.9"))
    project.run("dvc", "exp", "run", "evaluate", "--queue", "-n", "sweep", "-S", "seed=1,2,-1")
    source.write_text(original.replace("len(table), 0.5", "len(table), 0.55"))
    try:
        project.run("dvc", "exp", "run", "--run-all", "--jobs", "2")  # succeeds, though one fails
    finally:
        project.run("dvc", "queue", "stop", "--kill", check=False)
    lines = project.run("dvc", "queue", "status").stdout.splitlines()
    states = {line.split()[1]: line.split()[-1] for line in lines if "sweep-" in line}
    assert states == {"sweep-1": "Success", "sweep-2": "Success", "sweep-3": "Failed"}
    assert constant_of(project, "sweep-1") == constant_of(project, "sweep-2") == {0.9}

    # The same params as sweep-1, so a wrong entry in the run cache would show.
    project.run("dvc", "exp", "run", "evaluate", "--temp", "-n", "edited", "-S", "seed=1")
    assert constant_of(project, "edited") == {0.55}
    assert project.run("git", "diff", "HEAD", "--name-only").stdout.split() == [
        source.relative_to(project.path).as_posix()
    ]

    # Always saying 0.9 is a worse model, and the gate has to see that.
    project.run("dvc", "exp", "apply", "sweep-1")
    project.run("dvc", "repro", "evaluate")
    gate = project.run("python", "-c", "import bearing_rul.cli as c; c.main()", "gate", "HEAD",
                       check=False)  # fmt: skip
    assert gate.returncode == 1 and "| `holdout` | `constant` | **worse** |" in gate.stdout
    assert "`age_only` | **" not in gate.stdout


def record(path, seed, level=1.0):
    """One simulated snapshot of noise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, level * np.random.default_rng(seed).normal(size=2560), fmt="%.4f")


def make_fleet(custom, folders):
    for index, folder in enumerate(folders):
        for number in range(1, 7 + index):
            record(custom / folder / f"{number:03}.csv", [index, number])
    bearings = [{"name": f"b{i}", "folder": str(folder)} for i, folder in enumerate(folders)]
    defaults = {"status": "failed", "sample_rate": 25600, "interval": "10s", "unit": "g"}
    (custom / "fleet.yaml").write_text(yaml.safe_dump({"defaults": defaults, "bearings": bearings}))


def test_a_users_recordings_are_watched_and_never_stored_or_removed(project, monkeypatch):
    custom = project.path / "data/custom"
    make_fleet(custom, ["a", "b", "c"])
    metrics = set(project.run("git", "ls-files", "metrics").stdout.split())
    project.run("dvc", "exp", "run", "evaluate", "-n", "first", "-S", "dataset=custom")
    assert all((project.path / name).exists() for name in metrics)
    assert not stages_run(project.run("dvc", "repro", "evaluate"))

    record(custom / "a/007.csv", 1)
    monkeypatch.chdir(project.path)
    assert changes("evaluate") == [RAW_FILES]
    project.run("dvc", "exp", "run", "evaluate", "--temp", "-n", "longer")
    lives = [
        json.loads(show(project, name, "metrics/run.json"))["bearings"][0]["life_s"]
        for name in ("first", "longer")
    ]
    assert lives == [50, 60]

    record(custom / "a/007.csv", 2)
    changed = project.run("dvc", "exp", "run", "extract", "--temp")
    assert stages_run(changed) == ["check", "extract"]

    files = {path: path.read_bytes() for path in custom.rglob("*") if path.is_file()}
    recordings = {content for content in files.values() if content}
    cached = [path for path in (project.path / ".dvc/cache").rglob("*") if path.is_file()]
    assert not any(path.read_bytes() in recordings for path in cached)
    in_git = project.run("git", "rev-list", "--all", "--objects", "--indexed-objects").stdout
    assert not any(
        word in in_git for word in ("fleet.yaml", "007.csv", "manifest_memo.json", ".mlflow")
    )
    for command in [
        "exp apply first",
        "exp run check -S dataset=simulated",
        "checkout --force --allow-missing",
        "gc --workspace --force",
        "exp remove --all-commits",
        "remove check --outs",
        "destroy --force",
    ]:
        project.run("dvc", *command.split())
        assert {path: path.read_bytes() for path in files} == files, command


@pytest.mark.parametrize("linked", [True, False])
def test_recordings_kept_elsewhere_are_watched_too(tmp_path, linked, monkeypatch):
    project = Project.create(tmp_path / "project", tmp_path / "raw", variants=[])
    variants = project.params["variants"]
    project.set({"dataset": "custom", "variants": {n: variants[n] for n in BASELINES}})
    custom, disk = project.path / "data/custom", tmp_path / "disk"
    disk.mkdir()
    if linked:
        (custom / "c").symlink_to(disk)
    make_fleet(custom, ["a", "b", "c" if linked else disk])
    project.run("dvc", "repro", "extract")
    assert not stages_run(project.run("dvc", "repro", "extract"))
    monkeypatch.chdir(project.path)
    assert changes("extract") == []  # or `gate` and `publish` would refuse every such run
    record(disk / "009.csv", 1)
    assert changes("extract") == [RAW_FILES]
    assert stages_run(project.run("dvc", "exp", "run", "extract")) == ["extract"]
    assert (disk / "009.csv").exists()


def test_a_new_bearing_does_not_stop_the_training(tmp_path):
    project = Project.create(tmp_path / "project", tmp_path / "raw", variants=[])
    custom = project.path / "data/custom"
    make_fleet(custom, ["a", "b", "c"])
    fleet = yaml.safe_load((custom / "fleet.yaml").read_text())
    fleet["bearings"].append({"name": "new", "status": "running"})
    (custom / "fleet.yaml").write_text(yaml.safe_dump(fleet))
    project.set({"dataset": "custom"})
    project.run("dvc", "repro", "train_baseline@age_only")
    assert json.loads((project.path / "data/catalog.json").read_text())["unused"] == ["new"]
    assert (project.path / "models/age_only/final/model.json").exists()
