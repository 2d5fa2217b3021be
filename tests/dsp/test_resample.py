import numpy as np
import pytest

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.dsp.resample import conform, resampled_length


def recording(snapshots, rate_hz):
    count = len(snapshots)
    rows = np.arange(count)
    return Recording("b", rate_hz, rows + 1, rows * 10.0, np.full(count, "ok"), snapshots)


def tone(hz, rate_hz, samples):
    return np.sin(2 * np.pi * hz * np.arange(samples) / rate_hz)[None].astype(np.float32)


@pytest.mark.parametrize("rate_hz", [51_200, 48_000, 44_100, 97_656])
def test_a_tone_is_kept_and_one_above_nyquist_does_not_fold_back(rate_hz):
    mixed = 1 + tone(3000, rate_hz, 9000) + tone(14_500, rate_hz, 9000)
    result = conform(recording(mixed, rate_hz), sample_rate_hz=25_600, samples=1024)
    assert result.sample_rate_hz == 25_600
    assert result.snapshots.dtype == np.float32
    np.testing.assert_allclose(
        result.snapshots[:, 40:], 1 + tone(3000, 25_600, 1024)[:, 40:], atol=5e-3
    )


def test_rows_are_independent_and_the_promised_length_is_reached():
    rng = np.random.default_rng(0)
    for _ in range(10):
        rate_hz, length = int(rng.integers(20, 90)) * 1000, int(rng.integers(300, 900))
        whole = recording(rng.normal(size=(3, length)).astype(np.float32), rate_hz)
        whole.snapshots[0, 5] = np.nan
        samples = resampled_length(length, from_hz=rate_hz, to_hz=20_000)
        target = {"sample_rate_hz": 20_000, "samples": samples}
        together = conform(whole, **target).snapshots
        assert together.shape == (3, samples)
        np.testing.assert_array_equal(together[2:], conform(whole[2:], **target).snapshots)


def test_a_tiny_mismatch_only_cuts():
    given = recording(tone(100, 25_590, 300), 25_590)
    assert conform(given, sample_rate_hz=25_590, samples=300) is given
    result = conform(given, sample_rate_hz=25_600, samples=256)
    np.testing.assert_array_equal(result.snapshots, given.snapshots[:, :256])


@pytest.mark.parametrize(
    ("rate_hz", "cause"), [(12_000, "cannot restore"), (25_600, "too short"), (51_200, "too short")]
)
def test_what_was_not_recorded_is_refused(rate_hz, cause):
    with pytest.raises(InputError, match=cause):
        conform(recording(tone(100, rate_hz, 500), rate_hz), sample_rate_hz=25_600, samples=512)
