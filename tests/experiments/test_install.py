"""New environments. Each installs bearing-rul, and borrows its dependencies from this one."""

import io
import json
import re
import shutil
import sys
import sysconfig
import textwrap
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from projects import ROOT, TINY, Project, stages_run
from stored import unpack_project

pytestmark = pytest.mark.slow
PACKAGING = ["pyproject.toml", "README.md", "Makefile", "requirements.lock"]
# No index, and the running environment's hatchling: pip reads 0 here as "no isolation".
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
# The new environments have no pip of their own, and their dependencies are borrowed.
PIP = 'pip() { python -m pip "$@" --no-deps --quiet; }\n'
SERVE = """
import json, mlflow, numpy, sys
mlflow.set_tracking_uri(f"sqlite:///{sys.argv[1]}")
experiments = [experiment.experiment_id for experiment in mlflow.search_experiments()]
models = mlflow.search_logged_models(experiments, output_format="list")
(uri,) = [model.model_uri for model in models if model.name == "gru"]
snapshots = numpy.loadtxt(sys.argv[2], "float32")[None]
print(mlflow.pyfunc.load_model(uri).predict(snapshots)["rul_fraction"][0])
"""


@pytest.fixture
def source(tmp_path):
    """Today's files as a git repository, with the baselines on the tiny configuration."""
    project = Project.create(tmp_path / "source", tmp_path / "raw", variants=[])
    shutil.copytree(ROOT / "docs", project.path / "docs")
    for name in PACKAGING:
        shutil.copy(ROOT / name, project.path)
    project.commit()
    return project


def borrowing(venv, folder):
    """A shell in `folder` with a new environment active, for someone with no git identity."""
    shell = Project(folder, venv.parent / "raw")
    shell.run(sys.executable, "-m", "venv", "--without-pip", venv)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    dropped = ("GIT_", "XDG_", "PYTHONPATH", "BEARING_RUL_WORKERS")
    shell.env = {k: v for k, v in shell.env.items() if not k.startswith(dropped)} | OFFLINE
    shell.env |= {"HOME": str(venv.parent), "GIT_CONFIG_NOSYSTEM": "1"}
    shell.env["PATH"] = f"{venv / 'bin'}:{shell.env['PATH']}"
    return shell


def new_study(requirement, folder):
    folder.mkdir()
    shell = borrowing(folder / "env", folder)
    shell.run("python", "-m", "pip", "install", "--no-deps", "--ignore-installed", requirement)
    assert f"from {folder / 'env'}" in shell.run("bearing-rul", "--version").stdout
    shell.run("bearing-rul", "init", "study")
    shell.path = folder / "study"
    assert f"from {folder / 'env'}" in shell.run("bearing-rul", "--version").stdout
    return shell


def test_from_a_git_url_to_a_finished_pipeline(source, tmp_path):
    study = new_study(f"git+{source.path.as_uri()}", tmp_path / "my work")
    made, given = (
        set(p.run("git", "ls-files", "--stage").stdout.splitlines()) for p in (study, source)
    )
    assert made < given
    assert {line.split("\t")[1] for line in given - made} == {"Makefile", "requirements.lock"}
    assert {"synthesize", "evaluate", "report", "track"} < set(
        stages_run(study.run("dvc", "repro"))
    )
    assert not stages_run(study.run("dvc", "repro"))


@pytest.mark.parametrize("how", [["--editable"], []])
def test_a_project_installs_and_makes_projects_of_its_own(tmp_path, how):
    shell = borrowing(tmp_path / "env", tmp_path)
    shell.run(Path(sys.executable).with_name("bearing-rul"), "init", "study")
    (tmp_path / "study/src/bearing_rul/mine.py").write_text("print('mine')")
    shell.run("python", "-m", "pip", "install", "--no-deps", "--ignore-installed", *how, "./study")
    assert shell.run("python", "-c", "import bearing_rul.mine").stdout == "mine\n"
    shell.run("bearing-rul", "init", "second")
    first, second = (
        set(shell.run("git", "-C", name, "ls-files").stdout.split()) for name in ("study", "second")
    )
    assert second ^ first == {"src/bearing_rul/mine.py"}


def test_the_changelogs_step_makes_a_released_projects_code_run(tmp_path):
    shell = borrowing(tmp_path / "env", unpack_project(tmp_path))
    step = re.search(r"(?s)```sh\n( *cat > pyproject.*?)```", (ROOT / "CHANGELOG.md").read_text())
    shell.run("bash", "-euc", PIP + textwrap.dedent(step[1]))
    assert f"from {shell.path / 'src'}" in shell.run("bearing-rul", "--version").stdout
    assert "bilstm" in shell.run("bearing-rul", "results").stdout


