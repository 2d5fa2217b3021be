"""One bearing's files to snapshots, each file by itself."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bearing_rul.core.errors import InputError
from bearing_rul.reading.formats.any_file import read_table
from bearing_rul.reading.formats.table import DamagedError, Matrix, Table, TooWideError
from bearing_rul.reading.options import ReadOptions
from bearing_rul.reading.presets import Preset
from bearing_rul.reading.threads import read_each
from bearing_rul.reading.vibration import Snapshot, take_snapshots

TableReader = Callable[[Path, Matrix], Table]


def read_snapshots(
    path: Path, options: ReadOptions, preset: Preset | None = None, read: TableReader | None = None
) -> list[Snapshot]:
    """A damaged file gives one snapshot, with its `fault`. What an option must settle raises.

    Channels of one file can share a `read` that remembers its table.
    """
    try:
        table = preset.read_table(path, str(options.channel)) if preset else None
        return take_snapshots(table or (read or read_table)(path, options.matrix), options)
    except DamagedError as fault:
        return [Snapshot.of_fault(str(fault))]
    except TooWideError as error:
        option = options.spell("split_by")
        raise InputError(
            f"{path}: {error}; if it holds a snapshot a row, give {option}: rows"
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def only_snapshot(snapshots: list[Snapshot]) -> Snapshot:
    """Of a file in a folder whose first file holds one."""
    if len(snapshots) > 1:
        return Snapshot.of_fault(f"it holds {len(snapshots)} snapshots, unlike the first file")
    return snapshots[0]


class Files:
    """Reads a folder's files. It keeps those read `first`, and the latest, to read none twice."""

    def __init__(self, folder: Path, options: ReadOptions, preset: Preset | None) -> None:
        self.folder, self._options, self._preset = folder, options, preset
        self._kept: dict[str, list[Snapshot]] = {}

    def first(self, name: str) -> list[Snapshot]:
        if name not in self._kept:
            self._kept[name] = self._read(name)
        return self._kept[name]

    def each(self, names: Sequence[str]) -> Iterator[list[Snapshot]]:
        kept, self._kept = self._kept, {}

        def read(name: str) -> list[Snapshot]:
            return kept.get(name) or self._read(name)

        results = read_each(read, names, like=self.folder / names[0])
        for name, snapshots in zip(names, results, strict=True):
            self._kept = {name: snapshots}
            yield snapshots

    def forget(self) -> None:
        self._kept = {}

    def _read(self, name: str) -> list[Snapshot]:
        return read_snapshots(self.folder / name, self._options, self._preset)
