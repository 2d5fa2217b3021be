import numpy as np
import pytest

from bearing_rul.features import fft


@pytest.mark.parametrize("samples", [2560, 32768])
def test_a_sine_reads_its_amplitude_and_an_offset_nothing(samples):
    wave = 1 + 0.5 * np.sin(2 * np.pi * 1000 * np.arange(samples) / 25600)
    options = fft.Options(segment=2560)
    spectrum = fft.compute(wave[None].astype(np.float32), 25600, options)[0]
    assert spectrum.shape == (1280,)
    assert fft.names(samples, 25600, options)[spectrum.argmax()] == "amplitude_1000_hz"
    assert (spectrum.max(), spectrum.sum()) == pytest.approx((0.5, 0.5), abs=1e-4)


def test_a_short_snapshot_is_one_segment():
    options = fft.Options(segment=2560)
    assert fft.compute(np.ones((2, 501), np.float32), 5000, options).shape == (2, 250)
    assert len(fft.names(501, 5000, options)) == 250
