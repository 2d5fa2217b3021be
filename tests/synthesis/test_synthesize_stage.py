import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from bearing_rul.core import project
from bearing_rul.core.bearing import Bearing, Catalog
from bearing_rul.core.files import write_json
from bearing_rul.core.recording import Recording
from bearing_rul.runtime.parallel import ONE_THREAD
from bearing_rul.stages import synthesize
from bearing_rul.synthesis.generator import Generator
from bearing_rul.synthesis.subsample import Subsample, kept_rows

COUNTS = {"pump, left": 40, "brief": 10, "running": 20}
LSGAN = {"latent": 4, "width": 16, "dropout": 0.1, "batch_size": 8, "learning_rate": 0.004}


def make_project(fraction):
    bearings = []
    for name, count in COUNTS.items():
        noise = np.random.default_rng(count).standard_normal((count, 501))
        snapshots = (noise * np.linspace(1, 3, count)[:, None]).astype(np.float32)
        number = np.arange(1, count + 1)
        recording = Recording(name, 1e4, number, 10.0 * number, np.full(count, "ok"), snapshots)
        recording.save(project.bearing_file(project.RECORDINGS, name))
        failed = name != "running"
        bearings.append(Bearing(name=name, failed=failed, life_s=10 * count, interval_s=10))
    catalog = Catalog(
        dataset="custom", simulated=True, channel="1", channels=["1"], bearings=bearings
    )
    write_json(project.CATALOG, catalog.model_dump())
    params = {
        "budget": "quick",
        "budgets": {"quick": {"lsgan": {"steps": 3}}},
        "synthesize": {"fraction": fraction, "seed": 0, "lsgan": LSGAN},
    }
    Path("params.yaml").write_text(yaml.safe_dump(params))


def load(folder, name):
    return Recording.load(project.bearing_file(folder, name))


def outputs():
    files = [*project.SYNTHESIZED.rglob("*.safetensors"), *project.METRICS.iterdir()]
    return {path: path.read_bytes() for path in files}


@pytest.fixture(autouse=True)
def folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(synthesize, "in_parallel", lambda work, jobs, _, **__: map(work, jobs))


def test_kept_snapshots_stay_real_and_the_others_are_generated():
    make_project(0.15)
    synthesize.main()

    assert len(list((project.SYNTHESIZED / "recordings").iterdir())) == 2
    for name in ("pump, left", "brief"):
        real, made = load(project.RECORDINGS, name), load(project.SYNTHESIZED / "recordings", name)
        same = np.flatnonzero((real.snapshots == made.snapshots).all(1))
        assert list(same) == list(kept_rows(len(real), name, Subsample(fraction=0.15, seed=0)))
        assert np.array_equal(made.age_s, real.age_s)
        generator = Generator.load(project.bearing_file(project.SYNTHESIZED / "generators", name))
        assert generator.generate(np.array([0.5]), seed=0).shape == (1, 501)

    fidelity = pd.read_csv("metrics/fidelity.csv")
    assert ",".join(fidelity) == "bearing,source,wasserstein,spectrum_db,rms_correlation"
    assert list(fidelity.bearing) == ["pump, left"] * 3 + ["brief"] * 3
    assert list(fidelity.source) == ["lsgan", "nearest_real", "white_noise"] * 2
    assert fidelity.notna().all(axis=None)
    copied = pd.read_csv("metrics/impacts.csv").groupby("source").training_similarity.max()
    assert copied["nearest_real"] == pytest.approx(1)
    assert copied[["real", "lsgan", "white_noise"]].max() < 0.3


def test_keeping_everything_leaves_nothing_to_judge():
    make_project(1.0)
    synthesize.main()
    made = load(project.SYNTHESIZED / "recordings", "brief")
    assert np.array_equal(made.snapshots, load(project.RECORDINGS, "brief").snapshots)
    assert pd.read_csv("metrics/fidelity.csv").empty


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_bytes_forked_or_not():
    make_project(0.15)
    script = (
        "import sys, bearing_rul.stages.synthesize as s; s.main(); print('torch' in sys.modules)"
    )
    runs = []
    # One worker is the parent itself. It forks others only if its libraries have one thread.
    for workers, threads, loads_torch in (("1", "1", True), ("2", "2", False), ("2", "1", True)):
        env = os.environ | ONE_THREAD | {"BEARING_RUL_WORKERS": workers, "MKL_NUM_THREADS": threads}
        printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=env)
        assert printed.strip() == str(loads_torch)
        runs.append(outputs())
    assert len(runs[0]) == 6
    assert runs[0] == runs[1] == runs[2]
