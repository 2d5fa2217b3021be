"""Time `decompose` beside PyEMD and the `emd` package, and check that it matches PyEMD.

Snapshots are drawn evenly from every bearing in the publishers' folders under $BEARING_RUL_DATA.
Where a data set is absent, its row is measured on simulated snapshots and says so.
One-core figures are CPU time. The two-core figure is elapsed time, and needs an idle machine.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable
from itertools import chain, zip_longest
from pathlib import Path

import emd
import numpy as np

from bearing_rul import decompose
from bearing_rul.features.emd import decompose_with_pyemd

MAX_IMFS = 6
TOLERANCE = 1e-8
# Samples a snapshot, the snapshot files, their header rows, and the horizontal channel's column.
DATASETS = {
    "phm2012": (2560, "**/Bearing*/acc_*.csv", 0, 4),
    "xjtu_sy": (32768, "**/Bearing*/*.csv", 1, 0),
}


def real_snapshots(dataset: str, count: int, rng: np.random.Generator) -> np.ndarray | None:
    root = os.environ.get("BEARING_RUL_DATA")
    _, pattern, header, column = DATASETS[dataset]
    bearings: dict[Path, list[Path]] = {}
    for file in sorted(Path(root, dataset).glob(pattern)) if root else []:
        if file.parent.parent.name != "Test_set":  # cut copies of other bearings
            bearings.setdefault(file.parent, []).append(file)
    in_turn = zip_longest(*(rng.permutation(np.array(files)) for files in bearings.values()))
    chosen = [file for file in chain.from_iterable(in_turn) if file][:count]
    texts = (file.read_text().replace(";", ",").splitlines()[header:] for file in chosen)
    rows = [np.loadtxt(text, np.float32, delimiter=",", usecols=column) for text in texts]
    return np.array(rows) if rows else None


def simulated_snapshots(count: int, samples: int, rng: np.random.Generator) -> np.ndarray:
    """Noise and ringing impacts of any strength, in whole thousandths of g."""
    t = np.arange(samples)
    impacts = rng.uniform(0, 3, (count, 1)) * np.exp(-(t % 152) / 20) * np.sin(0.9 * t)
    return (impacts + rng.normal(0, 0.4, (count, samples))).round(3).astype(np.float32)


def seconds(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """CPU time and elapsed time."""
    cpu, elapsed = time.process_time(), time.perf_counter()
    work(*arguments)
    return time.process_time() - cpu, time.perf_counter() - elapsed


def ours(snapshots: np.ndarray, workers: int) -> np.ndarray:
    os.environ["BEARING_RUL_WORKERS"] = str(workers)
    return decompose(snapshots, MAX_IMFS)


def emd_package(snapshots: np.ndarray) -> None:
    for snapshot in snapshots.astype(np.float64):
        emd.sift.sift(snapshot, max_imfs=MAX_IMFS)


def compare(snapshots: np.ndarray) -> str:
    """Contenders take turns on each batch, so that a change in the machine's load hits all."""
    totals, matches, worst = np.zeros((4, 2)), 0, 0.0
    for batch in np.array_split(snapshots, max(1, snapshots.size // 2**19)):
        reference = np.empty((len(batch), MAX_IMFS + 1, batch.shape[1]))
        totals += [
            seconds(decompose_with_pyemd, batch, reference),
            seconds(emd_package, batch),
            seconds(ours, batch, 1),
            seconds(ours, batch, 2),
        ]
        errors = np.abs(ours(batch, 2) - reference).max(axis=(1, 2))
        matches, worst = matches + (errors <= TOLERANCE).sum(), max(worst, errors.max())
    (pyemd, _), (package, _), (one, one_elapsed), (_, two) = 1000 * totals / len(snapshots)
    return (
        f"  PyEMD            {pyemd:9.3f} ms of CPU a snapshot\n"
        f"  emd package      {package:9.3f} ms (another stopping rule, so other components)\n"
        f"  ours, one core   {one:9.3f} ms  {pyemd / one:.1f}x PyEMD, {package / one:.1f}x emd\n"
        f"  ours, two cores  {two:9.3f} ms elapsed, {one_elapsed / two:.2f}x one core\n"
        f"  within {TOLERANCE:g} of PyEMD: {matches / len(snapshots):.1%};"
        f" largest difference {worst:.1e}"
    )


def growth(rng: np.random.Generator) -> None:
    """The siftings of an IMF grow with the length, up to their bound."""
    for power in range(11, 22, 3):
        cpu_s, _ = seconds(ours, rng.normal(size=(max(2 ** (17 - power), 1), 2**power)), 1)
        print(f"noise of 2^{power} samples: {1e6 * cpu_s / max(2**17, 2**power):.2f} µs a sample")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snapshots", type=int, default=1000, help="of 2,560 samples")
    parser.add_argument("--long-snapshots", type=int, default=30, help="of 32,768 samples")
    parser.add_argument("--growth", action="store_true", help="time long signals instead")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="emd")
    rng = np.random.default_rng(0)
    compare(simulated_snapshots(2, 256, rng))  # imports and compilation are not timed
    if arguments.growth:
        return growth(rng)
    for dataset, count in (("phm2012", arguments.snapshots), ("xjtu_sy", arguments.long_snapshots)):
        if count < 1:
            continue
        samples = DATASETS[dataset][0]
        snapshots, source = real_snapshots(dataset, count, rng), f"real, {dataset}"
        if snapshots is None:
            snapshots = simulated_snapshots(count, samples, rng)
            source = f"SIMULATED: no {dataset} under $BEARING_RUL_DATA"
        print(f"{len(snapshots)} snapshots of {samples} samples ({source})", flush=True)
        print(compare(snapshots), flush=True)


if __name__ == "__main__":
    main()
