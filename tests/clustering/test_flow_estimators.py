"""Every flow estimator on the same awkward graphs, then what is special to each."""

import subprocess
import sys
from functools import partial
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from thesislib import Graph
from thesislib.clustering import (
    DIGRAC,
    MSGNN,
    FlowBeliefPropagation,
    FlowSpectralClustering,
    MaximumImbalance,
)
from thesislib.clustering.message_passing import FlowPropagation
from thesislib.datasets import load_flow
from thesislib.generators import (
    dsbm,
    flow_pattern,
    sdsbm,
    shuffle_directions,
    signed_meta_graph,
    ssbm,
)
from thesislib.graph import net_flow
from thesislib.imbalance import imbalance
from thesislib.metrics import ari

ESTIMATORS = {
    "spectral": FlowSpectralClustering,
    "DIGRAC": partial(DIGRAC, max_epochs=40, n_init=1, device="cpu"),
    "BP": FlowBeliefPropagation,
    "MaximumImbalance": partial(MaximumImbalance, starts=["spectral"], n_sweeps=50),
}
GRAPH, TRUTH = dsbm(120, 3, 0.6, noise=0.03, random_state=0)
A = GRAPH.adjacency
AWKWARD = {
    "plain": A,
    "isolated nodes": sparse.block_diag([A, np.zeros((4, 4))]),
    "small components": sparse.block_diag([A, np.eye(2, k=1), np.ones((2, 2))]),
    "self-loops": A + sparse.eye_array(120),
    "zero weights": sparse.csr_array(
        (A.data * (np.arange(A.nnz) % 5 > 0), A.indices, A.indptr)
    ),
    "mostly reciprocal": 2 * A + A.T,
    "skewed weights": A.multiply(np.random.default_rng(0).lognormal(0, 1, A.shape)),
    "huge weights": A * 1e9,
    "tiny weights": A * 1e-9,
    "networkx": nx.from_scipy_sparse_array(A, create_using=nx.DiGraph),
}


@pytest.fixture(params=ESTIMATORS)
def make(request):
    return partial(ESTIMATORS[request.param], random_state=0)


@pytest.mark.parametrize("case", AWKWARD)
def test_planted_clusters_are_recovered(make, case):
    labels = make(3).fit(AWKWARD[case]).labels_
    assert ari(TRUTH, labels) == 1
    assert labels.isin(range(3)).all()
    assert len(labels) == 120 + 4 * (case in ("isolated nodes", "small components"))


def test_components_that_each_hold_every_cluster(make):
    smaller, truth = dsbm(75, 3, 0.6, noise=0.03, random_state=1)
    labels = make(3).fit_predict(sparse.block_diag([A, smaller.adjacency])).to_numpy()
    assert ari(TRUTH, labels[:120]) > 0.95 < ari(truth, labels[120:])


def test_one_label_in_each_cluster_does_little_harm(make):
    graph, truth = dsbm(600, 4, 0.06, noise=0.1, random_state=0)
    assert ari(truth, make(4).fit_predict(graph, truth.groupby(truth).head(1))) > 0.75


def test_senders_and_receivers(make):
    sides = np.arange(20) % 2
    assert ari(sides, make(2).fit_predict(1.0 * (sides > sides[:, None]))) == 1


@pytest.mark.parametrize("n_clusters", [1, 2])
def test_the_smallest_graph(make, n_clusters):
    model = make(n_clusters)
    cautious = isinstance(model, FlowBeliefPropagation)  # one edge is no evidence
    assert model.fit_predict([[0, 1], [0, 0]]).nunique() == (
        1 if cautious else n_clusters
    )


@pytest.mark.parametrize("n_known_clusters", [1, 3])
def test_known_labels_name_the_clusters(make, n_known_clusters):
    names = [f"node {i}" for i in range(120)]
    truth = (2 - TRUTH).set_axis(names)
    known = truth[truth >= 3 - n_known_clusters].groupby(truth).head(4)[::-1]
    labels = make(3).fit_predict(Graph(A, names), known)
    assert (labels[truth.isin(known)] == truth[truth.isin(known)]).all()
    assert ari(truth, labels) == 1


def test_equal_seeds_repeat_and_the_input_is_untouched(make):
    graph, _ = dsbm(150, 4, 0.05, noise=0.3, random_state=0)
    before, model = graph.adjacency.copy(), make(4)
    assert model.fit_predict(graph).equals(clone(model).fit_predict(graph))
    assert (graph.adjacency != before).nnz == 0


@pytest.mark.parametrize(
    ("n_clusters", "graph", "message"),
    [
        (2, [[0, np.nan], [1, 0]], "NaN"),
        (2, np.eye(5), "empty"),
        (2, [[0, -1], [1, 0]], "negative weights"),
        (2, A + A.T, "no net flow.*directed=True"),
        (121, A, "more than the graph's 120 nodes"),
    ],
)
def test_bad_input_names_its_cause(make, n_clusters, graph, message):
    with pytest.raises(ValueError, match=message):
        make(n_clusters).fit(graph)


@pytest.mark.parametrize("selection", ["sort", "std", "naive"])
def test_every_selection_trains_digrac_from_a_random_start(selection, device):
    model = DIGRAC(3, selection=selection, warm_up=0, max_epochs=60, n_init=2)
    model.set_params(device=device, random_state=0)
    assert ari(TRUTH, model.fit_predict(GRAPH)) == 1


