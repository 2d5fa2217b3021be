"""A data set in memory, with the pipeline's labels and splits, for code of your own."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from bearing_rul.core.bearing import Bearing, Label
from bearing_rul.core.errors import InputError
from bearing_rul.core.params import FILE, Params
from bearing_rul.core.project import template
from bearing_rul.datasets.channels import Channels, read_channels
from bearing_rul.stages.download import chosen_dataset
from bearing_rul.stages.extract import chosen_channels
from bearing_rul.training.protocols import Fold, ProtocolName, Roster, Split, folds


def load_dataset(
    name: str,
    *,
    bearings: Sequence[str] | None = None,
    channel: str | Sequence[str] = "horizontal",
    label: Label = "linear",
) -> "Dataset":
    """`phm2012`, `xjtu_sy` or `simulated`, fetched first where it is absent. It needs no project.

    `bearings` chooses a public set's, in place of those that a new project takes.

    >>> train, test = load_dataset("phm2012").split("holdout")
    >>> loader = torch.utils.data.DataLoader(train, batch_size=64, shuffle=True)
    """
    params = Params(template() / FILE)
    _one_of("the data set", name, list(params.value("datasets")))
    _one_of("the label", label, get_args(Label))
    params.tree |= {"dataset": name, "extract": {"channel": channel}}
    if bearings is not None:
        params.tree["datasets"][name]["bearings"] = bearings
    one = chosen_dataset(params)
    lives = list(read_channels(one.dataset, one.source, chosen_channels(params, [one])))
    roster = Roster.of(name, [bearing for bearing, _ in lives], one.dataset.unused(one.source))
    split = params.section(f"splits.{name}", Split)
    return Dataset(lives, roster, split, label=label, simulated=one.dataset.SIMULATED)


class Dataset:
    """`bearings`, `recordings` and `labels` are dicts by a bearing's name.

    `recordings` has the first channel, and `channels` a list of all. Only a failed bearing has
    labels, one for each snapshot.
    """

    def __init__(
        self,
        lives: Sequence[tuple[Bearing, Channels]],
        roster: Roster,
        split: Split,
        *,
        label: Label,
        simulated: bool,
    ) -> None:
        self._roster, self._split = roster, split
        self.label, self.simulated = label, simulated
        self.bearings = {bearing.name: bearing for bearing, _ in lives}
        self.channels = {bearing.name: channels for bearing, channels in lives}
        self.recordings = {name: channels[0] for name, channels in self.channels.items()}
        self.labels = {
            bearing.name: bearing.rul_fraction(channels[0].age_s, label).astype(np.float32)
            for bearing, channels in lives
            if bearing.failed
        }

    def __repr__(self) -> str:
        name = "SIMULATED data" if self.simulated else self._roster.dataset
        snapshots = sum(map(len, self.recordings.values()))
        return f"<{name}: {len(self.bearings)} bearings, {snapshots} snapshots, {self.label} label>"

    def folds(self, protocol: ProtocolName) -> list[Fold]:
        """Each has a `name`, and the names of its `training` and `scored` bearings."""
        _one_of("the protocol", protocol, get_args(ProtocolName))
        return folds(protocol, self._roster, self._split)

    def split(
        self, protocol: ProtocolName = "holdout", fold: str | None = None
    ) -> tuple["Snapshots", "Snapshots"]:
        """The training and the scored side. `fold` names one, where the protocol has several."""
        by_name = {one.name: one for one in self.folds(protocol)}
        if fold is None and len(by_name) == 1:
            (fold,) = by_name
        _one_of("the fold", fold, list(by_name))
        chosen = by_name[str(fold)]
        return self.snapshots(chosen.training), self.snapshots(chosen.scored)

    def snapshots(self, names: Sequence[str]) -> "Snapshots":
        """Those of these bearings, apart from any that has not failed."""
        for name in names:
            _one_of("a bearing", name, list(self.bearings))
        return Snapshots(self, [name for name in names if name in self.labels])


class Snapshots:
    """A map-style data set: an item is a `(channels, samples)` array in g, and its label.

    `bearing` has each item's bearing, since scores are means over bearings.
    """

    def __init__(self, dataset: Dataset, names: Sequence[str]) -> None:
        self._dataset = dataset
        self._items = [(name, row) for name in names for row in range(len(dataset.labels[name]))]
        self.bearing = np.array([name for name, _ in self._items])

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, item: int) -> tuple[np.ndarray, np.float32]:
        name, row = self._items[item]
        channels = [channel.snapshots[row] for channel in self._dataset.channels[name]]
        return np.stack(channels), self._dataset.labels[name][row]


def _one_of(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, got {value!r}")
