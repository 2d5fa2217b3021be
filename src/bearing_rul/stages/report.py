"""Stage `report`: the papers' claims, the run's page and its figures."""

import shutil

import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.files import read_json, replacing, write_text
from bearing_rul.core.recording import Recording
from bearing_rul.core.tables import read_csv, write_csv
from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import claims
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.reports.blocks import Block, Folded, Picture
from bearing_rul.reports.charts import BLUE, styled
from bearing_rul.reports.run import TABLES, page
from bearing_rul.reports.run_figures import HEADLINE, generated, lives


def main() -> None:
    out, catalog = project.METRICS, project.read_catalog()
    recorded = read_json(out / "run.json")
    run, variants = RunFacts.model_validate(recorded), recorded["variants"]
    records = {name: project.read_variant(name) for name in variants}
    metrics = {name: read_csv(out / f"{name}.csv") for name in (*TABLES, "rigs")}
    metrics["claims"] = claims(metrics["per_bearing"], _losses(variants), run, records)
    predictions = pd.read_parquet(out / "predictions.parquet")
    data = run.source if run.label == "linear" else f"{run.source}, {run.label} label"
    with styled():
        overall = {"headline": lives(f"Predicted and true ({data})", predictions, HEADLINE, 6)}
        if len(metrics["fidelity"]):
            overall["generated"] = _generated(metrics["fidelity"]["bearing"].iloc[0], data)
        each = {
            f"variants/{name}": lives(f"{name} ({data})", predictions, {name: BLUE}, 12)
            for name in variants
        }
    figures: list[Block] = [*overall.values(), Folded("Each variant", list(each.values()))]

    write_csv(out / "claims.csv", metrics["claims"], digits=4)
    write_text(out / "report.html", page(run, catalog, metrics, figures))
    shutil.rmtree(out / "figures", ignore_errors=True)
    for name, picture in (overall | each).items():
        with replacing(out / "figures" / f"{name}.png") as path:
            path.write_bytes(picture.png)


def _generated(bearing: str, data: str) -> Picture:
    real = Recording.load(project.bearing_file(project.RECORDINGS, bearing))
    filled = Recording.load(project.bearing_file(project.SYNTHESIZED / "recordings", bearing))
    return generated(f"A real and a generated snapshot ({data})", real, filled)


def _losses(variants: list[str]) -> pd.DataFrame:
    rows = [
        (fit["protocol"], variant, fit["fold"], fit["seed"], step, loss)
        for variant in variants
        if variant in papers.NORMS
        for fit, folder in project.scored_fits(variant)
        if (path := folder / "loss.csv").exists()
        for step, loss in pd.read_csv(path).to_numpy()
    ]
    return pd.DataFrame(rows, columns=["protocol", "variant", "fold", "seed", "step", "loss"])
