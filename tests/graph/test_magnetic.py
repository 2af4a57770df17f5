import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import sparse

from thesislib.graph import signed_laplacian
from thesislib.graph.magnetic import (
    degree_features,
    largest_charge,
    magnetic_laplacian,
    sign_magnetic_laplacian,
)
from thesislib.models.magnetic import MagneticNet, chebyshev_operator

# The example that follows He's Table C.2.
TOY = sparse.csr_array([[0, 0.5, -0.1, 3], [-3, 0, 0, 3], [3, 0, 0, 0], [0, -1, 10, 0]])


def test_a_triangle_by_hand():
    # 0 → 1 is friendly, 1 → 2 is hostile, and 0 and 2 like each other.
    adjacency = sparse.csr_array([[0, 1, 1], [0, 0, -1], [1, 0, 0]])
    expected = np.array([[3, -1j, -2], [1j, 2, -1j], [-2, 1j, 3]]) / 2
    found = magnetic_laplacian(adjacency, 0.25, normalized=False)
    assert_allclose(found.toarray(), expected, atol=1e-15)


@pytest.mark.parametrize("q", [0, 0.1, 0.25, -3.7, None])
@pytest.mark.parametrize("normalized", [False, True])
def test_it_is_hermitian_and_semidefinite(random_signed, q, normalized):
    adjacency = sparse.block_diag([random_signed(directed=True), [[0]]], "csr")
    if q is None:
        matrix = sign_magnetic_laplacian(adjacency, normalized).toarray()
    else:
        matrix = magnetic_laplacian(adjacency, q, normalized).toarray()
    assert_allclose(matrix, matrix.conj().T, atol=1e-14)
    values = np.linalg.eigvalsh(matrix)
    assert values[0] > -1e-12
    assert (values[-1] <= 2) == normalized


@pytest.mark.parametrize("normalized", [False, True])
def test_without_direction_it_is_the_signed_laplacian(random_signed, normalized):
    adjacency = random_signed()
    expected = signed_laplacian(adjacency, normalized=normalized).toarray()
    assert_allclose(magnetic_laplacian(adjacency, 0.2, normalized).toarray(), expected)
    assert_allclose(sign_magnetic_laplacian(adjacency, normalized).toarray(), expected)


def test_without_signs_it_is_the_magnetic_laplacian(random_signed):
    a = abs(random_signed(directed=True)).toarray()
    both = (a + a.T) / 2
    expected = np.diag(both.sum(1)) - both * np.exp(0.2j * np.pi * (a - a.T))
    found = magnetic_laplacian(sparse.csr_array(a), 0.1, normalized=False)
    assert_allclose(found.toarray(), expected)


def test_sigmanet_turns_the_heavier_direction_by_a_right_angle():
    adjacency = sparse.csr_array([[0, 3, -2], [1, 0, 0], [-2, -4, 0]])
    expected = [[4, -2j, 2], [2j, 4, -2j], [2, 2j, 4]]
    assert_allclose(sign_magnetic_laplacian(adjacency, False).toarray(), expected)


def test_the_largest_charge():
    assert largest_charge(TOY) == 1 / 20
    assert largest_charge(TOY + TOY.T) == 0


@pytest.mark.parametrize(
    ("signed", "weights", "expected"),
    [
        (False, "unit", [2, 3]),
        (False, "net", [0, 3.4]),
        (False, "absolute", [6, 3.6]),
        (True, "unit", [1, 2, 1, 1]),
        (True, "absolute", [3, 3.5, 3, 0.1]),
    ],
)
def test_features_of_the_thesis_example(signed, weights, expected):
    assert_allclose(degree_features(TOY, signed=signed, weights=weights)[0], expected)


@pytest.mark.parametrize(("order", "activation"), [(1, True), (3, True), (1, False)])
def test_the_network_and_its_gradients_equal_a_dense_complex_one(
    random_signed, device, order, activation
):
    torch.manual_seed(0)
    laplacian = magnetic_laplacian(random_signed(directed=True), 0.1)
    operator = chebyshev_operator(laplacian, device=device, dtype=torch.float64)
    net = MagneticNet(3, width=5, n_layers=3, order=order, activation=activation)
    net.to(device, torch.float64)
    for bias in net.biases:
        torch.nn.init.normal_(bias)
    features = torch.randn(30, 3, dtype=torch.float64, device=device)

    values, vectors = np.linalg.eigh(laplacian.toarray())
    filters = [
        torch.tensor(vectors * np.cos(k * np.arccos(values - 1)) @ vectors.conj().T)
        for k in range(order + 1)
    ]
    x = features * (1 + 1j)
    for weights, bias in zip(net.weights, net.biases, strict=True):
        x = (1 + 1j) * bias + sum(
            t.to(device) @ x @ (w + 0j) for t, w in zip(filters, weights, strict=True)
        )
        x = x * (x.real >= 0) if activation else x
    expected = torch.cat([x.real, x.imag], 1)

    found = net(operator, net.inputs(operator, features))
    torch.testing.assert_close(found, expected)
    gradients = [
        torch.autograd.grad(z.sin().sum(), list(net.parameters()))
        for z in (found, expected)
    ]
    torch.testing.assert_close(*gradients)
