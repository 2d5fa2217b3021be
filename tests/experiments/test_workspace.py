"""Experiments in the workspace, and sharing them. MLflow's side is tested in tests/tracking."""

import json
import re

import pytest
from projects import Project, stages_run

from bearing_rul.core.baselines import BASELINES

pytestmark = pytest.mark.slow
RATE = "budgets.quick.emd.learning_rate"
LSTM = "train_emd_synthesized@lstm"


@pytest.fixture
def project(small_project, tmp_path):
    return small_project.copy(tmp_path / "my project")


def experiment(project, *settings, **options):
    flags = [word for setting in settings for word in ("-S", setting)]
    return project.run("dvc", "exp", "run", "evaluate", *flags, **options)


def read(project, name):
    return json.loads((project.path / name).read_text())


def test_a_change_reruns_what_it_affects_and_going_back_trains_nothing(project):
    before, rate = read(project, "metrics/summary.json"), project.params["budgets"]["quick"]["emd"]
    (project.path / "src/bearing_rul/models/__pycache__").mkdir(exist_ok=True)
    (project.path / "src/bearing_rul/models/__pycache__/new.pyc").write_text("bytecode")

    unused = "budgets.paper.emd.epochs=7", "datasets.xjtu_sy.bearings=[Bearing1_1]"
    assert stages_run(experiment(project, f"{RATE}=1e-5", *unused)) == ["check", LSTM, "evaluate"]
    assert read(project, "models/lstm/variant.json")["params"]["training"]["learning_rate"] == 1e-5

    assert re.search(rf"{RATE} +\S+ +1e-05", project.run("dvc", "params", "diff").stdout)
    rows = project.run("dvc", "metrics", "diff").stdout.strip().splitlines()[1:]
    assert {row.split()[1] for row in rows} == {
        f"{protocol}.lstm.{score}"
        for protocol in ("holdout", "leave_one_out")
        for score in ("rmse", "mae")
    }
    (plot,) = json.loads(project.run("dvc", "plots", "diff", "--json").stdout)["data"][
        "metrics/predicted_rul.csv"
    ]
    drawn = {(point["rev"], point["variant"]) for point in plot["content"]["data"]["values"]}
    assert drawn == {(rev, name) for rev in ("HEAD", "workspace") for name in before["holdout"]}

    back = experiment(project, f"{RATE}={rate['learning_rate']}")
    assert stages_run(back) == ["check", "evaluate"]
    assert read(project, "metrics/summary.json") == before

    assert stages_run(experiment(project, "run.fft=[]")) == ["check", "evaluate"]
    assert (project.path / "models/cbam_cnn_lstm").exists()
    assert set(read(project, "metrics/summary.json")["holdout"]) == {*BASELINES, "lstm"}


def test_the_share_of_kept_snapshots_touches_no_fft_model_and_its_gans_are_cached(project):
    fraction = project.params["synthesize"]["fraction"]
    ran = stages_run(experiment(project, "synthesize.fraction=0.3"))
    assert ran == ["check", "synthesize", "synthesized_features@emd", LSTM, "evaluate"]
    back = experiment(project, f"synthesize.fraction={fraction}")
    assert stages_run(back) == ["check", "evaluate"]
    assert not project.run("git", "diff", "HEAD", "--", "metrics").stdout


def test_the_same_params_give_the_same_bytes_with_any_number_of_workers(project):
    lock = (project.path / "dvc.lock").read_text()
    workers = {"BEARING_RUL_WORKERS": "1"}  # the fixture ran with two
    ran = stages_run(project.run("dvc", "repro", "--force", "evaluate", env=workers))
    assert {"extract", "synthesize", LSTM, "train_fft@cbam_cnn_lstm", "evaluate"} < set(ran)
    assert (project.path / "dvc.lock").read_text() == lock


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("variants.lstm.options.hiden=8", "variants.lstm.options.hiden"),
        ("+variants.lstm.options.hiden=8", "variants.lstm.options.hiden is not a known key"),
        ("synthesize.fraction=1.5", "synthesize.fraction: "),
        ("dataset=phm2021", "dataset: 'phm2021' is not one of"),
        ("budget=quik", "budget: 'quik' is not one of"),
        ("splits.simulated.learning=[1_1,1_2]", "splits.simulated.learning"),
    ],
)
def test_a_bad_parameter_is_named_before_any_work(project, setting, words):
    result = experiment(project, setting, check=False)
    assert result.returncode and words in result.stderr and "Traceback" not in result.stderr
    assert stages_run(result) in ([], ["check"])
    assert set(project.run("git", "diff", "HEAD", "--name-only").stdout.split()) <= {"params.yaml"}
    assert (project.path / "models/lstm/final/model.json").exists()


def test_a_teammate_pulls_the_results_and_trains_nothing(project, tmp_path):
    project.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    project.run("git", "clone", "--quiet", ".", tmp_path / "teammate")
    teammate = Project(tmp_path / "teammate", tmp_path / "no raw data")
    teammate.run("dvc", "pull")
    assert stages_run(teammate.run("dvc", "repro", "evaluate")) == ["check"]
    assert not teammate.run("git", "status", "--porcelain").stdout
    weights = "models/lstm/final/weights.safetensors"
    assert (teammate.path / weights).read_bytes() == (project.path / weights).read_bytes()
