import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from thesislib import Graph
from thesislib.generators import sdsbm, signed_meta_graph
from thesislib.links import MSGNN, SSSNET, SigMaNet
from thesislib.links.networks import PairHead
from thesislib.splits import LINK_CLASSES, split_links

QUIET = {"progress": False, "random_state": 0, "max_epochs": 60}
small = partial(MSGNN, **QUIET)
every_network = pytest.mark.parametrize("network", [MSGNN, SigMaNet, SSSNET])


@pytest.fixture(scope="module")
def fans():
    """Forty fans rate ten stars; the first five are liked and the others disliked."""
    rng = np.random.default_rng(0)
    ratings = np.zeros((50, 50))
    ratings[10:, :10] = (rng.random((40, 10)) < 0.7) * np.repeat([3, -2], 5)
    return Graph(ratings, [f"n{i}" for i in range(50)])


@every_network
@pytest.mark.parametrize("task", ["sign", "direction", "4C"])
def test_planted_roles_are_learnt(fans, network, task, device):
    observed, train, test = split_links(fans, task, random_state=0)
    model = network(task, device=device, **QUIET).fit(observed, train)
    assert model.score(test) == 1
    untrained = clone(model).set_params(max_epochs=0).fit(observed, train)
    assert not np.allclose(untrained.node_scores_, model.node_scores_, atol=0.1)


@every_network
def test_random_signs_cannot_be_predicted(network):
    # Every edge is reciprocated with its own sign, so a leak would give it away.
    rng = np.random.default_rng(0)
    signs = np.triu(rng.choice([-1, 0, 1], (200, 200), p=[0.1, 0.8, 0.1]), 1)
    graph = Graph(signs + signs.T, directed=True)
    observed, train, test = split_links(graph, "sign", random_state=0)
    chances = network(**QUIET).fit(observed, train).predict_proba(test)
    assert roc_auc_score(test.labels, chances) == pytest.approx(0.5, abs=0.06)


def test_the_default_charge_tells_the_directions_of_a_unit_edge_apart():
    edge = Graph([[0, 1], [0, 0]]).adjacency
    entries = [MSGNN(q=q)._laplacian(edge)[0][0, 1] for q in (None, 0, 0.5)]
    assert entries == pytest.approx([-1j, -1, 1])


def test_the_head_is_a_linear_layer_on_both_ends(device):
    z, weight = torch.randn(7, 3, device=device), torch.randn(2, 3, 4, device=device)
    pairs = np.array([[0, 1], [6, 2], [2, 6], [3, 3]])
    expected = (z[pairs].flatten(1) @ weight.flatten(0, 1)).log_softmax(1)
    found = PairHead(pairs, 7, device)(torch.cat([*(z @ weight)], dim=1))
    torch.testing.assert_close(found.T, expected)


def test_dropout_keeps_the_mean_score(fans):
    model = small(max_epochs=0)
    net, scores, _ = model._objective(fans, split_links(fans, "sign").train, 2, "cpu")
    draws = torch.stack([scores() for _ in range(400)])
    net.eval()
    assert draws.std(0).min() > 0
    assert ((draws.mean(0) - scores()).abs() < draws.std(0) / 4).all()


@every_network
def test_the_unit_of_the_weights_does_not_matter_to_the_features(network):
    graph, _ = sdsbm(60, signed_meta_graph(3), 0.5, random_state=0)
    options = QUIET | {"feature_weights": "absolute", "max_epochs": 3}
    fits = [network("4C", **options).fit(k * graph.adjacency) for k in (1, 1024)]
    assert np.isfinite(fits[1].node_scores_).all()
    if network is not SSSNET:  # whose self-loops have a fixed weight
        assert_allclose(fits[0].node_scores_, fits[1].node_scores_, atol=1e-4)


def test_the_unnormalised_laplacian_is_scaled_by_its_largest_eigenvalue(fans):
    for adjacency in fans.adjacency, Graph([[0, 2], [0, 0]]).adjacency:
        laplacian, largest = MSGNN(normalized=False)._laplacian(adjacency)
        assert largest == pytest.approx(np.linalg.eigvalsh(laplacian.toarray())[-1])


def test_pairs_and_labels_in_every_form(fans):
    pairs = [("n20", "n0"), ("n21", "n9")]
    fits = [
        small().fit(fans, pairs, y)
        for y in ([1, 0], [1.0, -1.0], [True, False], ["positive", "negative"])
    ]
    expected = fits[0].predict_proba(pairs)
    assert expected[0] > 0.9 > 0.1 > expected[1]
    table = pd.DataFrame(pairs, [7, 8], ["source", "target"])
    forms = np.array(pairs), iter(pairs), table.iloc[:, ::-1].assign(x=0), table
    for model, form in zip(fits, forms, strict=True):
        assert_array_equal(model.predict_proba(form), expected)
    assert fits[0].predict_proba([]).shape == (0,)

    chances = small("5C").fit(fans).predict_proba(table)
    assert [*chances.columns] == [*LINK_CLASSES["5C"]]
    assert [*chances.index] == [7, 8]
    assert_allclose(chances.sum(axis=1), 1)


def test_tuples_as_names_and_isolated_nodes():
    graph = nx.DiGraph([((0, 0), (0, 1)), ((1, 1), (0, 1))])
    graph.add_node((5, 5))
    model = small("direction").fit(graph)
    assert model.predict([((0, 1), (0, 0)), ((5, 5), (0, 1))]).tolist() == [1, 0]


def test_one_class_is_always_predicted():
    with pytest.warns(UserWarning, match="every training pair is 'positive'"):
        model = small().fit([[0, 1], [0, 0]])
    assert model.predict_proba([(1, 0)]).tolist() == [1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: small().fit(np.eye(3)), "the graph is empty"),
        (lambda g: small("4C").fit([[0, 1], [1, 0]]), "needs a directed graph"),
        (lambda g: small("4C").fit([[0, 1], [2, 0]]), "every edge is reciprocated"),
        (lambda g: small(width=0).fit(g), "width must be a positive integer"),
        (lambda g: small(max_epochs=-1).fit(g), "max_epochs must"),
        (lambda g: small(q=np.nan).fit(g), "q must be a finite"),
        (lambda g: small(feature_weights="all").fit(g), "weights must be"),
        (lambda g: small().fit(g, [("n0", "n1")]), "given together"),
        (lambda g: small().fit(g, [("n0", "n1")], [1, 0]), "for 1 pairs"),
        (lambda g: small().fit(g, [("n0", "n1")], [7]), "not 7"),
        (lambda g: small().fit(g).predict([("n0", 3)]), "3 is not a node"),
        (lambda g: small().fit(g).predict(("n0", "n1")), "rows of"),
        (lambda g: small().fit(g).predict([("n0", "n1", 1)]), "rows of"),
    ],
)
def test_bad_input_is_explained(fans, call, message):
    with pytest.raises(ValueError, match=message):
        call(fans)


def test_predicting_needs_a_fit():
    with pytest.raises(NotFittedError):
        MSGNN().predict([(0, 1)])


def test_the_package_imports_torch_only_on_demand():
    code = "import sys, thesislib.links; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
