"""`bearing-rul results`."""

import sys
from argparse import Namespace

from bearing_rul.commands.stored import read_results, under
from bearing_rul.commands.terminal import print_table
from bearing_rul.core.project import METRICS
from bearing_rul.core.tables import read_csv
from bearing_rul.evaluation.standings import standings
from bearing_rul.reports.cells import by_protocol
from bearing_rul.reports.sections import rigs_table
from bearing_rul.reports.standings import headline, knows_age, ranking_table
from bearing_rul.reports.typeset import latex, markdown

TYPESET = {"markdown": markdown, "latex": latex}
SPARE = ["score_on", "label", "baseline", "mse", "r2", "bearings", "seeds", "rmse_sd", "mae"]
SPARE += ["high", "low", "gain"]
RIGS = "The built-in model on REAL bearings, each rig scored after training on the other two:"
NEXT = """
Where to look next:
  metrics/report.html               tables and figures
  bearing-rul compare A B           the paired gain of any two variants
  bearing-rul ui                    every run, in MLflow
  dvc exp run -S dataset=phm2012    the same on real bearings"""


def main(arguments: Namespace) -> None:
    run, per_bearing = read_results(arguments.folder)
    table = standings(under(arguments.protocol, per_bearing))
    print(headline(table, run), file=sys.stderr)
    if typeset := TYPESET.get(arguments.format):
        tables = [ranking_table(name, rows, run) for name, rows in by_protocol(table).items()]
        print("\n\n".join(map(typeset, tables)))
        return
    print(f"\nError in the share of life left: {run}", file=sys.stderr)
    print("gain and verdict: against the best baseline, by the paired test", file=sys.stderr)
    table["knows_age"] = knows_age(table["variant"], run)
    table = table.assign(label=run.label, score_on=run.score_on)
    print_table(table.round(4), arguments.format, spare=SPARE, words=2)
    if arguments.folder:
        return
    if (path := METRICS / "rigs.csv").exists() and arguments.format not in ("csv", "json"):
        print(f"\n{RIGS}\n{rigs_table(read_csv(path)).text('plain')}", file=sys.stderr)
    print(NEXT, file=sys.stderr)
