"""`bearing-rul results`."""

import sys
from argparse import Namespace
from typing import Any

from bearing_rul.commands.terminal import print_table
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_json
from bearing_rul.core.project import METRICS
from bearing_rul.core.tables import read_csv
from bearing_rul.evaluation.scores import ranking

NEXT = """
Where to look next:
  metrics/report.html               tables and figures
  bearing-rul ui                    every run, in MLflow
  dvc exp run -S dataset=phm2012    the same on real bearings"""


def main(arguments: Namespace) -> None:
    run = last_run()
    data = "SIMULATED data" if run["simulated"] else run["dataset"]
    print(f"Error in the share of life left: {data}, budget {run['budget']}", file=sys.stderr)
    print_table(ranking(read_csv(METRICS / "per_bearing.csv")).round(4), arguments.format)
    print(NEXT, file=sys.stderr)


def last_run() -> dict[str, Any]:
    path = METRICS / "run.json"
    if not path.is_file():
        raise InputError(f"{path} is missing: run this in a project's folder, after `dvc repro`")
    return read_json(path)
