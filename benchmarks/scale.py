"""Every command, Python call and stage, at a usual size and at ten times it. Input is SIMULATED.

Run it in a project after `dvc repro`. A command's time is the median of three new processes,
imports included; a Python call's is that of a second call in one process.
"""

import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import yaml
from inputs import run, timed

import bearing_rul
from bearing_rul.core.baselines import BASELINES
from bearing_rul.datasets import rig, simulated

SNAPSHOTS = 500
FEMTO = ["--rpm", "1800", "--geometry", "13,3.5,25.6"]
STAGES = ["download", "inputs", "extract"]
STAGES += [f"features {k} data/recordings data/features/{k}" for k in ("fft", "emd", "bands")]
STAGES += ["synthesize", *(f"train {name}" for name in BASELINES), "train cbam_cnn_lstm"]
STAGES += ["train transformer_full", "train forecaster", "rigs", "evaluate", "report"]


def commands(folder: Path) -> dict[str, float]:
    fleet = folder.with_suffix(".yaml")
    fleet.write_text(f"bearings: [{{name: {folder.name}, status: running}}]")
    lines = {
        "predict": ["predict", folder],
        "features": ["features", folder],
        "features --kind fft": ["features", folder, "--kind", "fft"],
        "diagnose": ["diagnose", folder, *FEMTO],
        "report": ["report", fleet, "--model", "models/forecaster", "--out", f"{folder}.html"],
    }
    for variant in ("forecaster", "cbam_cnn_lstm", "lsgan_transformer"):
        lines[f"predict {variant}"] = ["predict", f"models/{variant}", folder]
    commands = {f"bearing-rul {name}": ["bearing-rul", *line] for name, line in lines.items()}
    commands["import numpy, scipy, pandas"] = [sys.executable, "-c", "import numpy, scipy, pandas"]
    rounds = []
    for cache in range(3):  # the commands take turns, so that a change in the load hits all
        variables = {
            "BEARING_RUL_CACHE": f"{folder}-{cache}",
            "BEARING_RUL_STATE": f"{folder}state",
        }
        rounds.append([run(*words, **variables) for words in commands.values()])
    return dict(zip(commands, np.median(rounds, axis=0), strict=True))


def calls(folder: Path) -> dict[str, float]:
    recording = bearing_rul.read_recording(folder)
    work = {
        "read_recording": lambda: bearing_rul.read_recording(folder),
        "predict": lambda: bearing_rul.load_model().predict(recording),
        "diagnose": lambda: bearing_rul.diagnose(recording, rpm=1800, geometry=FEMTO[-1]),
        "decompose": lambda: bearing_rul.decompose(recording.snapshots).shape,
    }
    for variant in ("forecaster", "cbam_cnn_lstm", "lsgan_transformer"):
        model = bearing_rul.load_model(f"models/{variant}")
        work[f"predict, {variant}"] = lambda model=model: model.predict(recording)
    return {name: [timed(call)[0] for _ in range(2)][1] for name, call in work.items()}


def stages(folder: Path, factor: int) -> dict[str, float]:
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["datasets"]["simulated"]["median_snapshots"] *= factor
    params["run"] = {group: [] for group in params["run"]}
    params["run"] |= {
        "fft": ["cbam_cnn_lstm"],
        "emd": ["transformer_full"],
        "bands": ["forecaster"],
    }
    folder.mkdir()
    shutil.copytree("data/trends", folder / "data/trends")
    (folder / "params.yaml").write_text(yaml.safe_dump(params))
    command, raw = (sys.executable, Path("src/run.py").resolve()), str(folder / "raw")
    seconds = {
        "stage " + " ".join(stage.split()[:2]): run(
            *command, *stage.split(), folder=folder, BEARING_RUL_DATA=raw
        )
        for stage in STAGES
    }
    shutil.rmtree(folder)
    return seconds


def monitor() -> None:
    live, snapshots = bearing_rul.load_model("models/forecaster").monitor(), rig.life(0, 100)
    times = [timed(live.update, snapshots[k % 50], k * 0.1)[0] for k in range(5000)]
    first, last = (1000 * np.median(part) for part in (times[:100], times[-100:]))
    print(f"monitor().update: {first:.1f} ms at first, {last:.1f} ms after 5,000 snapshots")


def main(scratch: Path) -> None:
    warnings.simplefilter("ignore")
    run("dvc", "repro")
    for line in (["--help"], ["results"], ["init", scratch / "new"]):
        print(f"bearing-rul {line[0]}: {run('bearing-rul', *line):.2f} s")
    monitor()
    columns = []
    for factor in (1, 10):
        folder, life = scratch / f"life{factor}", rig.life(0, SNAPSHOTS * factor)
        simulated.write_life(folder, life, life)
        if factor == 1:
            cold_s = run("bearing-rul", "features", folder, NUMBA_CACHE_DIR=str(scratch / "numba"))
            print(f"bearing-rul features, the first time after installing: {cold_s:.1f} s")
        columns.append(commands(folder) | calls(folder) | stages(scratch / "project", factor))
    print(
        f"\nSeconds for {SNAPSHOTS} snapshots (a stage: the default fleet), and for ten times that"
    )
    for name, usual_s in columns[0].items():
        print(f"{name:42}{usual_s:7.2f}{columns[1][name]:8.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
