"""Tiny pipeline projects, driven through real DVC."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml
from filelock import FileLock

ROOT = Path(__file__).parents[1]
SOURCES = ["src", "dvc.yaml", "params.yaml", ".gitignore", ".gitattributes", ".dvcignore"]
SOURCES += [".dvc/config", ".dvc/.gitignore", ".dvc/plots"]
SOURCES += [f"{folder}/.gitkeep" for folder in ("data/custom", "models", "metrics")]
TINY = {
    "datasets.simulated": {"seed": 0, "bearings": 4, "conditions": 1, "median_snapshots": 30},
    "splits.simulated.learning": ["Bearing1_1", "Bearing1_2", "Bearing1_3"],
    "splits.simulated.leave_one_out": ["Bearing1_1", "Bearing1_2"],
    "budgets.quick.lsgan.steps": 3,
    "budgets.quick.fft.max_steps": 4,
    "budgets.quick.emd.max_steps": 4,
}

IN_WORKERS = {"BEARING_RUL_WORKERS": "2"}


class Project:
    """A git repository at `path`, with its raw data in `raw`."""

    def __init__(self, path, raw):
        self.path, self.raw = Path(path), Path(raw)
        kept = {
            k: v for k, v in os.environ.items() if not k.startswith(("MLFLOW_", "DVC_", "GIT_"))
        }
        self.env = kept | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "BEARING_RUL_DATA": str(self.raw),
            "BEARING_RUL_WORKERS": "1",  # on tiny jobs, starting workers is most of the time
            "DVC_NO_ANALYTICS": "1",
            "MLFLOW_DISABLE_TELEMETRY": "true",
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
        }
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # it would hide a hashed __pycache__

    @classmethod
    def create(cls, path, raw, *, variants=None):
        """Today's sources on a tiny configuration; all variants, or the baselines and these."""
        project = cls(path, raw)
        for name in SOURCES:
            (project.path / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(
                ROOT / name, project.path / name
            )
        _write_tiny_trends(project.path / "data/trends")
        project.set(TINY)
        if variants is not None:
            project.only(variants)
        project.run("git", "init", "--quiet", "--initial-branch=main")
        project.commit()
        return project

    def copy(self, path):
        shutil.copytree(self.path, path, symlinks=True)
        return Project(path, self.raw)

    @property
    def params(self):
        return yaml.safe_load((self.path / "params.yaml").read_text())

    def set(self, values):
        """Change params.yaml, by dotted keys."""
        tree = self.params
        for key, value in values.items():
            *parents, last = key.split(".")
            node = tree
            for parent in parents:
                node = node[parent]
            node[last] = value
        (self.path / "params.yaml").write_text(yaml.safe_dump(tree, sort_keys=False))

    def only(self, variants):
        groups = self.params["run"].items()
        self.set({f"run.{group}": [v for v in names if v in variants] for group, names in groups})

    def run(self, *command, check=True, env=None, timeout=900):
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def stage(self, *arguments, **options):
        """One stage, without DVC."""
        return self.run(sys.executable, "src/run.py", *arguments, **options)

    def status(self, *targets):
        """What `dvc status` lists, apart from the fact that `inputs` always runs."""
        stale = json.loads(self.run("dvc", "status", "--json", *targets).stdout)
        return {name: why for name, why in stale.items() if why != ["always changed"]}

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "Save")


def finished(tmp_path_factory, name, variants, env=None, prepare=None):
    """A project after `dvc repro`. It is built once, however many pytest workers ask for it."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    path, raw = shared / name, shared / "raw"
    with FileLock(shared / f"{name}.lock"):
        if not path.exists():
            project = Project.create(path, raw, variants=variants)
            if prepare:
                prepare(project)
            project.run("dvc", "repro", env=env)
            project.commit()
    assert (path / "metrics/summary.json").exists(), "the pipeline failed in an earlier test"
    return Project(path, raw)


def _write_tiny_trends(folder):
    """Two rigs of three short real lives each."""
    folder.mkdir()
    lives = pd.read_csv(ROOT / "data/trends/lives.csv").query("rig == 'xjtu_sy'").head(7)
    lives = lives[lives["bearing"] != "Bearing1_4"].assign(rig=list("aaabbb"))
    lives.to_csv(folder / "lives.csv", index=False)
    for rig in "ab":
        shutil.copy(ROOT / "data/trends/xjtu_sy.csv.gz", folder / f"{rig}.csv.gz")


def stages_run(result):
    """The stages that a DVC command really ran, apart from `inputs`, which always runs."""
    lines = result.stdout.splitlines()
    ran = [line.split("'")[1] for line in lines if line.startswith("Running stage")]
    return [stage for stage in ran if stage != "inputs"]
