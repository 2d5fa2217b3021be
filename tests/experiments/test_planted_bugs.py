"""The gate on a real pipeline, with bugs planted in its source."""

import pytest
from projects import finished

pytestmark = pytest.mark.slow
NETWORKS = ["cnn_transformer", "bi_tcn_lstm"]


def let_them_learn(project):
    """The default simulated bearings and steps. A tiny project's networks learn nothing."""
    project.set(
        {
            "protocol": "holdout",
            "datasets.simulated": {"seed": 0, "bearings": 8, "median_snapshots": 150},
            "splits.simulated.learning": [f"Bearing1_{number}" for number in range(1, 6)],
            "budgets.quick.emd.max_steps": 120,
            **{f"variants.{name}.regime": "full" for name in NETWORKS},
            "run.emd": NETWORKS,
            "run.emd_synthesized": [],
        }
    )


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    base = finished(tmp_path_factory, "learning", NETWORKS, prepare=let_them_learn)
    return base.copy(tmp_path / "project")


def plant(project, file, sound, faulty):
    path = project.path / "src/bearing_rul" / file
    assert path.read_text().count(sound) == 1
    path.write_text(path.read_text().replace(sound, faulty))


def gate(project):
    project.run("dvc", "repro", "evaluate")
    return project.run("bearing-rul", "gate", "HEAD", check=False)


def test_another_seed_passes(project):
    project.set({"seed": 1})
    result = gate(project)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| `holdout` | `networks/all` | | rmse |" in result.stdout


def test_a_removed_scaler_fails(project):
    start = "def apply(self, values: np.ndarray) -> np.ndarray:\n"
    plant(project, "models/scaler.py", start, f"{start}        return values\n")
    result = gate(project)
    assert result.returncode == 1
    assert "| `holdout` | `networks/all` | **worse**" in result.stdout


def test_a_leak_that_the_plan_does_not_show_fails_and_so_does_disabled_attention(project):
    """Two checks that need no base and no score, so one run serves both."""
    lives = "examples[name].life for name in one.training"
    plant(project, "stages/train.py", lives, f"{lives} + one.scored[:1]")
    plant(project, "models/transformer.py", "alpha=self.size**-0.5", "alpha=0")
    result = gate(project)
    assert result.returncode == 1
    assert "**A fit trained on a bearing that it scored**" in result.stdout
    assert "/holdout/test/seed0: Bearing1_6`" in result.stdout
    assert "untrained:cnn_transformer" in result.stdout
