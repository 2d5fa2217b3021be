"""Make sure that the raw files are there, and describe them in the manifest."""

from bearing_rul.core.files import write_json
from bearing_rul.core.project import MANIFEST
from bearing_rul.datasets.registry import dataset_named
from bearing_rul.stages.params import Params


def main() -> None:
    params = Params()
    name = params.value("dataset")
    dataset = dataset_named(name)
    content = dataset.fetch(params.section(f"datasets.{name}", dataset.Source))
    write_json(MANIFEST, {"dataset": name, **content})
