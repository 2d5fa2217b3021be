"""`track` leaves MLflow unopened only where the store is known to have the results."""

import shutil
import sys

from stores import census, expected_census, open_store, parents

TRACK = """
import sys
sys.path.insert(0, "src")
from bearing_rul.stages.track import main
main()
print("mlflow" in sys.modules)
"""


def opens_mlflow(project, **env):
    return project.run(sys.executable, "-c", TRACK, env=env).stdout.endswith("True\n")


def test_mlflow_is_opened_after_a_move_or_an_edit_and_not_otherwise(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    receipt = (project.path / ".mlflow/receipt.txt").read_text()
    assert opens_mlflow(project)
    assert not opens_mlflow(project)
    assert (project.path / ".mlflow/receipt.txt").read_text() == receipt

    client = open_store(project)
    client.delete_run(parents(client)["lstm"].info.run_id)
    assert opens_mlflow(project)
    assert census(client) == expected_census(project)
    assert opens_mlflow(project, DVC_EXP_NAME="named")
    assert parents(client)["lstm"].data.tags["dvc_experiment"] == "named"


def test_another_store_is_always_asked(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    project.stage("track")
    shutil.copy(project.path / ".mlflow/mlflow.db", project.path / "other.db")
    assert opens_mlflow(project, MLFLOW_TRACKING_URI="sqlite:///other.db")
    assert not opens_mlflow(project)
