import numpy as np
import pytest
from PyEMD import EMD

from bearing_rul import decompose
from bearing_rul.core.errors import InputError


def by_pyemd(signal, max_imfs):
    sifter = EMD()
    with np.errstate(all="ignore"):
        sifter.emd(np.asarray(signal, float), max_imf=max_imfs)
    imfs, residue = sifter.get_imfs_and_residue()
    return np.vstack([imfs, np.zeros((max_imfs - len(imfs), len(signal))), residue])


def assert_matches_pyemd(signal, max_imfs=6):
    ours = decompose([signal], max_imfs)[0]
    tolerance = 1e-9 * np.abs(signal).max()
    np.testing.assert_allclose(ours, by_pyemd(signal, max_imfs), rtol=0, atol=tolerance)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("decimals", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_matches_pyemd_on_quantised_vibration(seed, decimals):
    t = np.arange(2560)
    impacts = 4 * np.exp(-(t % 237) / 20) * np.sin(0.9 * t)
    assert_matches_pyemd((impacts + 0.4 * noise(2560, seed=seed)).round(decimals))


@pytest.mark.parametrize("shape", ["noise", "plateaus", "walk"])
def test_matches_pyemd_on_short_signals_where_the_ends_decide(shape):
    rng = np.random.default_rng(1)
    for _ in range(120):
        signal = rng.normal(size=rng.integers(2, 40))
        if shape == "plateaus":
            signal = signal.repeat(rng.integers(1, 4, len(signal)))[: len(signal)]
        assert_matches_pyemd(signal.cumsum() if shape == "walk" else signal, 3)


@pytest.mark.parametrize("amplitude", [1e-7, 1e-4, 1e-3, 1e-2, 1e6])
def test_matches_pyemds_absolute_thresholds(amplitude):
    assert_matches_pyemd(amplitude * noise(100))


def test_matches_pyemd_when_every_imf_is_drawn():
    assert_matches_pyemd(noise(1000), 32)


def test_separates_two_tones_and_a_trend():
    t = np.arange(8000)
    fast, slow, trend = np.sin(0.31 * t), 2 * np.sin(0.023 * t), 0.0003 * t
    components = decompose([fast + slow + trend], 2)[0]
    assert np.abs(components - [fast, slow, trend])[:, 2000:-2000].max() < 0.1


@pytest.mark.parametrize(
    "signal", [[3.0], [1, 2], [0, 1, 0, 1], np.zeros(50), np.full(50, -2.5), np.arange(50)]
)
def test_a_signal_that_does_not_oscillate_is_its_own_residue(signal):
    components = decompose([signal], 2)[0]
    assert not components[:2].any()
    np.testing.assert_array_equal(components[2], signal)


@pytest.mark.parametrize("amplitude", [1e-320, 1e-200, 1e-30, 1e37])
def test_components_add_up_at_any_amplitude(amplitude):
    signal = amplitude * noise(300)
    np.testing.assert_allclose(decompose([signal])[0].sum(axis=0), signal, atol=amplitude * 1e-12)


def test_result_depends_on_neither_batch_nor_threads(monkeypatch):
    signals = noise(80, 1001).astype(np.float32)
    monkeypatch.setenv("BEARING_RUL_WORKERS", "3")
    together = decompose(signals)
    monkeypatch.setenv("BEARING_RUL_WORKERS", "1")
    assert (together.shape, together.dtype) == ((80, 7, 1001), np.float64)
    assert together.flags.writeable
    np.testing.assert_array_equal(together, [decompose([signal])[0] for signal in signals])


def test_takes_any_layout_and_leaves_its_input_alone():
    signals = (100 * noise(3, 200)).round()
    expected, original = decompose(signals), signals.copy()
    np.testing.assert_array_equal(signals, original)
    signals.flags.writeable = False
    for same in (signals, signals.astype(np.int16), np.asfortranarray(signals), signals.tolist()):
        np.testing.assert_array_equal(decompose(same), expected)


def test_a_large_result_is_the_same_and_can_be_written_to():
    signals = np.random.default_rng(0).normal(size=(80, 1000))
    components = decompose(signals)
    assert components.nbytes > 2**22 and components.flags.writeable
    assert np.array_equal(components, [decompose(signal) for signal in signals])


def test_no_signals_give_no_components():
    assert decompose(np.empty((0, 100)), 4).shape == (0, 5, 100)


@pytest.mark.parametrize(
    ("signals", "cause"),
    [
        (np.ones((900, 1)), r"in rows, got the shape \(900, 1\)"),
        (np.ones((900, 3)), "transpose"),
        (np.ones((2, 3, 9)), "shape"),
        (np.ones((2, 0)), "shape"),
        ([[1, 2, 3], [1, 2]], "same number of samples"),
        ([["1", "2"]], "real numbers"),
        ([[1j, 2]], "real numbers"),
        ([[0, 1], [0, np.nan]], "row 1 holds NaN"),
        ([[np.inf, 1]], "row 0 holds NaN, infinity"),
        ([[0, 1], [0, 1e39]], r"row 1 .* past 3.4e\+38"),
    ],
)
def test_unusable_signals_are_refused(signals, cause):
    with pytest.raises(InputError, match=cause):
        decompose(signals)


def test_one_signal_needs_no_row_around_it():
    signals = noise(1, 200)
    np.testing.assert_array_equal(decompose(signals[0]), decompose(signals)[0])


@pytest.mark.parametrize("max_imfs", [0, -1, 33, 2.5, None])
def test_max_imfs_out_of_range_is_refused(max_imfs):
    with pytest.raises(InputError, match="max_imfs must be a whole number from 1 to 32"):
        decompose(noise(1, 50), max_imfs)
