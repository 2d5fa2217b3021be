"""`torch.optim.AdamW`'s step. The class imports torch's compiler, which doubles start-up."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class Adam:
    def __init__(
        self,
        parameters: Iterable[Tensor],
        *,
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0,
    ) -> None:
        self.weights = [weight for weight in parameters if weight.requires_grad]
        self.betas, self.weight_decay = betas, weight_decay
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [weight.new_zeros(()) for weight in self.weights]

    def descend(self, loss: Tensor, rate: float) -> None:
        """One step down the gradient of `loss`, in these weights alone."""
        for weight in self.weights:
            weight.grad = None
        loss.backward(inputs=self.weights)
        gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in self.weights]
        with torch.no_grad():
            adamw(
                params=self.weights,
                grads=gradients,
                exp_avgs=self.means,
                exp_avg_sqs=self.squares,
                max_exp_avg_sqs=[],
                state_steps=self.counts,
                lr=rate,
                weight_decay=self.weight_decay,
                beta1=self.betas[0],
                beta2=self.betas[1],
                eps=1e-8,
                fused=True,
                amsgrad=False,
                maximize=False,
            )