def test_digrac_uses_attributes():
    graph, truth = dsbm(300, 3, 0.02, noise=0.1, repair=False, random_state=0)
    model = DIGRAC(3, n_init=1, max_epochs=100, random_state=0)
    assert ari(truth, model.fit_predict(graph)) < 0.5
    assert ari(truth, model.fit_predict(graph, features=pd.get_dummies(truth))) > 0.8


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_the_optimum_of_a_small_graph(seed):
    rng = np.random.default_rng(seed)
    graph = Graph(rng.random((6, 6)) * (rng.random((6, 6)) < 0.6))
    best = max(imbalance(graph, (0, *rest), 3) for rest in product(range(3), repeat=5))
    fit = MaximumImbalance(3, random_state=0).fit(graph)
    assert fit.imbalance_ == pytest.approx(best)
    assert fit.imbalance_ == imbalance(graph, fit.labels_, 3)


def test_with_two_clusters_the_optimum_splits_by_net_degree():
    graph = dsbm(200, 3, 0.1, structure="path", noise=0.2, random_state=0)[0]
    net = graph.adjacency.sum(axis=1) - graph.adjacency.sum(axis=0)
    fit = MaximumImbalance(2, starts=["spectral"], random_state=0).fit(graph)
    assert fit.imbalance_ == pytest.approx(abs(net).sum() / (2 * graph.n_edges))


def test_no_single_move_improves_the_searchs_pairs():
    graph = dsbm(40, 3, 0.3, noise=0.3, random_state=0)[0]
    fit = MaximumImbalance(3, min_size=1, starts=["spectral"], random_state=0).fit(
        graph
    )
    for node, cluster in product(graph.nodes, range(3)):
        moved = fit.labels_.mask(fit.labels_.index == node, cluster)
        assert imbalance(graph, moved) <= fit.imbalance_ + 1e-12


def test_the_minimum_size_stops_a_lone_edge_from_winning():
    graph = sparse.block_diag([A, 1000 * np.eye(2, k=1)])
    sizes = {
        size: MaximumImbalance(4, n_pairs=1, min_size=size, random_state=0)
        .fit_predict(graph)
        .value_counts()
        for size in (1, 20)
    }
    assert sizes[1].min() == 1
    assert sizes[20].min() >= 20
    with pytest.raises(ValueError, match="cannot fill 2 clusters"):
        MaximumImbalance(4, min_size=62).fit(graph)
    roomy = MaximumImbalance(10, n_pairs=1, min_size=50, random_state=0)
    assert roomy.fit_predict(graph).value_counts().min() >= 50


def test_the_spectral_start_needs_no_torch():
    code = (
        "import sys; from thesislib.clustering import MaximumImbalance as M;"
        "M(starts=['spectral']).fit([[0, 1], [0, 0]]);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("name", "least"), [("telegram", 0.335), ("blog", 0.52)])
def test_the_search_on_real_networks(name, least):
    graph, n_clusters, n_pairs = load_flow(name)
    model = MaximumImbalance(n_clusters, n_pairs=n_pairs, random_state=0)
    assert model.fit(graph).imbalance_ >= least


def test_messages_are_exact_on_a_tree():
    edges = [(0, 1), (2, 1), (1, 3), (3, 4), (5, 3)]
    signs = net_flow(
        Graph.from_edges(*zip(*edges, strict=True), directed=True).adjacency
    )
    known, pattern = np.array([0, -1, -1, -1, -1, 1]), 0.7 * flow_pattern("path", 3)
    fit = FlowPropagation(signs, np.full((6, 3), 1 / 3), known)
    for _ in range(5):
        fit.pattern = pattern
        fit.sweep(0)
    exact = np.zeros((6, 3))
    for inner in product(range(3), repeat=4):
        c = [0, *inner, 1]
        chances = [0.5 + fit.strength * pattern[c[i], c[j]] for i, j in edges]
        exact[range(6), c] += np.prod(chances)
    np.testing.assert_allclose(fit.beliefs, exact / exact[0].sum(), atol=1e-6)


def test_propagation_learns_the_meta_graph_and_beats_eigenvectors():
    graph, truth = dsbm(1000, 4, 0.03, structure="path", noise=0.1, random_state=0)
    fit = FlowBeliefPropagation(4, random_state=0).fit(graph)
    order = pd.crosstab(truth, fit.labels_).idxmax(axis=1)
    planted = 0.5 + 0.4 * flow_pattern("path", 4)
    np.testing.assert_allclose(fit.meta_graph_[order][:, order], planted, atol=0.05)
    spectral = FlowSpectralClustering(4, random_state=0).fit_predict(graph)
    assert ari(truth, fit.labels_) > ari(truth, spectral) + 0.1


@pytest.mark.parametrize("n_known", [0, 40])
def test_msgnn_needs_signs_and_directions_together(n_known, device):
    graph, truth = sdsbm(
        300, signed_meta_graph(4, 0.1), 0.3, noise=0.05, random_state=0
    )
    model = MSGNN(4, max_epochs=80, n_init=1, device=device, random_state=0)
    assert ari(truth, model.fit_predict(graph, truth[:n_known])) > 0.95


def test_msgnns_default_charge_sees_the_signs_of_one_way_edges():
    graph, truth = ssbm(300, 3, 0.15, noise=0.05, random_state=0)
    one_way = shuffle_directions(sparse.triu(graph.adjacency), 0)
    hints = np.eye(3)[truth] + np.random.default_rng(0).normal(size=(300, 3))
    model = MSGNN(3, max_epochs=80, n_init=1, random_state=0)
    assert ari(truth, model.fit_predict(one_way, truth[:60], features=hints)) > 0.8


def test_msgnn_on_an_undirected_graph():
    graph, truth = ssbm(150, 3, 0.3, noise=0.05, random_state=0)
    model = MSGNN(3, max_epochs=60, n_init=1, random_state=0).fit(graph, truth[:15])
    assert ari(truth, model.labels_) == 1
    assert model.embedding_.shape == (150, 32)
