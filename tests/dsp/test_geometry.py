import pytest

from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import parse
from bearing_rul.dsp.geometry import Geometry


def test_fault_frequencies_of_a_6205():
    bearing = Geometry(balls=9, ball_mm=7.94, pitch_mm=39.04)
    orders = bearing.outer_race, bearing.inner_race, 2 * bearing.ball, bearing.cage
    assert orders == pytest.approx((3.5848, 5.4152, 4.7135, 0.39831), rel=1e-4)


def test_both_races_of_a_thrust_bearing_are_struck_alike():
    bearing = Geometry.model_validate("12,8,60,90")
    assert (bearing.outer_race, bearing.inner_race) == pytest.approx((6, 6))


@pytest.mark.parametrize("value", ["8,7.92,34.55", " 8, 7.92, 34.55, 0", [8, 7.92, 34.55]])
def test_text_and_lists_mean_the_same_as_keys(value):
    assert Geometry.model_validate(value) == Geometry(balls=8, ball_mm=7.92, pitch_mm=34.55)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("8,7.92", "BALLS,BALL_MM,PITCH_MM"),
        ("8,7,92,34,55", "BALLS,BALL_MM,PITCH_MM"),
        ("8,34.55,7.92", "do not fit"),
        ("7.92,8,34.55", "balls"),
        ("8,-1,34.55", "ball_mm"),
        ("8,7.92,nan", "pitch_mm"),
        ("8,7.92,34.55,120", "angle_deg"),
    ],
)
def test_an_impossible_geometry_is_refused_with_its_cause(value, cause):
    with pytest.raises(InputError, match=cause):
        parse(Geometry, value, source="--geometry")
