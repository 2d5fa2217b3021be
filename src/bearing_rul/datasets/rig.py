"""A simulated run-to-failure rig with PHM2012's bearing and speed: seeds in, arrays out.

A snapshot is the sum of broadband noise, shaft harmonics, friction noise that grows as the
raceways roughen, and, once a defect has formed, impacts that ring a structural resonance.
"""

from statistics import NormalDist

import numpy as np

SAMPLE_RATE_HZ = 25_600.0
SAMPLES = 2560
SHAFT_HZ = 30.0
# Impacts in one turn of the shaft. A damaged ball strikes both races in each spin.
ORDERS = {"outer_race": 5.611, "inner_race": 7.389, "ball": 2 * 3.589, "cage": 0.432}
# A defect that moves through the load zone strikes harder there, this often in one turn.
MODULATION = {"outer_race": 0.0, "inner_race": 1.0, "ball": 0.432, "cage": 0.0}
SLIP = 0.01  # the spread of the time between two impacts, as a share of it
DAMPING_RATIO = 0.05
SHORTEST_LIFE = 8  # snapshots


def snapshot(
    seed: int | np.random.Generator,
    *,
    fault: str = "outer_race",
    impact_g: float = 0.0,
    wear: float = 0.0,
    noise_g: float = 0.25,
    resonance_hz: float = 4000.0,
    samples: int = SAMPLES,
    shaft_hz: float = SHAFT_HZ,
) -> np.ndarray:
    """One snapshot in g, (samples,) float32.

    `fault` is a key of ORDERS and `impact_g` the usual peak of its impacts: 0 is a sound bearing
    and 3 a plain defect. `wear` runs from about 0 when new to about 1 at the end of life.
    """
    rng = np.random.default_rng(seed)
    time_s = np.arange(samples) / SAMPLE_RATE_HZ
    hz = np.fft.rfftfreq(samples, 1 / SAMPLE_RATE_HZ)
    friction = 0.6 * 8**wear * np.exp(-(((hz - 1300 - 700 * wear) / 600) ** 2))
    structure = 1.2 / (1 + ((hz - resonance_hz) / 400) ** 2)
    noise = np.fft.rfft(rng.normal(0, noise_g, samples)) * (0.7 + friction + structure)
    signal = np.fft.irfft(noise, samples)
    for order, amplitude_g in enumerate((0.12, 0.06, 0.03), 1):
        signal += amplitude_g * np.sin(2 * np.pi * (order * shaft_hz * time_s + rng.random()))
    if impact_g:
        impacts = _impacts(rng, fault, samples, shaft_hz)
        phase = np.arange(0, 8 / DAMPING_RATIO, 2 * np.pi * resonance_hz / SAMPLE_RATE_HZ)
        ringing = np.exp(-DAMPING_RATIO * phase) * np.sin(phase)
        signal += impact_g * np.convolve(impacts, ringing)[:samples]
    return signal.astype(np.float32)


def life(
    seed: int | np.random.Generator,
    snapshots: int,
    *,
    fault: str | None = None,
    sudden: bool | None = None,
    samples: int = SAMPLES,
    shaft_hz: float = SHAFT_HZ,
) -> np.ndarray:
    """One bearing from new to failed, in g: (snapshots, samples) float32.

    The fault, and whether the failure is sudden or gradual, are drawn unless they are given.
    """
    rng = np.random.default_rng(seed)
    drawn_fault = str(rng.choice(["outer_race", "inner_race", "ball"], p=[0.5, 0.3, 0.2]))
    drawn_sudden = rng.random() < 0.3
    is_sudden = drawn_sudden if sudden is None else sudden
    onset = rng.uniform(0.88, 0.95) if is_sudden else rng.uniform(0.55, 0.75)
    spent = np.linspace(0, 1, snapshots)
    damage = np.clip((spent - onset) / (1 - onset), 0, None)
    impact_g = np.where(damage > 0, 0.6 * rng.uniform(15, 25) ** damage, 0)

    # Each bearing wears along its own curve, and wanders about it: vibration tells the share
    # of life only roughly.
    wear = rng.normal(0, 0.06) + rng.uniform(0.85, 1.15) * spent ** rng.lognormal(0, 0.25)
    wear += np.interp(spent, np.linspace(0, 1, 9), rng.normal(0, 0.05, 9))
    wear += rng.normal(0, 0.04, snapshots)
    run_in = 1 + rng.uniform(0.2, 0.5) * np.exp(-spent / 0.04)
    noise_g = rng.lognormal(np.log(0.25), 0.1) * run_in * rng.lognormal(0, 0.04, snapshots)
    resonance_hz = rng.uniform(3600, 4400)
    return np.stack(
        [
            snapshot(
                rng,
                fault=fault or drawn_fault,
                impact_g=impact_g[row],
                wear=wear[row],
                noise_g=noise_g[row],
                resonance_hz=resonance_hz,
                samples=samples,
                shaft_hz=shaft_hz,
            )
            for row in range(snapshots)
        ]
    )


def lifetimes(seed: int, bearings: int, median_snapshots: int) -> list[int]:
    """Lives' lengths in snapshots, log-normal about the median."""
    # Steps of the golden ratio spread even a few bearings over the whole distribution.
    ranks = (np.random.default_rng(seed).random() + np.arange(bearings) * (5**0.5 - 1) / 2) % 1
    law = NormalDist(np.log(median_snapshots), 0.4)
    lengths = np.exp([law.inv_cdf(rank) for rank in ranks.clip(0.02, 0.98)])
    return [max(SHORTEST_LIFE, round(length)) for length in lengths]


def _impacts(rng: np.random.Generator, fault: str, samples: int, shaft_hz: float) -> np.ndarray:
    """A train of impulses of about unit height."""
    turns_a_sample = shaft_hz / SAMPLE_RATE_HZ
    period = 1 / (ORDERS[fault] * turns_a_sample)
    gaps = period * rng.normal(1, SLIP, int(1.1 * samples / period) + 2)
    at = np.cumsum(gaps) - gaps[0] * rng.random()
    at = at[at < samples]
    height = rng.lognormal(0, 0.15, len(at))
    if MODULATION[fault]:
        angle = 2 * np.pi * (MODULATION[fault] * turns_a_sample * at + rng.random())
        height *= 1 + 0.5 * np.cos(angle)
    return np.bincount(at.astype(np.int64), height, samples)
