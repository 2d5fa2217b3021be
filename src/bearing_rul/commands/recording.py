"""The recording that a command line names: files with options, or a fleet's bearing."""

import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording
from bearing_rul.fleet.lookup import Described, describers, find_bearing, with_options
from bearing_rul.reading.facts import summary
from bearing_rul.reading.options import OPTIONS, ReadOptions, checked
from bearing_rul.reading.reader import AnyReader, Reader, of_waveforms, open_reader
from bearing_rul.reading.trends.choice import bearings_in
from bearing_rul.reading.trends.finding import find_tables
from bearing_rul.runtime.progress import progress


class Source(NamedTuple):
    reader: AnyReader
    described: Described | None  # if a fleet file describes it

    def batches(self) -> Iterable[Recording | FeatureTable]:
        reader = self.reader
        batches: Iterable[Recording | FeatureTable]
        batches = self.described.bearing.batches(reader) if self.described else reader.batches()
        return progress(
            batches, "reading", total=math.ceil(len(reader.series.names) / reader.batch_size)
        )

    def waveforms(self, job: str) -> tuple[Reader, Iterable[Recording]]:
        """For a job that a trend table cannot serve."""
        return of_waveforms(self.reader, job), cast("Iterable[Recording]", self.batches())


def open_sources(arguments: Namespace, **wishes: Any) -> tuple[bool, Iterator[Source]]:
    """Whether the path is a table of several bearings with none chosen, and each that is meant."""
    given, names = _given(arguments), []
    # An event is one bearing's, so it needs a choice.
    if not arguments.bearing and not given.events:
        names = bearings_in(find_tables(arguments.path, given)[0], given)
    if len(names) < 2:
        return False, iter([open_source(arguments, **wishes)])
    if described := [] if arguments.no_fleet else describers(arguments.path):
        return True, (open_source(arguments, found=found, **wishes) for found in described)
    each = (Namespace(**vars(arguments) | {"bearing": name}) for name in names)
    return True, (open_source(own, **wishes) for own in each)


def open_channels(arguments: Namespace, channels: Sequence[str]) -> dict[str, Source]:
    """One bearing on each of a model's channels. `--channel A,B` says which columns they are."""
    columns = arguments.channel.split(",") if arguments.channel else channels
    if len(columns) != len(channels):
        raise InputError(
            f"{arguments.path}: the model reads {' and '.join(channels)}; give --channel a column"
            " for each, with commas between them, or leave it out"
        )
    without = _given(Namespace(**vars(arguments) | {"channel": None}))
    found = None if arguments.no_fleet else find_bearing(arguments.path, arguments.bearing, without)
    sources = {}
    for channel, column in zip(channels, columns, strict=True):
        own = Namespace(**vars(arguments) | {"channel": column.strip()})
        if found:
            found = found._replace(bearing=found.bearing.on_channel(_given(own).channel or channel))
        sources[channel] = open_source(own, found=found, need_age=True)
    return sources


def _given(arguments: Namespace) -> ReadOptions:
    return checked(ReadOptions, {name: getattr(arguments, name) for name in OPTIONS})


def open_source(
    arguments: Namespace,
    *,
    need_age: bool,
    need_rate: bool = True,
    need_start_age: bool = True,
    channel: str | None = None,
    fleet_channel: str | None = None,
    found: Described | None = None,
) -> Source:
    """Of several channels, `channel` is preferred; or `fleet_channel`, for a fleet's bearing."""
    path, given = arguments.path, _given(arguments)
    wishes = {"need_age": need_age, "need_rate": need_rate, "need_start_age": need_start_age}
    if not found and not arguments.no_fleet:
        found = find_bearing(path, arguments.bearing, given)
    if not found:
        choices = {"preferred_channel": channel, "bearing": arguments.bearing}
        return Source(open_reader(path, given.model_copy(update=wishes | choices)), None)
    if found.is_part and need_age and need_start_age and arguments.start_age_s is None:
        raise InputError(
            f"{path} is only a part of {found.bearing.name!r} in {found.fleet}, so its age is"
            f" unknown; name the folder, {found.bearing.folder}, or give --start-age"
        )
    bearing = with_options(found, path, given)
    return Source(bearing.reader(channel=fleet_channel, **wishes), found._replace(bearing=bearing))


def announce(source: Source, arguments: Namespace) -> None:
    """Say what is read: at a terminal, and wherever a fleet file that was not named has a say."""
    found = source.described
    unasked = found and arguments.path.exists() and arguments.path != found.fleet
    if sys.stderr.isatty() or unasked:
        by = f", as {found.fleet} describes it" if found else ""
        tell(f"{source.reader.name}{by}: {summary(source.reader)}")


def tell(message: str) -> None:
    print("".join(c if c.isprintable() else "?" for c in message), file=sys.stderr)
