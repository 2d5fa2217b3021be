import pytest

from bearing_rul.training.loop import learning_rate
from bearing_rul.training.settings import Recipe


@pytest.mark.parametrize(("done", "share"), [(0, 0), (0.05, 0.497), (0.5, 0.5), (1, 0)])
def test_the_cosine_schedule_warms_up_and_decays_to_nothing(done, share):
    recipe = Recipe(
        epochs=1, max_steps=None, batch_size=1, learning_rate=0.2, schedule="cosine", weight_decay=0
    )
    assert learning_rate(recipe, done) == pytest.approx(0.2 * share, abs=1e-4)
