"""One bearing's job: train its LSGAN on the kept snapshots, fill the gaps and judge the result."""

from dataclasses import dataclass, replace

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.synthesis.fidelity import fidelity, impacts, life_tenths
from bearing_rul.synthesis.settings import Synthesis
from bearing_rul.synthesis.subsample import bearing_rng, kept_rows, nearest_kept


@dataclass(frozen=True)
class Job:
    recording: Recording
    life_s: float
    settings: Synthesis
    steps: int
    channel: int = 0  # its place. Each channel has its own GAN, and the same snapshots are kept


@dataclass(frozen=True)
class Filled:
    recording: Recording  # the kept snapshots real, the others generated
    generator: tuple[dict[str, np.ndarray], dict[str, object]]  # its arrays and its header
    fidelity: dict[str, dict[str, float]]  # by source; empty where every snapshot was kept
    impacts: dict[str, dict[str, float]]
    channel: int


def fill(job: Job) -> Filled:
    # Only workers pay for loading torch.
    from bearing_rul.runtime.device import explaining_a_full_gpu
    from bearing_rul.synthesis.lsgan import train_lsgan

    recording, settings = job.recording, job.settings
    kept = kept_rows(len(recording), recording.name, settings)
    unseen = np.setdiff1d(np.arange(len(recording)), kept)
    life_spent = recording.age_s / (job.life_s or 1)  # the GAN's condition, and no label
    rng = bearing_rng(recording.name, settings.seed, f"lsgan{job.channel or ''}")
    training_seed, drawing_seed = rng.integers(2**63, size=2).tolist()
    training = recording.snapshots[kept]
    try:
        generator = train_lsgan(
            training, life_spent[kept], settings.lsgan, steps=job.steps, seed=training_seed
        )
        with explaining_a_full_gpu():
            generated = generator.generate(life_spent[unseen], seed=drawing_seed)
        if not np.isfinite(generated).all():
            raise FloatingPointError("the LSGAN's output is not finite")
    except FloatingPointError as error:
        cause = (
            "training diverged, so lower synthesize.lsgan.learning_rate"
            if np.isfinite(np.square(training).sum(1)).all()
            else "its snapshots hold values that are too large or not finite"
        )
        raise InputError(f"{recording.name}: {error}; {cause}") from None

    snapshots, quality = recording.snapshots.copy(), recording.quality.copy()
    snapshots[unseen], quality[unseen] = generated, "ok"
    whole = replace(recording, snapshots=snapshots, quality=quality)
    filled = Filled(whole, generator.export(), {}, {}, job.channel)
    if len(unseen):
        real, tenths = recording.snapshots[unseen], life_tenths(life_spent[unseen])
        nearest = recording.snapshots[nearest_kept(recording.age_s, kept)[unseen]]
        noise = rng.standard_normal(real.shape, np.float32)
        noise *= nearest.std(1, keepdims=True)
        noise += nearest.mean(1, keepdims=True)
        filled.impacts["real"] = impacts(real, real, tenths, training)
        for source, made in {
            "lsgan": generated,
            "nearest_real": nearest,
            "white_noise": noise,
        }.items():
            filled.fidelity[source] = fidelity(real, made, tenths)
            filled.impacts[source] = impacts(real, made, tenths, training)
    return filled
