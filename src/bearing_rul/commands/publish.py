"""`bearing-rul publish`."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from bearing_rul.commands.status import changes
from bearing_rul.commands.stored import read_results
from bearing_rul.core.bearing import Catalog
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import file_stem, read_json, write_text
from bearing_rul.core.params import FILE
from bearing_rul.core.project import METRICS
from bearing_rul.core.tables import read_csv
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.reports.run import TABLES, readme

RESULTS = Path("docs/results")


def main(arguments: Namespace) -> None:
    run, _ = read_results(None)
    if run.simulated:
        raise InputError(
            f"the last run was on simulated data, and {RESULTS} is for real bearings: "
            "run `dvc exp run -S dataset=phm2012` first"
        )
    _check_up_to_date()
    recorded = read_json(METRICS / "run.json")
    catalog = Catalog.model_validate(
        {k: v for k, v in recorded.items() if k in Catalog.model_fields}
    )
    metrics = {name: read_csv(METRICS / f"{name}.csv") for name in (*TABLES, "claims")}
    tables = [METRICS / f"{name}.csv" for name, rows in metrics.items() if len(rows)]
    tables.append(METRICS / "pinball.csv")

    target = RESULTS / folder_name(run)
    RESULTS.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=RESULTS, prefix=".") as scratch:
        new = Path(scratch, "new")
        write_text(new / "README.md", readme(run, catalog, metrics))
        for path in (*tables, Path(FILE), METRICS / "run.json", METRICS / "figures/headline.png"):
            shutil.copyfile(path, new / path.name)
        if target.exists():
            target.rename(Path(scratch, "old"))
        new.rename(target)
    print(target)


def folder_name(run: RunFacts) -> str:
    """Results of another label, other channels or a second data set never replace the usual."""
    parts = [run.dataset, run.budget]
    if run.label != "linear":
        parts.append(run.label)
    if run.all_channels != ("horizontal",):
        parts += run.all_channels
    if run.score_on:
        parts += ["on", run.score_on]
    return file_stem("-".join(parts))


def _check_up_to_date() -> None:
    """Every stage up to `report` must have run on today's params and on the files as they are."""
    changed = {change.path for change in changes("report")}
    if stale := sorted(name for name in changed if not name.startswith("src/")):
        raise InputError(
            f"the results do not belong to today's {FILE} and data: "
            f"{FILE if FILE in stale else stale[0]} is not as the last run left it. Run `dvc repro`"
        )
    if changed:
        print(f"warning: code has changed since this run, such as {min(changed)}", file=sys.stderr)
