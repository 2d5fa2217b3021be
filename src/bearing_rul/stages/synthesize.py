"""Fill each failed bearing's life from a few of its snapshots, and measure the fidelity."""

from pathlib import Path

import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.files import write_arrays
from bearing_rul.core.params import Params
from bearing_rul.core.recording import Recording
from bearing_rul.core.tables import write_csv
from bearing_rul.runtime.parallel import in_parallel
from bearing_rul.runtime.progress import progress
from bearing_rul.synthesis.fidelity import FIDELITY, IMPACTS
from bearing_rul.synthesis.filling import Job, fill
from bearing_rul.synthesis.settings import LsganBudget, Synthesis

Scores = dict[str, dict[str, dict[str, float]]]  # by bearing, source and measure


def main() -> None:
    params = Params()
    settings = params.section("synthesize", Synthesis)
    steps = params.section(f"budgets.{params.value('budget')}.lsgan", LsganBudget).steps
    catalog = project.read_catalog()
    failed = [bearing for bearing in catalog.bearings if bearing.failed and not bearing.scored_only]
    bearings = failed if project.is_needed(project.SYNTHESIZED) else []
    recordings, generators = project.SYNTHESIZED / "recordings", project.SYNTHESIZED / "generators"
    recordings.mkdir(parents=True, exist_ok=True)
    generators.mkdir(exist_ok=True)

    jobs = (
        Job(Recording.load(path), bearing.life_s, settings, steps, place)
        for bearing in bearings
        for place, path in enumerate(_channel_files(bearing.name))
    )
    total = len(bearings) * len(catalog.channels)
    # Filled in ahead, so that the rows keep the catalog's order whichever job ends first.
    fidelity: Scores = {bearing.name: {} for bearing in bearings}
    impacts = dict(fidelity)
    results = in_parallel(fill, jobs, total, imports=["torch"])
    for filled in progress(results, "synthesize", total=total):
        name, place = filled.recording.name, filled.channel
        filled.recording.save(project.bearing_file(project.channel_folder(recordings, place), name))
        generator = project.bearing_file(project.channel_folder(generators, place), name)
        write_arrays(generator, *filled.generator)
        if place == 0:
            fidelity[name], impacts[name] = filled.fidelity, filled.impacts
    _write_scores(project.METRICS / "fidelity.csv", FIDELITY, fidelity)
    _write_scores(project.METRICS / "impacts.csv", IMPACTS, impacts)


def _channel_files(name: str) -> list[Path]:
    return project.channel_files(project.bearing_file(project.RECORDINGS, name))


def _write_scores(path: Path, measures: tuple[str, ...], scores: Scores) -> None:
    rows = [
        {"bearing": bearing, "source": source, **values}
        for bearing, sources in scores.items()
        for source, values in sources.items()
    ]
    write_csv(path, pd.DataFrame(rows, columns=["bearing", "source", *measures]).round(5))
