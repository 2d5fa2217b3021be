"""The commands of docs/plant.md, as typed, on its simulated pump."""

import os
import re
import subprocess
from datetime import datetime

import pandas as pd
import pytest
from inbox import listening
from manual import ROOT, at_a_terminal, blocks, check, examples


@pytest.mark.slow
def test_the_guide_leads_to_a_scheduled_report_and_one_alert(tmp_path):
    folder, env = tmp_path / "samples", os.environ | {"no_proxy": "127.0.0.1"}
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    (making, made), *steps, (crontab, _) = examples("plant")
    check(at_a_terminal(making, tmp_path), made)
    fleet, event = blocks("plant", "yaml")
    with listening() as inbox:
        for command, shown in steps:
            if "fleet.yaml" in command:
                (folder / "fleet.yaml").write_text(fleet)
            command = command.replace("jsons://example.com/path", inbox.url)
            assert "example.com" not in command
            check(at_a_terminal(command, folder, env), shown)
        for output in ("fleet.html", "fleet.csv"):
            (folder / output).unlink()
        job = at_a_terminal(crontab, folder).split(maxsplit=5)[5]

        def scheduled():
            subprocess.run(job, shell=True, env=env | {"PATH": "/usr/bin:/bin"}, check=True)
            return pd.read_csv(folder / "fleet.csv", index_col="bearing")

        rows = scheduled()
        (message,) = inbox.messages
        assert message["title"] == "Act now: drive end, and 1 more (fleet.yaml)"
        assert rows.loc["drive end", "fault"] == "outer_race" and (folder / "fleet.html").exists()
        assert rows.loc["free end", "hears"] == "drive end"

        event = re.sub(r"\d{4}-[\d :-]+", f"{datetime.now():%Y-%m-%d %H:%M:%S}", event)
        (folder / "fleet.yaml").write_text(fleet.replace("    tags", f"{event}    tags", 1))
        assert "A new bearing is declared" in scheduled().loc["drive end", "reason"]
