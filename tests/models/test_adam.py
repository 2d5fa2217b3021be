import copy

import pytest
import torch

from bearing_rul.models.adam import Adam


@pytest.mark.parametrize("settings", [{"weight_decay": 0.1}, {"betas": (0.5, 0.99)}])
def test_a_step_equals_that_of_torchs_adamw(settings):
    torch.manual_seed(0)
    ours, inputs = torch.nn.Linear(5, 2), torch.randn(8, 5)
    theirs = copy.deepcopy(ours)
    adam = Adam(ours.parameters(), **settings)
    optimizer = torch.optim.AdamW(theirs.parameters(), lr=0.01, **{"weight_decay": 0} | settings)
    for _ in range(20):
        adam.descend(ours(inputs).square().mean(), 0.01)
        optimizer.zero_grad()
        theirs(inputs).square().mean().backward()
        optimizer.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
