import numpy as np
import pytest
from scipy import sparse

from thesislib.links.features import (
    PairFeatures,
    edge_signs,
    triad_counts,
    walk_weights,
)


def all_pairs(n):
    return np.argwhere(np.ones((n, n)))


def dense_ties(adjacency):
    dense = adjacency.toarray() * (1 - np.eye(adjacency.shape[0]))
    return np.array([dense > 0, dense < 0, dense.T > 0, dense.T < 0], dtype=float)


def test_edge_signs_drop_loops_and_stored_zeros():
    matrix = sparse.csr_array(([5, -2, 0], ([0, 0, 1], [0, 1, 0])))
    signs = edge_signs(matrix)
    assert (signs.nnz, signs[0, 1], matrix.nnz) == (1, -1, 3)


def test_triads_counted_by_hand():
    matrix = np.zeros((6, 6))
    matrix[0, 1] = matrix[0, 0] = 9  # neither the pair's own edge nor a loop counts
    matrix[0, 2], matrix[2, 1] = 1, 4  # 0 → 2 → 1, both positive
    matrix[0, 3], matrix[3, 1] = 2, 2  # the same again
    matrix[4, 0], matrix[0, 4], matrix[1, 4] = -1, 3, -5  # two ties of 0 to 4
    matrix[0, 5] = 1  # not shared
    expected = np.zeros((4, 4))
    expected[0, 2], expected[3, 1], expected[0, 1] = 2, 1, 1
    counts = triad_counts(sparse.csr_array(matrix), np.array([[0, 1], [1, 0]]))
    np.testing.assert_array_equal(counts, [expected, expected.T])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("density", [0.04, 0.4])
def test_triads_and_walks_equal_dense_products(random_signed, directed, density):
    adjacency = random_signed(directed=directed, density=density)
    ties, pairs = dense_ties(adjacency), all_pairs(30)
    triads = np.einsum("suw,tvw->uvst", ties, ties)
    np.testing.assert_array_equal(triad_counts(adjacency, pairs), triads[*pairs.T])
    steps = ties / (ties.any(axis=0).sum(axis=1) + 5)
    middle = ties[:2] + ties[2:]
    walks = np.einsum("sua,mab,tvb->uvmst", steps, middle, steps, optimize=True)
    np.testing.assert_allclose(walk_weights(adjacency, pairs), walks[*pairs.T], 1e-5)


def test_a_hub_counts_in_triads_but_carries_no_walks():
    n = 50_000  # the star's square would have 2.5 billion entries
    sources, targets = np.r_[np.zeros(n - 1, int), 2], np.r_[np.arange(1, n), 3]
    star = sparse.csr_array((np.ones(n), (sources, targets)), shape=(n, n))
    leaves = np.column_stack([np.arange(1, n - 1), np.arange(2, n)])
    assert (triad_counts(star, leaves)[:, 2, 2] == 1).all()
    assert not walk_weights(star, leaves[2:]).any()  # but for 2 → 3, all use the hub


def test_features_do_not_depend_on_the_numbering(random_signed):
    dense = random_signed(12, directed=True).toarray() * (1 - np.eye(12))
    order, pairs = np.random.default_rng(0).permutation(12), all_pairs(12)
    renumbered = PairFeatures(sparse.csr_array(dense[order][:, order]))(pairs)
    original = PairFeatures(sparse.csr_array(dense))(order[pairs])
    np.testing.assert_allclose(renumbered, original, atol=1e-4)


def test_a_graph_without_edges_describes_all_pairs_alike():
    features = PairFeatures(sparse.csr_array((3, 3)))(all_pairs(3))
    assert np.isfinite(features).all()
    assert not np.ptp(features, axis=0).any()
