"""Write the SIMULATED recordings that the manual's examples read: python docs/samples.py FOLDER"""

import argparse
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_rul.datasets import rig, simulated

SAMPLES = 12_800  # half a second
STANDARD_GRAVITY = 9.80665  # m/s²


def pump3(folder: Path) -> None:
    """A sound pump, in m/s². It stood over a weekend."""
    friday, monday = datetime(2024, 3, 15, 8), datetime(2024, 3, 18, 9)
    times = [
        *pd.date_range(friday, periods=10, freq="h"),
        *pd.date_range(monday, periods=9, freq="h"),
    ]
    rng = np.random.default_rng(0)
    for time in times:
        axes = {axis: STANDARD_GRAVITY * rig.snapshot(rng, samples=SAMPLES) for axis in "xy"}
        table = pd.DataFrame(axes, index=np.arange(SAMPLES) / rig.SAMPLE_RATE_HZ)
        table.to_csv(folder / f"{time:%Y-%m-%d_%H-%M}.csv", index_label="time_s")
    (folder / "notes.txt").write_text("Simulated data.\n")


def pump7(folder: Path) -> None:
    """A week up to now, in g. The drive end's outer race wears, and the free end hears it."""
    impacts_g = np.linspace(-2, 4, 160).clip(0)
    times = pd.date_range(end=datetime.now(), periods=len(impacts_g), freq=timedelta(hours=1))
    rng = np.random.default_rng(0)
    for time, impact_g in zip(times, impacts_g, strict=True):
        ends = {"drive_end": impact_g, "free_end": impact_g / 3}
        columns = {end: rig.snapshot(rng, impact_g=g, samples=SAMPLES) for end, g in ends.items()}
        pd.DataFrame(columns).round(3).to_csv(folder / f"{time:%Y-%m-%d_%H-00}.csv", index=False)


def route(folder: Path) -> None:
    """One measurement each of three machines, in g."""
    machines = {"blower": ("inner_race", 3), "fan": ("outer_race", 3), "mixer": ("ball", 0)}
    for seed, (name, (fault, impact_g)) in enumerate(machines.items()):
        snapshot = rig.snapshot(seed, fault=fault, impact_g=impact_g, samples=SAMPLES)
        np.savetxt(folder / f"{name}.csv", snapshot, "%.4f", header="acc_g", comments="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    top = parser.parse_args().folder
    if top.exists():
        parser.exit(1, f"error: {top} exists; name a new folder\n")
    for write in (pump3, pump7, route):
        (top / write.__name__).mkdir(parents=True)
        write(top / write.__name__)
    life = rig.life(7, 150, sudden=False)  # like those that `make run` trains on
    simulated.write_life(top / "rig", life, life)
    print(f"Wrote simulated recordings to {top}: pump3, pump7, rig and route")
