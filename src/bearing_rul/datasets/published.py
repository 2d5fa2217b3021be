"""Getting a public data set's bearings: from an unpacked copy, an archive, or a mirror."""

import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import IO, ClassVar

import numpy as np
from pydantic import Field, field_validator

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.core.settings import Settings
from bearing_rul.datasets.archives import packed_folders
from bearing_rul.datasets.lives import life_files, numbered, walk, whole_life
from bearing_rul.datasets.raw_data import raw_folder, writing
from bearing_rul.reading.presets import Preset


class Mirror(Settings):
    """An address of a data set's ZIP archive."""

    url: str = Field(pattern=r"^https?://[^\s/]+/\S*$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")


@dataclass(frozen=True)
class Publication:
    """What a complete copy of a data set holds."""

    dataset: str
    preset: Preset
    counts: Mapping[str, int]  # each bearing's snapshots
    file: re.Pattern[str]  # a snapshot file's name; group 1 is its number
    spelling: str  # makes a file's name of its number
    by_hand: str  # what to fetch where this program cannot
    digests: Mapping[str, str] = field(default_factory=dict)  # of the horizontal samples
    truncated: Mapping[str, int] = field(default_factory=dict)  # counts of copies that stop early
    in_parts: bool = False  # whether to fetch only the wanted files of an archive

    def files(self, name: str, folder: Path) -> list[Path]:
        return life_files(folder, self.file, self.spelling, self.counts[name])

    def snapshots(self, name: str, paths: list[Path], channel: str) -> np.ndarray:
        """One channel of a bearing, if its files are the published ones."""
        snapshots = self.preset.read_files(paths, channel)
        if name not in self.digests:
            return snapshots
        if channel != "horizontal":
            self.snapshots(name, paths, "horizontal")
        elif digest(snapshots) != self.digests[name]:
            finite = np.isfinite(snapshots).all(axis=1)
            culprit = paths[0].parent if finite.all() else paths[int(finite.argmin())]
            raise InputError(
                f"{culprit}: the horizontal samples are not those published for {name}. "
                "Replace the bearing's folder with an unchanged copy"
            )
        return snapshots


class PublicSource(Settings):
    """A public data set's settings. Its subclass names the publication."""

    publication: ClassVar[Publication]
    bearings: tuple[str, ...] = Field(min_length=1)
    mirrors: tuple[Mirror, ...]

    @field_validator("bearings")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in cls.publication.counts:
                raise ValueError(f"{name} is not one of {', '.join(cls.publication.counts)}")
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
        return names


def read(source: PublicSource, channel: str) -> Iterator[tuple[Bearing, Recording]]:
    publication = source.publication
    for name, paths in fetch(source).items():
        yield whole_life(name, publication.snapshots(name, paths, channel), publication.preset)


def failures(source: PublicSource) -> dict[str, bool]:
    return dict.fromkeys(sorted(source.bearings), True)


def conditions(source: PublicSource) -> dict[str, str]:
    return {name: source.publication.preset.condition_of(name) for name in source.bearings}


def unused(source: PublicSource) -> tuple[str, ...]:
    return tuple(name for name in source.publication.counts if name not in source.bearings)


def digest(snapshots: np.ndarray) -> str:
    """A hash of the samples in whole thousandths of g, however a mirror spells them."""
    total = sha256()
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(snapshots), 32):
            total.update(np.rint(snapshots[start : start + 32] * 1000).astype("<i4").data)
    return total.hexdigest()[:16]


def fetch(source: PublicSource) -> dict[str, list[Path]]:
    """Each chosen bearing's files, in order, unpacked or downloaded first where they are absent."""
    publication, mirrors = source.publication, source.mirrors
    search = _Search(publication, raw_folder(publication.dataset), sorted(source.bearings))
    search.look()
    if search.absent:
        with search.noting(), writing(search.folder) as staging:
            search.obtain(mirrors, staging)
    if search.absent:
        raise InputError(search.advice(mirrors))
    return dict(sorted(search.found.items()))


