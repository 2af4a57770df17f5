import numpy as np
import pytest
import torch
from numpy.linalg import matrix_power
from scipy import sparse

from thesislib.models import (
    SIMPA,
    DropoutLayer,
    MixedPathNet,
    SparseOperator,
    signed_walks,
)


def dense_walks(a):
    p, n = a.clip(min=0) + 0.5 * np.eye(len(a)), (-a).clip(min=0)
    return [m / m.sum(1, keepdims=True).clip(min=1e-30) for m in (p, n)]


def dense_simpa(simpa, a, friendly, hostile):
    p, n = dense_walks(a)
    friends = [matrix_power(p, hops) for hops in range(simpa.n_hops + 1)]
    friends += [n @ n] * simpa.balance_theory
    enemies = [
        matrix_power(p, first) @ n @ matrix_power(p, last)
        for last in range(simpa.n_hops)
        for first in range(simpa.n_hops - last)
    ]
    return [
        torch.tensordot(weights, torch.tensor(np.array(paths)).to(x), 1) @ x
        for weights, paths, x in [
            (simpa.friend_weights, friends, friendly),
            (simpa.enemy_weights, enemies, hostile),
        ]
    ]


def test_sparse_product_and_its_gradient(random_signed, device):
    matrix = random_signed(8, directed=True)[:5]
    operator = SparseOperator(matrix, device, torch.float64)
    x = torch.randn(8, 3, dtype=torch.float64, device=device, requires_grad=True)
    expected = torch.tensor(matrix.toarray(), device=device) @ x
    torch.testing.assert_close(operator @ x, expected)
    assert torch.autograd.gradcheck(lambda x: operator @ x, x, nondet_tol=1e-12)


def test_an_operator_without_entries_gives_zeros(device):
    x = torch.ones(4, 3, device=device)
    assert not (SparseOperator(sparse.csr_array((4, 4)), device) @ x).any()


def test_dropout_keeps_half_doubled_and_passes_their_gradient(device):
    torch.manual_seed(0)
    layer = DropoutLayer(3, 21).to(device)
    features = torch.randn(2001, 3, device=device)
    full, dropped = layer.eval()(features), layer.train()(features)
    kept = dropped > 0
    torch.testing.assert_close(dropped, 2 * full * kept)
    assert ((kept.sum(0) / (full > 0).sum(0) - 0.5).abs() < 0.07).all()
    dropped.sum().backward()
    expected = 2 * features.T @ kept.float()
    torch.testing.assert_close(layer.weight.grad, expected, atol=1e-2, rtol=1e-4)


def test_an_enemys_enemy_is_a_stranger_unless_balance_theory_is_asked_for():
    chain = sparse.csr_array([[0, -1, 0], [-1, 0, -1], [0, -1, 0]])
    (walks,), marks = signed_walks(chain), torch.eye(3)
    for theory, friends in [(False, [3, 0, 0]), (True, [3.5, 0, 0.5])]:
        simpa = SIMPA(balance_theory=theory)
        z = simpa(simpa.paths(walks, np.array([0])), marks, marks)
        assert [part[0].tolist() for part in z] == [friends, [0, 3, 0]]


@pytest.mark.parametrize("rows", [[3, 1], range(30)], ids=["few", "all"])
@pytest.mark.parametrize("balance_theory", [False, True])
@pytest.mark.parametrize("n_hops", [1, 2, 4])
def test_simpa_equals_its_dense_form(random_signed, n_hops, balance_theory, rows):
    torch.manual_seed(0)
    adjacency, rows = random_signed(directed=True, density=0.15), np.array(rows)
    simpa = SIMPA(n_hops, balance_theory=balance_theory)
    for weights in simpa.parameters():
        torch.nn.init.normal_(weights)
    (walks,), inputs = signed_walks(adjacency), torch.randn(2, 30, 4)
    friends, enemies = dense_simpa(simpa, adjacency.toarray(), *inputs)
    found = simpa(simpa.paths(walks, rows), *inputs)
    torch.testing.assert_close(found, (friends[rows], enemies[rows]))
    torch.testing.assert_close(simpa.summed(walks, *inputs), friends + enemies)


@pytest.mark.parametrize("directed", [False, True])
def test_network_and_gradients_equal_the_dense_form(random_signed, directed, device):
    torch.manual_seed(0)
    adjacency = random_signed(directed=directed)
    model = MixedPathNet(4, 3, directed=directed).to(device).double().eval()
    features = torch.randn(30, 4, dtype=torch.float64, device=device)
    walks = signed_walks(
        adjacency, directed=directed, device=device, dtype=torch.float64
    )

    hidden = [
        (features @ layer.weight).relu() @ second
        for layer, second in zip(model.first, model.second, strict=True)
    ]
    parts = []
    for i, simpa in enumerate(model.aggregators):
        a = adjacency.toarray().T if i else adjacency.toarray()
        parts += dense_simpa(simpa, a, *hidden[2 * i : 2 * i + 2])
    embedding = torch.cat(parts, dim=1)
    expected = (embedding @ model.readout + model.bias).log_softmax(dim=1)

    found = model(walks, model.hidden(features))
    torch.testing.assert_close(found, expected)
    paths = [model.aggregators[0].paths(w, np.arange(30)) for w in walks]
    torch.testing.assert_close(model.embed(paths, model.hidden(features)), embedding)
    gradients = [
        torch.autograd.grad(output[:, 0].sum(), list(model.parameters()))
        for output in (found, expected)
    ]
    torch.testing.assert_close(*gradients)
