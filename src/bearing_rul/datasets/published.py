"""Finding a public data set's bearings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bearing_rul.core.errors import InputError
from bearing_rul.datasets.download import Mirror
from bearing_rul.datasets.lives import life_files, numbered, walk
from bearing_rul.datasets.raw_data import raw_folder


@dataclass(frozen=True)
class Publication:
    """What a complete copy of a data set holds."""

    dataset: str
    counts: Mapping[str, int]  # each bearing's snapshots
    file: re.Pattern[str]  # a snapshot file's name; group 1 is its number
    spelling: str  # makes a file's name of its number
    verify: Callable[[str, list[Path]], object]  # raises InputError on a bearing's wrong content
    by_hand: str  # how to get the files without this program
    truncated: Mapping[str, int] = field(default_factory=dict)  # counts of copies that stop early
    in_parts: bool = False  # whether to fetch only the wanted files of an archive

    def check_names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in self.counts:
                raise ValueError(f"{name} is not one of {', '.join(self.counts)}")
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
        return names


def locate(
    publication: Publication, names: Sequence[str], mirrors: Sequence[Mirror]
) -> dict[str, list[Path]]:
    """Each named bearing's files, in order."""
    folder = raw_folder(publication.dataset)
    found = {}
    for name in sorted(names):
        copies = [p for p in walk(folder) if p.name.lower() == name.lower()]
        if not copies:
            raise InputError(f"{folder} lacks {name}. {publication.by_hand}")
        fullest = max(copies, key=lambda copy: len(numbered(copy, publication.file)))
        count = publication.counts[name]
        found[name] = life_files(fullest, publication.file, publication.spelling, count)
    return found
