"""The page of a large simulated fleet, and how a browser lays it out."""

from dataclasses import replace

import pytest
from pages import A4_PX, Page, text_boxes
from surveys import GENERAL, NOW, assessed, rising

from bearing_rul.reports.fleet.page import MOST_CHARTED, page
from bearing_rul.reports.fleet.ranking import ranked


def write_page(folder, bearings):
    text = page(ranked(bearings), GENERAL, name="plant", as_of=NOW, horizon_s=None, is_first=True)
    (folder / "fleet.html").write_text(text, encoding="utf-8")
    return folder / "fleet.html"


def test_200_bearings_in_alarm_make_a_small_page_that_says_a_warning_once(tmp_path):
    worn, warning = assessed(rising(0.6, flat=2000)), "The same for all."
    entries = [worn.entry.model_copy(update={"name": f"b{number}"}) for number in range(200)]
    path = write_page(tmp_path, [replace(worn, entry=e, flags=[warning]) for e in entries])
    shown = Page(path)
    assert path.stat().st_size < 2e6 and shown.is_inert and shown.text.count(warning) == 1
    assert shown.labels.count("Vibration level") == MOST_CHARTED
    assert shown.text.count("Alarm: the level is") == 200


@pytest.mark.slow
@pytest.mark.parametrize(("medium", "width"), [("screen", 390), ("print", A4_PX)])
def test_name_advice_time_and_reason_are_all_visible(tmp_path, medium, width):
    long_name = "Cooling_water_pump_P-4711-B_motor_non_drive_end_horizontal"
    bearings = [
        assessed(rising(0.6), name=long_name, machine="pump", tags={"asset": "4711" * 9}),
        assessed(rising(0.25), name="neighbour", machine="pump"),
        assessed([0.1] * 30, name="sound", rated_life_s=7.2e7),
    ]
    path = write_page(tmp_path, bearings)
    page_width, cells = text_boxes(path, "td:not(.level)", medium, width)
    assert page_width <= width and len(cells) == 4 * len(bearings)
    for left, right, cell_right, height in cells:
        assert 0 <= left < right <= cell_right <= width and height > 0
