import numpy as np
import pytest
from scipy.sparse import csgraph

from thesislib.generators import (
    dsbm,
    flow_pattern,
    sdsbm,
    shuffle_directions,
    signed_meta_graph,
)


def arrows(pattern):
    np.testing.assert_array_equal(pattern, -pattern.T)
    return " ".join(f"{k}{m}" for k, m in np.argwhere(pattern > 0))


@pytest.mark.parametrize(
    ("structure", "plain", "ambient"),
    [
        ("cycle", "01 12 23 34 40", "01 12 23 30"),
        ("path", "01 12 23 34", "01 12 23"),
        ("star", "02 21 23 42", "02 21 23"),
    ],
)
def test_meta_graphs(structure, plain, ambient):
    assert arrows(flow_pattern(structure, 5)) == plain
    assert arrows(flow_pattern(structure, 5, ambient=True)) == ambient


def test_a_complete_meta_graph_orients_every_pair_at_random():
    patterns = [
        flow_pattern("complete", 4, ambient=True, random_state=s) for s in range(60)
    ]
    assert all(
        (abs(p[:3, :3]) == 1 - np.eye(3)).all() and not p[3].any() for p in patterns
    )
    assert len(set(map(arrows, patterns))) == 8


def block_rates(matrix, labels):
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    n_places = np.outer(sizes, sizes) - np.diag(sizes)
    return members.T @ (matrix @ members) / n_places, n_places


@pytest.mark.parametrize("noise", [0, 0.2])
def test_dsbm_rates(noise):
    graph, labels = dsbm(
        1200,
        4,
        0.2,
        structure="path",
        ambient=True,
        noise=noise,
        size_ratio=2,
        random_state=0,
    )
    expected = np.full((4, 4), 0.1)
    expected[[0, 1], [1, 2]], expected[[1, 2], [0, 1]] = 0.2 * (1 - noise), 0.2 * noise
    rates, n_places = block_rates(graph.adjacency, labels)
    assert (abs(rates - expected) <= 4 * np.sqrt(expected / n_places)).all()
    assert not graph.adjacency.diagonal().any()


def test_sdsbm_rates_and_signs():
    meta_graph = signed_meta_graph(4, 0.2)
    graph, labels = sdsbm(1200, meta_graph, 0.3, noise=0.1, random_state=0)
    for matrix, expected in [
        (abs(graph.adjacency), 0.3 * abs(meta_graph)),
        (graph.adjacency, 0.3 * 0.8 * meta_graph),
    ]:
        np.testing.assert_allclose(block_rates(matrix, labels)[0], expected, atol=0.006)


def test_each_ordered_pair_is_an_independent_coin():
    rng = np.random.default_rng(0)
    draws = np.array(
        [
            sdsbm(3, [[0.6]], 0.5, repair=False, random_state=rng)[
                0
            ].adjacency.toarray()
            for _ in range(1500)
        ]
    )[:, ~np.eye(3, dtype=bool)]
    np.testing.assert_allclose(draws.mean(axis=0), 0.3, atol=0.04)
    np.testing.assert_allclose(np.corrcoef(draws.T), np.eye(6), atol=0.09)


def test_repair_leaves_a_connected_core_with_its_labels():
    whole, labels = dsbm(500, 3, 0.006, repair=False, random_state=0)
    core, kept = dsbm(500, 3, 0.006, random_state=0)
    a = core.adjacency
    assert 250 < core.n_nodes < 450
    assert (a.sum(axis=0) + a.sum(axis=1)).min() == 2
    assert csgraph.connected_components(a, directed=False)[0] == 1
    assert (a != whole.adjacency[core.nodes][:, core.nodes]).nnz == 0
    assert kept.tolist() == labels[core.nodes].tolist()


def test_shuffling_swaps_whole_pairs(random_signed):
    before = random_signed(60, directed=True).toarray()
    after = shuffle_directions(before, 0).adjacency.toarray()
    np.testing.assert_allclose(after + after.T, before + before.T)
    np.testing.assert_allclose(abs(after - after.T), abs(before - before.T))
    assert (after != before)[before != before.T].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dsbm(50, 3, 0.5, structure="ring"), "must be one of"),
        (lambda: dsbm(50, 3, 0.5, ambient=True), "a cycle needs 3"),
        (lambda: dsbm(50, 3, 0.5, noise=2), "noise in"),
        (lambda: dsbm(50, 3, 1e-6, random_state=0), "too sparse"),
        (lambda: sdsbm(50, [[2.0]], 0.5), "within"),
        (lambda: sdsbm(50, [[0.5, 0.5]], 0.5), "square"),
        (lambda: signed_meta_graph(5), "3 or 4"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
