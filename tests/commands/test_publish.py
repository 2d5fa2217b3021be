import pytest

from bearing_rul import cli
from bearing_rul.commands.publish import folder_name
from bearing_rul.core.files import read_json, write_json
from bearing_rul.evaluation.facts import RunFacts


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"channels": ["horizontal"]}, ""),
        ({"label": "piecewise"}, "-piecewise"),
        ({"channel": "vertical"}, "-vertical"),
        ({"channels": ["horizontal", "vertical"]}, "-horizontal-vertical"),
        ({"score_on": "xjtu_sy"}, "-on-xjtu_sy"),
    ],
)
def test_another_experiment_gets_another_folder(change, ending):
    run = RunFacts(dataset="phm2012", budget="paper", **change)
    assert folder_name(run) == f"phm2012-paper{ending}"


def test_simulated_results_are_refused(small_project, monkeypatch):
    monkeypatch.chdir(small_project.path)
    with pytest.raises(SystemExit, match="simulated data"):
        cli.main(["publish"])
    assert not (small_project.path / "docs").exists()


def test_only_results_of_todays_params_replace_the_folder(small_project, tmp_path, monkeypatch):
    project = small_project.copy(tmp_path / "p")
    monkeypatch.chdir(project.path)
    metrics, target = project.path / "metrics", project.path / "docs/results/simulated-quick"
    target.mkdir(parents=True)
    (target / "older.csv").touch()

    def published():
        return {path.name: path.read_bytes() for path in target.iterdir()}

    def pass_for_real(**changes):
        write_json(metrics / "run.json", read_json(metrics / "run.json") | changes)
        project.run("dvc", "commit", "--force")

    with (metrics / "claims.csv").open("a") as claims:  # two unrelated networks test none
        claims.write("A,CBAM beats ECA,rmse_gain,holdout,all,1,1,0.1,,,,cannot tell,,100,\n")
    pass_for_real(simulated=False)
    cli.main(["publish"])
    files = published()
    tables = [
        "per_bearing",
        "forecast",
        "forecast_summary",
        "pinball",
        "claims",
        "fidelity",
        "impacts",
    ]
    others = ["README.md", "params.yaml", "run.json", "headline.png"]
    assert set(files) == {*(f"{name}.csv" for name in tables), *others}
    assert files["per_bearing.csv"] == (metrics / "per_bearing.csv").read_bytes()
    assert b"| cbam_cnn_lstm | 0." in files["README.md"] and b"Bearing1_4" in files["README.md"]
    assert list(target.parent.iterdir()) == [target]

    # `check` has seen the new params, as after a run that was stopped, but no training has.
    project.set({"budgets.quick.fft.max_steps": 5})
    project.run("dvc", "commit", "--force", "check")
    with pytest.raises(SystemExit, match=r"params\.yaml is not as the last run left it"):
        cli.main(["publish"])
    assert published() == files

    for name in ("fidelity", "impacts"):  # as a run without a GAN leaves them
        (metrics / f"{name}.csv").write_text("bearing,source\n")
    pass_for_real(variants=["constant", "age_only", "cbam_cnn_lstm"])
    cli.main(["publish"])
    assert set(files) - set(published()) == {"fidelity.csv", "impacts.csv"}
