"""Training one bearing's conditional least-squares GAN (Mao et al., 2017)."""

import numpy as np
import torch

from bearing_rul.models.adam import Adam
from bearing_rul.runtime.device import explaining_a_full_gpu, pick_device
from bearing_rul.synthesis.discriminator import Discriminator, waveform_features
from bearing_rul.synthesis.generator import Generator
from bearing_rul.synthesis.profile import life_profile, log_rms, unit_crops
from bearing_rul.synthesis.settings import Lsgan


@explaining_a_full_gpu()
def train_lsgan(
    snapshots: np.ndarray, life_spent: np.ndarray, settings: Lsgan, *, steps: int, seed: int
) -> Generator:
    """Fit a generator to (n, samples) snapshots at rising shares of life spent, age / life.

    The discriminator minimises (D(x) - 1)^2 + D(G(z))^2 and the generator (D(G(z)) - 1)^2.
    Raises FloatingPointError when a loss is not finite.
    """
    device = pick_device()
    torch.manual_seed(seed)
    profile = life_profile(snapshots) | {"position": life_spent}
    generator = Generator(profile, snapshots.shape[1], settings).to(device)
    spectrum, condition = generator.get_buffer("spectrum"), generator.get_buffer("condition")

    crops = torch.tensor(unit_crops(snapshots), device=device)
    gain = torch.tensor(log_rms(snapshots) - profile["level"], device=device)
    owner = torch.arange(len(crops), device=device).repeat_interleave(crops.shape[1])
    real = waveform_features(crops.flatten(0, 1), gain[owner], spectrum[owner])
    discriminator = Discriminator(real, condition.shape[1], settings.width).to(device)

    weights = list(generator.parameters())
    generator_adam = Adam(weights, betas=(0.5, 0.99))
    discriminator_adam = Adam(discriminator.parameters(), betas=(0.5, 0.99))
    average = [weight.detach().clone() for weight in weights]
    targets = torch.tensor([1.0, 0.0], device=device).repeat_interleave(settings.batch_size)

    for step in range(steps):
        rate = settings.learning_rate * min(1, 2 * (1 - step / steps))
        chosen = torch.randint(len(real), (settings.batch_size,), device=device)
        rows = owner[chosen]
        waveform, made_gain = generator(rows.float(), crops.shape[2])
        fake = waveform_features(waveform, made_gain, spectrum[rows])

        scores = discriminator(torch.cat([real[chosen], fake.detach()]), condition[rows.repeat(2)])
        discriminator_adam.descend(_finite((scores - targets[:, None]).square().mean(), step), rate)
        scores = discriminator(fake, condition[rows])
        generator_adam.descend(_finite((scores - 1).square().mean(), step), rate / 2)

        # The two networks circle their equilibrium; the mean of the late weights lies nearer it.
        for mean, weight in zip(average, weights, strict=True):
            mean.lerp_(weight.detach(), 1 / max(1, step + 1 - steps // 2))

    for mean, weight in zip(average, weights, strict=True):
        weight.detach().copy_(mean)
    return generator


def _finite(loss: torch.Tensor, step: int) -> torch.Tensor:
    if not loss.isfinite():
        raise FloatingPointError(f"the LSGAN's loss became {loss.item()} at step {step + 1}")
    return loss
