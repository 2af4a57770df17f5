import numpy as np
import pytest
from scipy import sparse

from thesislib.generators import dsbm
from thesislib.graph import FLOW_EMBEDDINGS, flow_embedding, singular_triplets


def weighted(n_nodes):
    adjacency = dsbm(n_nodes, 5, 0.4, noise=0.1, random_state=0)[0].adjacency
    adjacency.data = np.random.default_rng(0).uniform(0.5, 2, adjacency.nnz)
    return adjacency


def top(matrix, k):
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, np.argsort(-abs(values) - 1e-9 * values)[:k]]


def tempered(a):
    return np.sign(a) * np.log2(1 + abs(a) / np.median(abs(a[a != 0])))


def by_the_book(a, method, k):
    """Form each matrix as He defines it, complex numbers included."""
    h = 1j * (tempered(a - a.T) if "reg" in method else a - a.T)
    a = tempered(a) if "reg" in method else a
    out, into = a.sum(1), a.sum(0)
    if method == "Bi_sym":
        return top(a @ a.T + a.T @ a, k)
    if method == "DD_sym":
        o, i = np.diag(out**-0.5), np.diag(into**-0.5)
        return top(o @ a @ i @ a.T @ o + i @ a.T @ o @ a @ i, k)
    if method.startswith("DISG"):
        t = np.count_nonzero(a) / len(a)
        u, s, vt = np.linalg.svd(a / np.sqrt(np.outer(out + t, into + t)))
        weights = np.sqrt(s[:k] ** 2 - 0.95 * s[k] ** 2) if "reg" in method else 1
        return np.c_[u[:, :k] * weights, vt[:k].T * weights]
    degree = abs(h).sum(1)
    if method == "Herm_rw":
        vectors = np.linalg.svd(h / degree[:, None])[0][:, :k]
    elif method == "Herm":
        vectors = top(h, k)
    else:
        h = h / np.sqrt(np.outer(degree + degree.mean(), degree + degree.mean()))
        s = np.linalg.svd(h)[1]
        vectors = top(h, k) * np.sqrt(s[:k] ** 2 - 0.95 * s[k + k % 2] ** 2)
    return np.c_[vectors.real, vectors.imag]


@pytest.mark.parametrize("method", FLOW_EMBEDDINGS)
@pytest.mark.parametrize(("n_nodes", "k"), [(40, 3), (40, 4), (350, 4)])
def test_the_points_have_the_geometry_of_the_dense_form(method, n_nodes, k):
    adjacency = weighted(n_nodes)
    ours = flow_embedding(adjacency, method, k, random_state=0)
    theirs = by_the_book(adjacency.toarray(), method, k)
    gram = theirs @ theirs.T
    np.testing.assert_allclose(ours @ ours.T, gram, atol=0.01 * abs(gram).max())


def test_a_planes_basis_does_not_depend_on_the_solvers_start():
    first, second = (
        flow_embedding(weighted(350), "Herm", 4, random_state=seed) for seed in (0, 1)
    )
    np.testing.assert_allclose(first, second, atol=2e-3)


def test_singular_triplets_rebuild_a_matrix_of_low_rank():
    matrix = np.zeros((5, 7))
    matrix[1, 2:4], matrix[3, 5] = [3, 4], -2
    left, values, right = singular_triplets(sparse.csr_array(matrix), 9)
    assert values == pytest.approx([5, 2] + [0] * 7)
    np.testing.assert_allclose(left * values @ right.T, matrix, atol=1e-12)
    assert not left[:, 2:].any()