def test_from_a_wheel_through_the_experiments_page(source, tmp_path):
    shutil.copy(ROOT / "params.yaml", source.path)
    source.set(TINY)
    build = "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, "."
    source.run(sys.executable, *build, env=OFFLINE)
    study = new_study(next(tmp_path.glob("*.whl")), tmp_path / "my work")

    blocks = iter(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/experiments.md").read_text(), re.S))
    results = {}

    def follow(*, until):
        try:
            for block in blocks:
                results[block] = study.run("bash", "-euo", "pipefail", "-c", PIP + block)
                if until in block:
                    return
        finally:
            study.run("dvc", "queue", "stop", "--kill", check=False)
        pytest.fail(f"the page has no {until}")

    follow(until="bearing-rul predict")

    def after(words):
        (result,) = [result for block, result in results.items() if words in block]
        return result

    trained = [stage for stage in stages_run(after("-n wide")) if stage.startswith("train")]
    assert trained == ["train_emd@transformer_full"]
    assert after("dvc queue status").stdout.count("Success") == 2
    table = after("bearing-rul experiments").stdout
    for row in ("wide +width=64", "rate-1 +learning_rate=0.0005", "rate-2 +learning_rate=0.008"):
        assert re.search(rf"{row} +0\.\d+", table)
    assert max(map(len, table.splitlines())) <= 80
    assert "transformer_full,median_life" in after("bearing-rul compare").stdout

    # The user's model gives one answer: on the command line, in Python and, elsewhere, from MLflow.
    printed = pd.read_csv(io.StringIO(after("bearing-rul predict").stdout))["rul_fraction"][0]
    assert 0 < printed < 1
    noise = study.path / "data/noise.csv"
    script = (
        "import bearing_rul as b; model = b.load_model('models/gru'); "
        f"recording = b.read_recording({str(noise)!r}, sample_rate_hz=25600, unit='g'); "
        "print(model.predict(recording)['rul_fraction'][0])"
    )
    assert float(study.run("python", "-c", script).stdout) == pytest.approx(printed)
    outside = Project(study.path.parent, study.raw)
    (database,) = study.path.glob(".mlflow/*.db")
    served = outside.run(sys.executable, "-c", SERVE, database, noise).stdout
    assert float(served) == pytest.approx(printed, abs=1e-6)
    refused = outside.run("bearing-rul", "predict", "study/models/gru", noise, check=False)
    assert refused.returncode == 1 and "kind 'gru'" in refused.stderr

    follow(until="dvc push")
    assert next(blocks, None) is None
    assert "train_other@stft_cnn" in stages_run(after("run.other=[stft_cnn]"))
    assert re.search(r"(?s)cross.?_condition.*stft.?_cnn", after("--format latex").stdout)
    in_git = study.run("git", "rev-list", "--all", "--objects").stdout
    in_git = in_git.replace("built_in/general/weights.safetensors", "")  # which is source
    assert not re.search(r"\.mlflow|\.safetensors|\.parquet|metrics/report|dvc_plots", in_git)

    with (study.path / "src/bearing_rul/models/gru.py").open("a") as file:
        file.write("# edited\n")
    status = json.loads(study.run("dvc", "status", "--json", "train_emd@gru").stdout)
    assert "src/bearing_rul/models" in str(status["train_emd@gru"])


def test_make_run_in_a_zip_download_inside_another_repository(source, tmp_path):
    source.run("git", "archive", "--prefix=bearing rul/", "--output", tmp_path / "a.zip", "HEAD")
    outer = Project(tmp_path / "my notes", source.raw)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(outer.path)
    (outer.path / ".gitignore").write_text("*\n")
    outer.run("git", "init", "--quiet")
    folder = outer.path / "bearing rul"
    shell = borrowing(folder / ".venv", folder)
    shell.env |= {"PATH": outer.env["PATH"], "HOME": str(tmp_path)}

    printed = shell.run("make", "run", f"PYTHON={sys.executable}").stdout
    assert re.search(r"holdout +age_only", printed)
    assert (
        f"from {folder / 'src'}" in outer.run(folder / ".venv/bin/bearing-rul", "--version").stdout
    )
    assert shell.run("git", "ls-tree", "--name-only", "HEAD", "dvc.yaml").stdout == "dvc.yaml\n"
    assert not outer.run("git", "rev-list", "--all", "--objects", "--indexed-objects").stdout
