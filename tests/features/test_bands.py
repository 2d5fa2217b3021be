import numpy as np
import pytest

from bearing_rul.features import bands


def compute(snapshots):
    return bands.compute(snapshots.astype(np.float32), 3200.0, bands.Options())


def test_a_tone_shows_in_its_own_band_whatever_the_offset():
    tone = 9.81 + np.sqrt(2) * np.sin(2 * np.pi * 550 * np.arange(3200) / 3200)
    values = compute(tone[None])[0]
    row = dict(zip(bands.names(3200, 3200.0, bands.Options()), values, strict=True))
    assert row["level_500_600_hz_db"] == pytest.approx(0, abs=1e-3)
    assert np.sort(values[: bands.LEVELS])[-2] < -100
    assert [row["rms_db"], row["peak_db"], row["kurtosis"]] == pytest.approx(
        [0, 3.01, 1.5], abs=0.01
    )


@pytest.mark.parametrize("samples", [9, 64, 1001, 2560])
def test_the_bands_add_up_to_the_rms(samples):
    values = compute(np.random.default_rng(samples).normal(1, 3, (4, samples)))
    total = 10 * np.log10((10 ** (values[:, : bands.LEVELS] / 10)).sum(axis=1))
    np.testing.assert_allclose(total, values[:, bands.RMS], atol=1e-4)


def test_a_row_does_not_depend_on_its_batch():
    snapshots = np.random.default_rng(0).normal(size=(150, 2560))
    singly = np.concatenate([compute(row[None]) for row in snapshots])
    assert np.array_equal(compute(snapshots), singly)


def test_silence_gives_finite_values():
    assert np.isfinite(compute(np.ones((1, 256)))).all()
