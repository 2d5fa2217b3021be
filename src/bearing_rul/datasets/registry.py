"""The data sets, by the name that `dataset` takes in params.yaml.

A data set is a module with:

- `Source`: its settings, under `datasets.<name>`;
- `SIMULATED`: whether its recordings are made up;
- `fetch(source)`: makes sure that the raw files are there, and returns each bearing's, by its name;
- `read(source, channel)`: yields each `Bearing` with its `Recording`, all at one sample rate and
  snapshot length, with each snapshot's quality assessed;
- `failures(source)`: for each bearing that `read` may yield, whether it failed; reads no snapshot;
- `unused(source)`: the names of its bearings that are not chosen;
- `conditions(source)`, if `cross_condition` is to run: each bearing's operating condition.
"""

from types import ModuleType

from bearing_rul.datasets import custom, phm2012, simulated, xjtu_sy

DATASETS: dict[str, ModuleType] = {
    "simulated": simulated,
    "phm2012": phm2012,
    "xjtu_sy": xjtu_sy,
    "custom": custom,
}