@dataclass
class _Search:
    publication: Publication
    folder: Path
    names: list[str]
    found: dict[str, list[Path]] = field(default_factory=dict)
    cut_short: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)

    @property
    def absent(self) -> list[str]:
        return [name for name in self.names if name not in self.found]

    def look(self) -> None:
        """Take what is unpacked. A damaged copy is an error, unless a whole one is there too."""
        folders = [path for path in walk(self.folder) if path.is_dir()]
        for name in self.absent:
            copies = [path for path in folders if path.name.lower() == name.lower()]
            sizes = {copy: len(numbered(copy, self.publication.file)) for copy in copies}
            lives = [copy for copy in copies if self._may_be_whole(name, sizes[copy])]
            faults = []
            for copy in sorted(lives, key=lambda copy: -sizes[copy]):
                try:
                    self.found[name] = self.publication.files(name, copy)
                    break
                except InputError as error:
                    faults.append(error)
            if faults and name not in self.found:
                raise InputError(f"{faults[0]}. Mend the folder, or delete it to fetch it again")

    def obtain(self, mirrors: Sequence[Mirror], staging: Path) -> None:
        self.look()  # another process may have done the work while this one waited
        archives = [path for path in walk(self.folder) if path.suffix.lower() == ".zip"]
        for archive in archives:
            if self.absent:
                with self.noting():
                    self._unpack(archive, str(archive), staging)
        for mirror in mirrors:
            if self.absent:
                with self.noting():
                    self._download(mirror, staging)
        if not self.absent:
            for fault in self.faults:
                print(f"passed over {fault}", file=sys.stderr)

    @contextmanager
    def noting(self) -> Iterator[None]:
        """One source's fault leaves the next source to try."""
        try:
            yield
        except InputError as error:
            self.faults.append(str(error))

    def advice(self, mirrors: Sequence[Mirror]) -> str:
        lines = [f"{self.folder} lacks {', '.join(self.absent)}", *self.faults]
        if cut_short := [name for name in self.absent if name in self.cut_short]:
            lines.append(f"Test_set's truncated copies are no whole lives: {', '.join(cut_short)}")
        lines.append(f"Put {self.publication.by_hand} in {self.folder}, and run again.")
        lines += [f"The archive is at {mirror.url}" for mirror in mirrors]
        lines.append("BEARING_RUL_DATA chooses another folder for raw data.")
        return "\n  ".join(lines)

    def _may_be_whole(self, name: str, files: int) -> bool:
        if files == self.publication.truncated.get(name):
            self.cut_short.add(name)
            return False
        return files > 0

    def _download(self, mirror: Mirror, staging: Path) -> None:
        from bearing_rul.datasets.download import Remote

        print(f"fetching {mirror.url}", file=sys.stderr)
        remote = Remote(mirror.url)
        if self.publication.in_parts and (file := remote.open()):
            self._unpack(file, mirror.url, staging)
        else:
            name = f"download-{sha256(repr(mirror).encode()).hexdigest()[:8]}.zip"
            partial = self.folder / f".{name}.partial"
            remote.save(partial, mirror.sha256)
            try:
                self._unpack(partial, mirror.url, staging)
            except InputError:
                partial.unlink()
                raise
            partial.replace(self.folder / name)  # it may hold bearings that are wanted later
        if self.absent:
            raise InputError(f"{mirror.url}: holds no whole life of {', '.join(self.absent)}")

    def _unpack(self, file: Path | IO[bytes], origin: str, staging: Path) -> None:
        """Take the absent bearings. Each appears only once it is whole and verified."""
        with closing(packed_folders(file, origin, self.publication.file, staging)) as folders:
            for packed in folders:
                name = packed.name.capitalize()
                if name not in self.absent or not self._may_be_whole(name, len(packed.members)):
                    continue
                if len(packed.members) > 2 * self.publication.counts[name]:
                    raise InputError(f"{packed.origin}: far too many files for {name}")
                draft, target = staging / name, self.folder / "unpacked" / name
                shutil.rmtree(draft, ignore_errors=True)
                packed.unpack(draft)
                try:
                    paths = self.publication.files(name, draft)
                    self.publication.snapshots(name, paths, "horizontal")
                except InputError as error:
                    raise InputError(str(error).replace(str(staging), packed.origin)) from None
                target.parent.mkdir(exist_ok=True)
                draft.rename(target)
                self.found[name] = self.publication.files(name, target)
                if not self.absent:
                    return
