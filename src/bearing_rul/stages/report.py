"""Stage `report`: the papers' claims, the run's page and its figures."""

import shutil

import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.files import read_json, replacing, write_text
from bearing_rul.core.recording import Recording
from bearing_rul.core.tables import read_csv, write_csv
from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import claims
from bearing_rul.reports.run import Results, report
from bearing_rul.reports.score_figures import NORMS

TABLES = ("per_bearing", "forecast", "forecast_summary", "fidelity", "impacts")


def main() -> None:
    out, catalog = project.METRICS, project.read_catalog()
    run = read_json(out / "run.json")
    tables = {name: read_csv(out / f"{name}.csv") for name in TABLES}
    losses = _losses([variant for variant in run["variants"] if variant in NORMS])
    kept = _kept(run["variants"])
    shown = next(bearing.name for bearing in catalog.bearings if bearing.failed)
    results = Results(
        catalog=catalog,
        budget=run["budget"],
        variants=run["variants"],
        predictions=pd.read_parquet(out / "predictions.parquet"),
        losses=losses,
        claims=claims(tables["per_bearing"], losses, dataset=catalog.dataset, kept=kept),
        real=Recording.load(project.bearing_file(project.RECORDINGS, shown)),
        filled=Recording.load(project.bearing_file(project.SYNTHESIZED / "recordings", shown)),
        **tables,
    )
    page, figures = report(results)

    write_csv(out / "claims.csv", results.claims, digits=4)
    write_text(out / "report.html", page)
    shutil.rmtree(out / "figures", ignore_errors=True)
    for name, content in figures.items():
        with replacing(out / "figures" / f"{name}.png") as path:
            path.write_bytes(content)


def _kept(variants: list[str]) -> float:
    """The share of real snapshots that paper B's model trained on."""
    if papers.OWN_MODEL["B"] not in variants:
        return papers.KEPT
    return project.read_variant(papers.OWN_MODEL["B"])["params"]["subsample"].get("fraction", 1)


def _losses(variants: list[str]) -> pd.DataFrame:
    rows = [
        (fit["protocol"], variant, fit["fold"], fit["seed"], step, loss)
        for variant in variants
        for fit, folder in project.scored_fits(variant)
        if (path := folder / "loss.csv").exists()
        for step, loss in pd.read_csv(path).to_numpy()
    ]
    return pd.DataFrame(rows, columns=["protocol", "variant", "fold", "seed", "step", "loss"])
