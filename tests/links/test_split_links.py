import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from thesislib import Graph
from thesislib.datasets.signed_directed import load_signed_directed
from thesislib.splits import LINK_CLASSES, link_queries, split_links

# 0 → 1 is positive, 1 → 2 negative, 2 and 3 are reciprocal, and 3 has a loop.
SMALL = [[0, 2, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1], [0, 0, -1, 5]]
ONE_WAY = {
    (0, 1): "forward +",
    (1, 0): "backward +",
    (1, 2): "forward -",
    (2, 1): "backward -",
}


def named(task, queries):
    pairs, labels = (part.tolist() for part in queries)
    return {tuple(p): LINK_CLASSES[task][k] for p, k in zip(pairs, labels, strict=True)}


def test_each_tasks_queries_by_hand():
    found = {task: named(task, link_queries(SMALL, task)) for task in LINK_CLASSES}
    signs = "positive", "negative"
    assert found["sign"] == dict(
        zip([(0, 1), (1, 2), (2, 3), (3, 2)], signs * 2, strict=True)
    )
    assert found["4C"] == ONE_WAY
    assert found["direction"] == {pair: name[:-2] for pair, name in ONE_WAY.items()}
    for task, simpler in [("3C", "direction"), ("5C", "4C")]:
        none = {pair for pair, name in found[task].items() if name == "none"}
        assert sorted(map(sorted, none)) == [[0, 2], [0, 3], [1, 3]]
        assert found[task] == found[simpler] | dict.fromkeys(none, "none")


@pytest.mark.parametrize("keep_connected", [False, True])
def test_tasks_share_a_graph_that_holds_no_test_pair(random_signed, keep_connected):
    adjacency = random_signed(80, directed=True, density=0.2)
    full, graphs = adjacency.toarray(), []
    for task in LINK_CLASSES:
        observed, train, test = split_links(
            adjacency, task, keep_connected=keep_connected, random_state=0
        )
        seen = observed.adjacency.toarray()
        graphs.append(seen)
        assert not (seen != 0)[*test.pairs.T].any()
        assert not (seen != 0).T[*test.pairs.T].any()
        assert_array_equal(seen[*train.pairs.T], full[*train.pairs.T])
        asked = [set(map(frozenset, part.pairs.tolist())) for part in (train, test)]
        assert not asked[0] & asked[1]
        assert observed.n_edges / adjacency.nnz == pytest.approx(0.8, abs=0.015)
    assert all(np.array_equal(graph, graphs[0]) for graph in graphs)

    none = [part.pairs[part.labels == 4] for part in (train, test)]
    n_edges = adjacency.nnz - np.count_nonzero(full.diagonal())
    assert [len(none[0]) + len(none[1]), len(none[1])] == [n_edges, -(-n_edges // 5)]
    assert not (abs(full) + abs(full.T))[*np.concatenate(none).T].any()


def test_unjoined_pairs_are_drawn_evenly():
    path, counts = sparse.eye_array(6, k=1), np.zeros((6, 6))
    for seed in range(400):
        pairs, labels = link_queries(path, "3C", random_state=seed)
        counts[*pairs[labels == 2].T] += 1
    free = abs(np.subtract.outer(range(6), range(6))) > 1
    assert not counts[~free].any()
    assert abs(counts[free] - 100).max() < 35  # four standard deviations


def test_the_thesiss_protocol_keeps_components_and_the_share_of_signs(random_signed):
    adjacency = random_signed(400, directed=True, density=0.005)
    kept, plain = (
        split_links(adjacency, "sign", keep_connected=keep, random_state=0)
        for keep in (True, False)
    )
    before = connected_components(adjacency)[0]
    assert connected_components(kept.observed.adjacency)[0] == before
    assert connected_components(plain.observed.adjacency)[0] > before
    sizes = [np.bincount(part.labels) for part in (kept.train, kept.test)]
    assert sizes[0] == pytest.approx(4 * sizes[1], abs=10)


def test_splits_that_cannot_be_made():
    with pytest.raises(ValueError, match="too few edges"):
        split_links(sparse.eye_array(9, k=1), "sign", keep_connected=True)
    with pytest.raises(ValueError, match="too few edges"):
        split_links(Graph(np.zeros((3, 3)), directed=True), "5C", keep_connected=True)
    with pytest.raises(ValueError, match="needs a directed graph"):
        split_links([[0, 1], [1, 0]], "4C")
    with pytest.raises(ValueError, match="task must be one of"):
        split_links(SMALL, "SP")
    with pytest.raises(ValueError, match="between 0 and 1"):
        split_links(SMALL, "sign", test=20)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("bitcoin_alpha", (3783, 24186, 1536)),
        ("epinions", (131580, 840799, 123670)),
        ("fill_pvCLCL_2020", (444, 39427, 39427 - 638)),
    ],
)
def test_the_networks_have_their_published_sizes(name, sizes):
    graph = load_signed_directed(name)
    assert (graph.n_nodes, graph.n_edges, (graph.adjacency < 0).nnz) == sizes
