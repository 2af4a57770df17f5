"""GNNSync against the dense form of the thesis's formulas."""

import runpy
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch

from thesislib.generators import outlier_model
from thesislib.graph.angular import Offsets, wrap
from thesislib.metrics import angular_mse
from thesislib.models.gnnsync import GNNSyncNet, SyncLoss
from thesislib.synchronization import GNNSync
from thesislib.synchronization.base import read_offsets

ORACLE = Path(__file__).parents[2] / "benchmarks" / "dense_gnnsync.py"
Dense = runpy.run_path(str(ORACLE))["DenseGNNSync"]


def small(k, device="cpu", **options):
    graph, _ = outlier_model(25, 0.5, noise=0.3, n_groups=k, random_state=k)
    offsets = read_offsets(graph)[1]
    torch.manual_seed(0)
    features = torch.randn(25, 3, dtype=torch.float64).to(device)
    return graph, offsets, GNNSyncNet(offsets, features, k, **options)


@pytest.mark.parametrize("cycle", [False, True])
@pytest.mark.parametrize(
    ("k", "options"),
    [
        (1, {}),
        (1, {"n_steps": 0}),
        (2, {"train_alpha": True}),
        (3, {}),
        (3, {"separate": True, "n_steps": 2}),
    ],
)
def test_angles_losses_and_gradients_equal_the_dense_form(k, options, cycle, device):
    graph, offsets, ours = small(k, device, **options)
    dense = Dense(small(k, **options)[2], torch.tensor(graph.adjacency.toarray()))
    ours.eval(), dense.eval()
    assert abs(wrap((ours().cpu() - dense()).detach().numpy())).max() < 1e-9
    loss = SyncLoss(offsets, k, not cycle, cycle, device, torch.float64)
    values = loss(ours()).cpu(), dense.loss(cycle)
    torch.testing.assert_close(*values)
    sum(values).backward()
    for mine, theirs in zip(ours.parameters(), dense.parameters(), strict=True):
        torch.testing.assert_close(mine.grad.cpu(), theirs.grad)
    assert ours.readout.grad.norm() > 1e-5


def test_the_gradient_under_dropout_matches_a_finite_difference():
    _, offsets, model = small(2)
    loss = SyncLoss(offsets, 2, 1, 1, dtype=torch.float64)

    def value(model):
        torch.manual_seed(1)
        return loss(model())

    moved, before = deepcopy(model), value(model)
    before.backward()
    for weights, old in zip(moved.parameters(), model.parameters(), strict=True):
        weights.data += 1e-8 * old.grad
    expected = 1e-8 * sum(weights.grad.square().sum() for weights in model.parameters())
    assert (value(moved) - before).item() == pytest.approx(expected.item(), rel=1e-3)


def test_the_losses_of_a_triangle_by_hand():
    # Residuals 0, 0 and 1 leave offsets 1, 1 and 1.5, then scaled to sum to 5.
    triangle = Offsets(3, *np.array([[0, 1, 0], [1, 2, 2]]), np.array([1.0, 1, 3]))
    angles = torch.tensor([[2.0, 1, 0]])
    assert SyncLoss(triangle)(angles).item() == pytest.approx(1 / 3)
    assert SyncLoss(triangle, 1, 0, 1)(angles).item() == pytest.approx(0.5 * 5 / 3.5)


def test_training_lowers_the_loss_and_the_error(device):
    graph, truth = outlier_model(120, 0.3, n_groups=2, angles="normal", random_state=1)
    model = GNNSync(2, max_epochs=150, n_init=2, device=device, random_state=0)
    before = GNNSync(2, max_epochs=1, learning_rate=0, n_init=2, random_state=0)
    errors = [angular_mse(truth, fit.fit_predict(graph)) for fit in (model, before)]
    assert min(model.history_.monitored) < before.history_.monitored[0]
    assert errors[0] < errors[1]


def test_features_are_matched_by_name():
    graph, truth = outlier_model(30, 0.3, random_state=0)
    model = GNNSync(n_steps=0, max_epochs=3, device="cpu", random_state=0)
    expected = model.fit_predict(graph, features=truth.to_numpy())
    assert model.fit_predict(graph, features=truth[::-1]).equals(expected)
    assert not np.allclose(model.fit_predict(graph), expected)
    with pytest.raises(ValueError, match="finite"):
        model.fit(graph, features=truth.mask(truth.index == 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"upset_weight": 0}, "both zero"),
        ({"cycle_weight": 1}, "needs a triangle"),
        ({"optimizer": "lbfgs"}, "optimizer"),
        ({"n_steps": -1}, "n_steps"),
        ({"max_epochs": 0}, "max_epochs"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        GNNSync(**options).fit(np.eye(3, k=1))
