"""Every way in which DVC can run, skip or restore the pipeline."""

import shutil
import signal
import sys

import pytest
from projects import Project, stages_run
from stores import (
    census,
    expected_census,
    experiment_ids,
    model_folder,
    open_store,
    parents,
    runs,
)

from bearing_rul.core.baselines import BASELINES

KILLED = """
import runpy, signal, sys
from mlflow import MlflowClient

name, calls = sys.argv[1], []
step = getattr(MlflowClient, name)

def die_at_the_second_call(*arguments):
    calls.append(1)
    return step(*arguments) if len(calls) < 2 else signal.raise_signal(signal.SIGKILL)

setattr(MlflowClient, name, die_at_the_second_call)
sys.path.insert(0, "src")
runpy.run_module("bearing_rul.stages.track")["main"]()
"""


def named(client, experiment):
    return parents(client, f"tags.`dvc_experiment.{experiment}` = '{experiment}'")


def test_a_deleted_store_comes_back_with_a_temporary_experiment(small_project, tmp_path):
    project = small_project.copy(tmp_path / "my study")
    shutil.rmtree(project.path / ".mlflow")
    project.run("dvc", "exp", "run", "--temp", "--name", "trial")
    client = open_store(project)
    assert census(client) == expected_census(project)
    lstm = named(client, "trial")["lstm"]
    assert lstm.data.tags["dvc_experiment"] == "trial"
    commit = project.run("git", "rev-parse", "HEAD").stdout.strip()
    assert lstm.data.tags["mlflow.source.git.commit"] == commit
    # The temporary copy is gone, and the artifacts are not.
    assert client.list_artifacts(lstm.info.run_id, "figures")
    assert list(project.path.glob(".mlflow/artifacts/**/weights.safetensors"))

    # The workspace has no receipt yet; it gets one, and the store nothing.
    assert stages_run(project.run("dvc", "repro")) == ["track"]
    assert census(client) == expected_census(project)
    assert not project.run("git", "status", "--porcelain").stdout


@pytest.mark.slow
def test_a_queue_going_back_and_an_experiment_that_changes_nothing(baselines):
    project = baselines
    shutil.rmtree(project.path / ".mlflow")  # so that both workers may find no database
    for name in ("one", "twin"):
        project.run("dvc", "exp", "run", "--queue", "--name", name, "-S", "seed=1")
    project.run("dvc", "exp", "run", "--run-all", "--jobs", "2")
    client = open_store(project)
    assert census(client) == expected_census(project, [1])
    assert named(client, "one").keys() == named(client, "twin").keys() == set(BASELINES)

    assert stages_run(project.run("dvc", "repro")) == ["track"]
    assert not stages_run(project.run("dvc", "exp", "run", "--name", "same+"))
    project.run("bearing-rul", "track", env={"DVC_EXP_NAME": "same+"})
    restored = stages_run(project.run("dvc", "exp", "run", "--name", "again", "-S", "seed=1"))
    assert "track" in restored
    assert not [stage for stage in restored if stage.startswith("train")]
    assert named(client, "again").keys() == set(BASELINES)
    reused = parents(client, "params.seed = '0'").values()
    assert [run.data.tags["dvc_experiment"] for run in reused] == ["same+"] * len(BASELINES)

    project.run("git", "checkout", "HEAD", "--", ".")
    project.run("dvc", "checkout")
    assert stages_run(project.run("dvc", "repro"))[-1] == "track"
    assert census(client) == expected_census(project, [0, 1])
    assert not stages_run(project.run("dvc", "repro"))


@pytest.mark.slow
def test_a_teammate_gets_each_pulled_run_once(baselines, tmp_path):
    project, mate = baselines, Project(tmp_path / "mate", baselines.raw)
    project.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "--quiet", ".", mate.path)
    mate.run("dvc", "pull")
    assert stages_run(mate.run("dvc", "repro")) == ["check", "track"]
    assert census(open_store(mate)) == expected_census(mate)

    project.set({"seed": 1})
    project.run("dvc", "repro")
    project.commit()
    project.run("dvc", "push")
    mate.run("git", "pull", "--quiet")
    early = mate.run("bearing-rul", "track", check=False)  # new scores beside the old models
    assert early.returncode == 1
    assert "dvc pull" in early.stderr
    mate.run("dvc", "pull")
    assert stages_run(mate.run("dvc", "repro")) == ["track"]
    assert census(open_store(mate)) == expected_census(mate, [0, 1])


@pytest.mark.slow
def test_runs_that_a_kill_cut_short_are_completed(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    shutil.rmtree(project.path / ".mlflow")
    for step in ("log_inputs", "finalize_logged_model"):  # within a fit's run, then a model
        killed = project.run(sys.executable, "-c", KILLED, step, check=False)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
    client = open_store(project)
    assert runs(client, "attributes.status = 'RUNNING'")

    assert stages_run(project.run("dvc", "repro")) == ["track"]
    assert census(client) == expected_census(project)
    models = client.search_logged_models(experiment_ids(client))
    assert sorted(model.name for model in models) == sorted(parents(client))
    assert {str(model.status) for model in models} == {"READY"}


@pytest.mark.slow
def test_a_copied_project_keeps_to_its_own_folder_and_adds_late_scores(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    before = sorted(small_project.path.glob(".mlflow/**/*"))
    project.only(["cbam_cnn_lstm"])
    project.set({"variants.cbam_cnn_lstm.protocols": ["development"]})
    for stage in (["train", "cbam_cnn_lstm"], ["evaluate"], ["track"]):
        project.stage(*stage)
    client = open_store(project)
    for run in runs(client, "tags.kind = 'variant'"):
        assert run.info.artifact_uri.startswith(project.path.as_uri())
        assert model_folder(client, run).startswith(project.path.as_uri())
    assert sorted(small_project.path.glob(".mlflow/**/*")) == before

    # The baselines' `development` fits were there all along; now the tables show them.
    constant = runs(client, "tags.variant = 'constant'")
    assert len(constant) == len({run.info.run_name for run in constant})
    scored = {run.info.run_name for run in constant if "development/rmse" in run.data.metrics}
    assert {"constant", "constant/development/Bearing1_1/seed0"} <= scored


@pytest.mark.parametrize("for_good", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_deleted_runs_come_back_once(small_project, tmp_path, for_good):
    project = small_project.copy(tmp_path / "p")
    project.stage("track")  # the copy's runs now hold its own artifacts
    client = open_store(project)
    for name in ("lstm", "age_only/final"):  # a parent, whose children stay, and a child
        (run,) = runs(client, f"run_name = '{name}'")
        client.delete_run(run.info.run_id)
    if for_good:
        store = {"MLFLOW_TRACKING_URI": client.tracking_uri}
        project.run("mlflow", "gc", "--backend-store-uri", client.tracking_uri, env=store)

    project.stage("track")
    assert census(client) == expected_census(project)
    above = parents(client)
    for child in runs(client, "tags.kind = 'fit'"):
        tags = child.data.tags
        assert tags["mlflow.parentRunId"] == above[tags["variant"]].info.run_id
    assert client.list_artifacts(above["lstm"].info.run_id, "figures")
    assert model_folder(client, above["lstm"])
