"""Figures of the vibration itself: one snapshot taken apart, and real against generated ones."""

import numpy as np
from PyEMD import EMD

from bearing_rul.core.recording import Recording
from bearing_rul.dsp.spectrum import amplitude_spectrum
from bearing_rul.reports.charts import BLUE, ORANGE, Chart, Figure, Series, evenly, extremes

SAMPLES = 2560  # shown of a snapshot
IMFS = 6
POOLED = 32  # snapshots behind a histogram or a mean spectrum
WIDE = (510, 130)


def decomposition(recording: Recording) -> Figure:
    row = round(0.9 * (len(recording) - 1))
    signal, rate_hz = recording.snapshots[row, :SAMPLES], recording.sample_rate_hz
    amplitudes = amplitude_spectrum(signal[None], segment=len(signal))[0]
    spectrum = _outline(amplitudes, rate_hz / len(signal), BLUE)
    drawn = [
        Chart("Waveform, g against ms", [_outline(signal, 1000 / rate_hz, BLUE)], size=WIDE),
        Chart("Amplitude spectrum, g against Hz", [spectrum], size=WIDE),
    ]
    # The same components as dsp/emd.py's, which every temporary experiment would have to compile.
    sifting = EMD()
    sifting.emd(signal.astype(float), max_imf=IMFS)
    imfs, residue = sifting.get_imfs_and_residue()
    parts = {f"IMF {number}": imf for number, imf in enumerate(imfs, 1)}
    for name, part in (parts | {"Residue": residue}).items():
        drawn.append(Chart(name, [_outline(part, 1000 / rate_hz, BLUE)], size=WIDE))
    caption = (
        f"{recording.name}, snapshot {recording.number[row]}, nine tenths through its recording: "
        f"the first {len(signal):,} samples. Paper A's models read the spectrum; paper B's read "
        "statistics of the intrinsic mode functions (IMFs) and the residue, which add up to the "
        "waveform."
    )
    return Figure("A waveform, its spectrum and its IMFs", caption, drawn, 2, "decomposition")


def real_and_generated(real: Recording, filled: Recording) -> list[Figure]:
    """Slot for slot, on snapshots that the GAN never saw. Nothing if every one was kept."""
    generated = np.flatnonzero((real.snapshots != filled.snapshots).any(axis=1))
    if not generated.size:
        return []
    tenth = max(len(generated) // 10, 1)
    sources = {"real": (real.snapshots, BLUE), "generated": (filled.snapshots, ORANGE)}
    waveforms, statistics = [], []
    for stage, rows in {"early": generated[:tenth], "late": generated[-tenth:]}.items():
        middle = rows[len(rows) // 2]
        peak = max(np.abs(snapshots[middle, :SAMPLES]).max() for snapshots, _ in sources.values())
        for source, (snapshots, colour) in sources.items():
            wave = _outline(snapshots[middle, :SAMPLES], 1000 / real.sample_rate_hz, colour)
            title = f"{source.capitalize()}, {stage} in life (snapshot {real.number[middle]})"
            waveforms.append(Chart(title, [wave], y_covers=(-peak, peak), size=WIDE))
        pooled = rows[evenly(len(rows), POOLED)]
        pools = {source: (own[pooled], colour) for source, (own, colour) in sources.items()}
        statistics += _statistics(pools, stage, real.sample_rate_hz)
    caption = f"{real.name}, in g against ms. The GAN never saw these real snapshots."
    pooling = (
        f"{real.name}: up to {POOLED} snapshots from the first and from the last tenth of those "
        "generated, and the real ones in the same slots."
    )
    return [
        Figure("Real and generated waveforms", caption, waveforms, 2, "generated_waveforms"),
        Figure("Real and generated amplitudes", pooling, statistics, 3, "generated_amplitudes"),
    ]


def _statistics(
    pools: dict[str, tuple[np.ndarray, str]], stage: str, sample_rate_hz: float
) -> list[Chart]:
    real = pools["real"][0]
    limits = real.mean(dtype=float) + real.std(dtype=float) * np.array([-4, 4])
    histograms, densities, spectra = [], [], []
    for source, (snapshots, colour) in pools.items():
        counts, edges = np.histogram(snapshots, 320, tuple(limits))
        fine = counts / snapshots.size / (edges[1] - edges[0])
        steps = np.repeat(edges[::8], 2)[1:-1], np.repeat(fine.reshape(-1, 8).mean(axis=1), 2)
        histograms.append(Series(*steps, colour, source))
        kernel = np.exp(-0.5 * (np.arange(-24, 25) / 6) ** 2)  # 0.15 standard deviations wide
        smooth = np.convolve(fine, kernel / kernel.sum(), "same")
        densities.append(Series((edges[1:] + edges[:-1]) / 2, smooth, colour, source))
        segment = min(snapshots.shape[1], 512)
        mean = amplitude_spectrum(snapshots, segment=segment).mean(axis=0)[1:]
        hz = np.arange(1, len(mean) + 1) * sample_rate_hz / segment
        spectra.append(Series(hz, mean, colour, source))
    return [
        Chart(f"Histogram, {stage} in life", histograms, "acceleration, g", "density"),
        Chart(f"Kernel density, {stage} in life", densities, "acceleration, g", "density"),
        Chart(f"Mean spectrum, {stage} in life", spectra, "frequency, Hz", "g", log_y=True),
    ]


def _outline(values: np.ndarray, step: float, colour: str) -> Series:
    rows = extremes(values, 900)
    return Series(rows * step, values[rows], colour, width=0.8)
