from itertools import combinations, product

import numpy as np
import pytest
import torch
from scipy import sparse

from thesislib import Graph
from thesislib.generators import dsbm, shuffle_directions
from thesislib.imbalance import (
    NORMALIZATIONS,
    SELECTIONS,
    cluster_flows,
    direction_accuracy,
    held_out_imbalance,
    imbalance,
)
from thesislib.losses import ImbalanceLoss
from thesislib.splits import split_edges

OBJECTIVES = list(product(NORMALIZATIONS, SELECTIONS))
# Each node is a cluster. The volumes are 40, 26 and 14; the net flows 16, 8 and 0.
THREE = [[4, 20, 8], [4, 0, 1], [0, 1, 2]]


def by_the_book(a, p, n_pairs, normalization, selection):
    """Equations 3.2, 3.3 and B.5 to B.7, one pair at a time."""
    volume = (a + a.T).sum(0) @ p
    scores, significant = [], []
    for k, m in combinations(range(p.shape[1]), 2):
        there, back = p[:, k] @ a @ p[:, m], p[:, m] @ a @ p[:, k]
        net, pair = abs(there - back), (volume[k], volume[m])
        plain = net / (there + back)
        scores.append(
            {
                "vol_sum": 2 * net / sum(pair),
                "vol_max": net / max(pair),
                "vol_min": plain * min(pair) / sorted(volume)[-2],
                "plain": plain,
            }[normalization]
        )
        if net**2 > 9 * (there + back):
            significant.append(scores[-1])
    if selection == "sort":
        return sum(sorted(scores)[-n_pairs:]) / n_pairs
    chosen = significant if selection == "std" and significant else scores
    return sum(chosen) / len(chosen)


@pytest.mark.parametrize(
    ("n_pairs", "options", "expected"),
    [
        (1, {}, 32 / 66),
        (2, {}, (32 / 66 + 16 / 54) / 2),
        (None, {}, (32 / 66 + 16 / 54) / 3),
        (10, {}, (32 / 66 + 16 / 54) / 10),
        (1, {"normalization": "plain"}, 1),
        (1, {"normalization": "vol_max"}, 16 / 40),
        (2, {"normalization": "vol_min"}, (16 / 24 + 14 / 26) / 2),
        (None, {"selection": "std"}, 32 / 66),  # 16² > 9·24, but 8² < 9·8
        (None, {"selection": "naive"}, (32 / 66 + 16 / 54) / 2),
    ],
)
def test_worked_by_hand(n_pairs, options, expected):
    assert imbalance(THREE, [0, 1, 2], n_pairs, **options) == pytest.approx(expected)


@pytest.mark.parametrize(("normalization", "selection"), OBJECTIVES)
@pytest.mark.parametrize("weight", [1, 40])  # no pair passes the test, or some do
def test_value_and_gradient(normalization, selection, weight, device):
    graph, truth = dsbm(40, 4, 0.5, noise=0.1, random_state=0)
    adjacency, options = weight * graph.adjacency, {"dtype": torch.float64}
    noise = np.random.default_rng(0).normal(size=(40, 4))
    logits = torch.tensor(2 * np.eye(4)[truth] + noise, device=device).requires_grad_()
    objective = {"normalization": normalization, "selection": selection}
    loss = ImbalanceLoss(adjacency, n_pairs=3, device=device, **objective, **options)
    dense = torch.tensor(adjacency.toarray(), device=device)

    ours = loss(logits.softmax(1))
    theirs = 1 - by_the_book(dense, logits.softmax(1), 3, normalization, selection)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(value, logits)[0] for value in (ours, theirs)]
    torch.testing.assert_close(*gradients)
    assert gradients[0].abs().max() > 1e-4
    hard = loss(torch.eye(4, device=device, **options)[truth.to_numpy().copy()])
    assert imbalance(adjacency, truth, 3, **objective) == pytest.approx(1 - hard.item())


@pytest.mark.parametrize(("normalization", "selection"), OBJECTIVES)
def test_empty_clusters_give_finite_gradients(normalization, selection):
    loss = ImbalanceLoss(
        sparse.csr_array(THREE), normalization=normalization, selection=selection
    )
    for labels in ([0, 1, 1], [0, 0, 0]):
        probabilities = torch.eye(4)[labels].requires_grad_()
        value = loss(probabilities)
        assert 0 <= value <= 1
        assert torch.autograd.grad(value, probabilities)[0].isfinite().all()


def test_the_loss_on_a_subgraph():
    loss = ImbalanceLoss(sparse.csr_array(THREE), np.array([1, 1, 0], bool), n_pairs=1)
    assert loss(torch.eye(3)).item() == pytest.approx(1 - 32 / 56)


@pytest.mark.parametrize("normalization", NORMALIZATIONS)
def test_invariances(normalization):
    graph, truth = dsbm(60, 4, 0.3, noise=0.2, random_state=1)
    a, named = graph.adjacency, truth.map(dict(enumerate("dbca")))[::-1]
    scores = [
        imbalance(*case, 3, normalization=normalization)
        for case in [(a, truth), (a.T, truth), (1e-9 * a, truth), (graph, named)]
    ]
    assert scores == pytest.approx([scores[0]] * 4)


def test_flows_are_labelled():
    flows = cluster_flows(Graph(THREE, "xyz"), {"z": "b", "x": "a", "y": "b"})
    assert flows.to_dict("index") == {"a": {"a": 4, "b": 28}, "b": {"a": 4, "b": 4}}


def test_held_out_flow_is_scored_in_the_direction_seen():
    seen, same, opposite = [[0, 5], [1, 0]], [[0, 3], [1, 0]], [[0, 1], [3, 0]]
    assert held_out_imbalance(seen, same, [0, 1]) == 0.5
    assert held_out_imbalance(seen, opposite, [0, 1]) == -0.5
    assert direction_accuracy(seen, same, [0, 1]) == 0.75
    assert direction_accuracy(seen, opposite, [0, 1]) == 0.25
    assert direction_accuracy(seen, same, [0, 0]) == 0.5


def test_noise_scores_in_the_sample_and_not_out_of_it():
    scores = []
    for seed in range(30):
        graph = shuffle_directions(dsbm(100, 3, 0.2, random_state=seed)[0], seed)
        seen, unseen = split_edges(graph, random_state=seed)
        senders = seen.adjacency.sum(axis=1) > seen.adjacency.sum(axis=0)
        scores.append(
            [imbalance(seen, senders), held_out_imbalance(seen, unseen, senders)]
        )
    inside, outside = np.mean(scores, axis=0)
    assert inside > 0.15
    assert abs(outside) < 0.03


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ([[0, -1], [1, 0]], {}, "negative weights"),
        ([[0, 1], [0, 0]], {"n_pairs": 0}, "positive integer"),
        ([[0, 1], [0, 0]], {"selection": "best"}, "selection must be one of"),
        ([[0, 1], [0, 0]], {"normalization": "none"}, "normalization must be one of"),
        (sparse.eye_array(5001, k=1), {}, "over the limit"),
    ],
)
def test_bad_input_names_its_cause(graph, options, message):
    with pytest.raises(ValueError, match=message):
        imbalance(graph, np.arange(np.shape(graph)[0]), **options)
