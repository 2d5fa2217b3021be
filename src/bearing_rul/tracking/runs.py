"""Writing results as MLflow runs: a parent for each variant, and a child for each fit.

Every step can be repeated, and a run is marked finished last. So the next attempt completes a
run that was cut short, where it would otherwise double it.
"""

import json
import os

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, Metric, Param, Run, ViewType

from bearing_rul.core.baselines import RIGS
from bearing_rul.core.files import file_stem
from bearing_rul.core.project import METRICS
from bearing_rul.runtime.git import git
from bearing_rul.runtime.progress import progress
from bearing_rul.tracking.model import log_model
from bearing_rul.tracking.results import Results, RunValues, VariantRun, channels, digest
from bearing_rul.tracking.store import Store

KEY, FIT, PARENT, EXPERIMENT = "results_key", "fit", "mlflow.parentRunId", "dvc_experiment"
FIGURES = METRICS / "figures"


class RunWriter:
    """Writes to one MLflow experiment."""

    def __init__(self, store: Store, client: MlflowClient, results: Results) -> None:
        self.client, self.variants, about = client, results.variants, results.about
        self.experiment_id = store.experiment_id(client, results.experiment)
        content = [about["dataset"], *channels(about), about["bearings"], results.data]
        self.tags = {"dataset": about["dataset"], "simulated": str(about["simulated"]).lower()}
        self.dataset = Dataset(
            name=about["dataset"],
            digest=digest(content)[:16],
            source_type="code",
            source=json.dumps({"tags": self.tags}),
            profile=json.dumps({"bearings": len(about["bearings"])}),
        )
        # An experiment's own commit is made after the stages, so it names the one it started from.
        commit = os.environ.get("DVC_EXP_BASELINE_REV") or git("rev-parse", "HEAD", check=False)
        self.tags |= {"mlflow.source.git.commit": commit} if commit else {}
        self.names: dict[str, str] = {}  # a tag for each experiment that has the run
        if name := os.environ.get("DVC_EXP_NAME"):
            self.tags[EXPERIMENT] = name
            self.names = {EXPERIMENT: name, f"{EXPERIMENT}.{file_stem(name)}": name}

    def write(self) -> int:
        """Add what the store lacks, and count the variants whose run is new."""
        return sum(map(self._write_variant, progress(self.variants, "track")))

    def _write_variant(self, variant: VariantRun) -> bool:
        found = self._runs_by_fit(variant.key)
        tags = self.tags | {"variant": variant.name, KEY: variant.key}
        parent = self._open(found.get(None), variant.name, tags | {"kind": "variant"})
        for path, values in variant.fits.items():
            own = tags | {"kind": "fit", FIT: path, PARENT: parent.info.run_id}
            child = self._open(found.get(path), f"{variant.name}/{path}", own)
            self._tag(child, {PARENT: parent.info.run_id})  # the first may be gone for good
            if not _is_whole(child, values):
                self._finish(child, values)
        if "final" in variant.fits:
            self._log_model(parent, variant.values)
        self._tag(parent, {k: name for k, name in self.names.items() if k not in parent.data.tags})
        if not _is_whole(parent, variant.values):
            self._log_files(parent.info.run_id, variant)
            self._finish(parent, variant.values)
        return parent.info.status != "FINISHED"

    def _runs_by_fit(self, key: str) -> dict[str | None, Run]:
        """The parent is under None. Of several, the newest that is not deleted is taken."""
        wanted = f"tags.{KEY} = '{key}'"
        runs = self.client.search_runs([self.experiment_id], wanted, ViewType.ALL, 50_000)
        runs.sort(key=lambda run: (run.info.lifecycle_stage == "active", run.info.start_time))
        return {run.data.tags.get(FIT): run for run in runs}

    def _open(self, run: Run | None, name: str, tags: dict[str, str]) -> Run:
        if run is None:
            return self.client.create_run(self.experiment_id, tags=tags, run_name=name)
        if run.info.lifecycle_stage != "active":
            self.client.restore_run(run.info.run_id)
        return run

    def _tag(self, run: Run, tags: dict[str, str]) -> None:
        for name, value in tags.items() - run.data.tags.items():
            self.client.set_tag(run.info.run_id, name, value)

    def _log_model(self, run: Run, values: RunValues) -> None:
        """The final fit is never scored, so its models carry the scores of the variant."""
        params = {
            name: value for name, value in values.params.items() if not name.startswith("split.")
        }
        models = log_model(self.client, run, params)
        self._tag(run, {"model_uri": models[0].model_uri})
        data = {"dataset_name": self.dataset.name, "dataset_digest": self.dataset.digest}
        for model in models:
            logged = {point.key for point in model.metrics or []}
            points = [
                Metric(name, value, run.info.start_time, 0, model.model_id, **data)
                for name, value in values.metrics.items()
                if name not in logged
            ]
            if points:
                self.client.log_batch(run.info.run_id, points)

    def _log_files(self, run_id: str, variant: VariantRun) -> None:
        for name, text in variant.tables.items():
            self.client.log_text(run_id, text, name)
        if self.tags["dataset"] == RIGS:  # the figures are of the other data set
            return
        for figure in FIGURES.glob("*.png"):
            self.client.log_artifact(run_id, str(figure), "figures/all_variants")
        for figure in FIGURES.glob(f"variants/{variant.name}.png"):
            self.client.log_artifact(run_id, str(figure), "figures")

    def _finish(self, run: Run, values: RunValues) -> None:
        run_id, time = run.info.run_id, run.info.start_time  # a point that is repeated is kept once
        points = [Metric(name, value, time, 0) for name, value in values.metrics.items()]
        params = [Param(*pair) for pair in values.params.items() if pair[0] not in run.data.params]
        if run.info.status == "FINISHED":  # it has gained scores or params since
            self.client.log_batch(run_id, points, params)
            return
        points += [Metric("loss", loss, time, step) for step, loss in values.losses]
        self.client.log_batch(run_id, points, params)
        self.client.log_inputs(run_id, [DatasetInput(self.dataset)])
        self.client.set_terminated(run_id, "FINISHED")


def _is_whole(run: Run, values: RunValues) -> bool:
    return (
        run.info.status == "FINISHED"
        and values.metrics.keys() <= run.data.metrics.keys()
        and values.params.keys() <= run.data.params.keys()
    )
