import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from bearing_rul import decompose
from bearing_rul.core.errors import InputError
from bearing_rul.features import emd

OPTIONS = emd.Options(max_imfs=6, backend="numba")


def obvious_statistics(x):
    rms = np.sqrt(np.mean(x**2))
    return {
        "variance": np.var(x),
        "mean": np.mean(x),
        "median": np.median(x),
        "energy": np.sum(x**2),
        "rms": rms,
        "crest_factor": np.abs(x).max() / rms,
        "kurtosis": stats.kurtosis(x, fisher=False),
        "line_integral": np.abs(np.diff(x)).sum(),
        "entropy": stats.entropy(x**2),
        "asinh_std": np.arcsinh(x).std(),
        "atan_std": np.arctan(x).std(),
    }


def noise(*shape):
    return np.random.default_rng(0).standard_t(4, shape).astype(np.float32)


def named_features(snapshot):
    values = emd.compute(snapshot[None], 25600.0, OPTIONS)[0]
    return dict(zip(emd.names(len(snapshot), 25600.0, OPTIONS), values, strict=True))


@pytest.mark.parametrize("samples", [2, 3, 8, 101, 2560, 20000])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (50, 0), (1e-3, -9.81)])
def test_statistics_equal_the_obvious_ones(samples, scale, offset):
    rows = noise(9, samples).astype(float).round(2) * scale + offset
    expected = [[obvious_statistics(row)[name] for name in emd.STATISTICS] for row in rows]
    np.testing.assert_allclose(emd.statistics(rows), expected, rtol=1e-8, atol=1e-13 * scale)


def test_each_name_labels_its_components_statistic():
    snapshot = noise(2560)
    labels = ["imf1", "imf2", "imf3", "imf4", "imf5", "imf6", "residue"]
    expected = {
        f"{label}_{name}": value
        for label, component in zip(labels, decompose([snapshot])[0], strict=True)
        for name, value in obvious_statistics(component).items()
    }
    assert named_features(snapshot) == pytest.approx(expected, rel=1e-6)


def test_silence_gives_zeros():
    assert set(named_features(np.zeros(100, np.float32)).values()) == {0}


def test_a_constant_has_a_level_and_no_spread():
    features = named_features(np.full(1000, -0.1, np.float32))
    assert {name: value for name, value in features.items() if value} == pytest.approx(
        {
            "residue_mean": -0.1,
            "residue_median": -0.1,
            "residue_energy": 10,
            "residue_rms": 0.1,
            "residue_crest_factor": 1,
            "residue_entropy": np.log(1000),
        }
    )


@pytest.mark.parametrize("samples", [1, 2, 5, 200])
@pytest.mark.parametrize("amplitude", [1e-44, 1e-20, 1e20, 3e38])
def test_features_are_finite_at_any_amplitude(samples, amplitude):
    snapshots = np.tanh(noise(2, samples)) * np.float32(amplitude)
    assert np.isfinite(emd.compute(snapshots, 25600.0, OPTIONS)).all()


def test_a_row_depends_on_neither_batch_nor_threads(monkeypatch):
    snapshots = noise(70, 1001)
    monkeypatch.setenv("BEARING_RUL_WORKERS", "3")
    together = emd.compute(snapshots, 25600.0, OPTIONS)
    monkeypatch.setenv("BEARING_RUL_WORKERS", "1")
    assert (together.shape, together.dtype) == ((70, 77), np.float32)
    alone = [emd.compute(snapshot[None], 25600.0, OPTIONS)[0] for snapshot in snapshots]
    np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("samples", [1, 20, 500])
def test_backends_agree(samples):
    ours, theirs = (
        emd.compute(noise(3, samples), 25600.0, emd.Options(max_imfs=4, backend=backend))
        for backend in ("numba", "pyemd")
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-12)


def test_no_snapshots_give_an_empty_table():
    assert emd.compute(np.empty((0, 100), np.float32), 25600.0, OPTIONS).shape == (0, 77)


def test_a_snapshot_that_is_not_finite_is_refused():
    with pytest.raises(InputError, match="row 0 holds NaN"):
        emd.compute(np.full((1, 100), np.nan, np.float32), 25600.0, OPTIONS)


def test_pyemd_is_not_imported_with_the_features():
    code = "import sys, bearing_rul.features.emd; sys.exit('PyEMD' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
