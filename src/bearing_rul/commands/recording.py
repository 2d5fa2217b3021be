"""The recording that a command line names."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields

from bearing_rul.core.progress import progress
from bearing_rul.core.recording import Recording
from bearing_rul.datasets.options import ReadOptions
from bearing_rul.datasets.reading import read_batches


def batches(arguments: Namespace, *, need_age: bool) -> Iterable[Recording]:
    given = {f.name: getattr(arguments, f.name) for f in fields(ReadOptions) if f.name in arguments}
    return progress(read_batches(arguments.path, need_age=need_age, **given), "reading")
