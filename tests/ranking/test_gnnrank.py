import numpy as np
import pytest
import torch
from scipy import sparse

from thesislib.generators import ero_comparisons
from thesislib.models import fiedler
from thesislib.models.gnnrank import BACKBONES, VARIANTS
from thesislib.ranking import GNNRank, SpringRank, upsets
from thesislib.ranking.gnnrank import serial_similarity, upset_loss
from thesislib.ranking.measures import Pairs


def similarity(points):
    return (-((points[:, None] - points) ** 2).sum(2)).exp()


def algorithm_1(points, start, rates):
    """The thesis's steps as printed, with its rotation."""
    n, s = len(start), similarity(points)
    q = torch.zeros(n, n).to(points)
    q[0] = n**-0.5
    for i in range(1, n):
        q[i, i - 1] = -(((n - i) / (n - i + 1)) ** 0.5)
        q[i, i:] = ((n - i) * (n - i + 1)) ** -0.5
    rotated = (q @ (torch.diag(s.sum(1)) - s) @ q.T)[1:, 1:]
    y = q[1:] @ (start - start.mean())
    y = y / y.norm()
    for rate in rates:
        y = y - rate * 2 * rotated @ y / n
        y = y / y.norm()
    return q[1:].T @ y


@pytest.fixture(params=["one tile", "kept tiles", "remade tiles"])
def inputs(request, monkeypatch, device):
    if request.param != "one tile":
        monkeypatch.setattr(fiedler, "TILE", 1 if device == "cuda" else 8)
    if request.param == "remade tiles":
        monkeypatch.setattr(fiedler, "KEPT_POINTS", 0)
    torch.manual_seed(0)
    tensors = 0.5 * torch.randn(21, 3) + 4, torch.randn(21), torch.rand(5) + 0.5
    return [x.to(device, torch.float64).requires_grad_() for x in tensors]


def test_the_steps_and_their_gradients_are_the_printed_ones(inputs):
    ours, printed = fiedler.fiedler_steps(*inputs), algorithm_1(*inputs)
    torch.testing.assert_close(ours, printed)
    probe = torch.randn_like(ours)
    torch.testing.assert_close(
        *(torch.autograd.grad(result @ probe, inputs) for result in (ours, printed))
    )


def test_many_small_steps_reach_the_fiedler_vector(inputs):
    points, start, _ = (x.detach() for x in inputs)
    s = similarity(points)
    vector = torch.linalg.eigh(torch.diag(s.sum(1)) - s)[1][:, 1]
    reached = fiedler.fiedler_steps(points, start, torch.full((600,), 0.5).to(start))
    assert abs(reached @ vector).item() == pytest.approx(1, abs=1e-4)


def test_the_pretraining_loss_is_the_printed_one(inputs):
    points = inputs[0]
    wins = ero_comparisons(21, p=0.5, noise=0.3, random_state=0)[0].adjacency
    c = points.new_tensor(np.sign((wins - wins.T).toarray()))
    serial = (21 + c @ c.T) / 2
    printed = ((similarity(points) - serial / serial.max()) ** 2).mean()
    target = serial_similarity(Pairs.of(wins).signs(21), points)
    ours = fiedler.similarity_error(points, target)
    torch.testing.assert_close(ours, printed)
    torch.testing.assert_close(
        *(torch.autograd.grad(3 * result, points) for result in (ours, printed))
    )


def test_the_losses_are_the_printed_ones(device):
    rng = np.random.default_rng(0)
    a, r = rng.poisson(1, (12, 12)).astype(float), rng.random(12)
    m = (a - a.T) / np.maximum(a + a.T, 1)
    t = (r[:, None] - r) / (r[:, None] + r)
    ratio = ((t - m)[m != 0] ** 2).mean()
    margin = ((m + abs(m)) * np.maximum(r - r[:, None] + 0.01, 0))[m != 0].mean()
    scores = torch.tensor(r, device=device)
    for loss, value in {
        "ratio": ratio,
        "margin": margin,
        "sum": ratio + margin,
    }.items():
        measure = upset_loss(Pairs.of(sparse.csr_array(a)), loss, scores)
        assert measure(scores).item() == pytest.approx(value)


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_recovers_a_planted_order(variant, backbone, device):
    graph, truth = ero_comparisons(60, p=0.8, noise=0.05, random_state=0)
    options = {"n_components": 2, "max_epochs": 200, "device": device}
    fitted = GNNRank(variant, backbone=backbone, random_state=0, **options).fit(graph)
    assert fitted.scores_.corr(truth, method="kendall") > 0.75
    assert fitted.scores_.between(0, 1).all()
    np.testing.assert_allclose(fitted.predict(graph), fitted.scores_, atol=1e-5)


def test_a_trained_network_ranks_its_graph_in_another_order():
    graph, _ = ero_comparisons(60, p=0.8, noise=0.1, random_state=0)
    order = np.random.default_rng(0).permutation(60)
    options = {"baseline": SpringRank(), "max_epochs": 60, "random_state": 0}
    fitted = GNNRank("proximal baseline", **options).fit(graph)
    moved = fitted.predict(graph.adjacency[order][:, order])
    np.testing.assert_allclose(moved, fitted.scores_[order], atol=1e-4)


def test_seeds_repeat_and_restarts_keep_the_lowest_loss():
    graph, _ = ero_comparisons(40, p=0.5, noise=0.2, random_state=0)
    once, again, thrice = (
        GNNRank(max_epochs=30, n_init=n, device="cpu", random_state=1).fit(graph)
        for n in (1, 1, 3)
    )
    assert once.scores_.equals(again.scores_)
    kept = upsets(graph, thrice.scores_, "ratio")
    assert kept == pytest.approx(min(thrice.history_.monitored), abs=1e-5)
    assert kept <= upsets(graph, once.scores_, "ratio")


@pytest.mark.parametrize("learn", [False, True])
def test_the_step_sizes_train_only_if_asked(learn):
    graph, _ = ero_comparisons(30, p=0.8, random_state=0)
    options = {"learn_rates": learn, "max_epochs": 60, "random_state": 0}
    rates = GNNRank("proximal dist", **options).fit(graph).model_.rates
    assert bool((rates != 1).any()) == learn


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "proximal"}, "variant must be one of"),
        ({"width": 7}, "even"),
        ({"n_steps": 0}, "n_steps"),
        ({"variant": "proximal dist"}, "at most 50,000 items"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        GNNRank(**options).fit(sparse.eye_array(50_001, k=1))
