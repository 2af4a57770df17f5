"""The chapter's protocol, and the findings that its text rests on."""

import numpy as np
import pytest

from thesislib import Graph
from thesislib.generators import dsbm
from thesislib.metrics import ari
from thesislib.study import Study
from thesislib.study.chapters.flow_clustering import grids, selections, trial
from thesislib.study.chapters.flow_clustering.methods import METHODS, SPECTRAL
from thesislib.study.chapters.flow_clustering.supervised import NETWORKS
from thesislib.study.comparison import gain

GRAPH, TRUTH = dsbm(150, 3, 0.4, random_state=0)
DATA = GRAPH, 3, 3, TRUTH.to_numpy()


@pytest.fixture(scope="module")
def study():
    return Study("flow_clustering")


def test_held_out_pairs_are_hidden_in_both_directions():
    seen = []

    def spy(given):
        seen.append(given.graph.adjacency.toarray())
        return TRUTH

    trial.evaluate(spy, DATA[:3], 0, "cpu", report="held_out")
    hidden = GRAPH.adjacency.toarray() - seen[0]
    assert hidden.sum() == pytest.approx(0.2 * GRAPH.n_edges, rel=0.05)
    assert not (hidden * seen[0].T).any()


@pytest.mark.parametrize("name", ["DIGRAC", *NETWORKS])
def test_a_network_learns_an_easy_cycle_and_never_sees_the_test_labels(name, device):
    cluster, given = METHODS[name].function.args[0], trial.start(DATA, 0, device)
    test, epochs = given.split.test, 3 if name == "DiGCL" else 80
    misled = given._replace(truth=np.where(test, (given.truth + 1) % 3, given.truth))
    found, expected = cluster(misled, max_epochs=epochs), given.truth
    if name == "DIGRAC":
        assert ari(expected[test], found[test]) == 1
    else:  # DiGCL's symmetric views blur the features of so dense a graph
        assert (found == expected)[test].mean() > (0.6 if name == "DiGCL" else 0.9)


@pytest.mark.parametrize("name", ["InfoMap", "Louvain", "Leiden"])
def test_community_detection_finds_dense_groups(name):
    blocks = np.kron(np.eye(3), np.ones((10, 10))) + np.eye(30, k=10) * (
        np.arange(30) % 10 == 0
    )
    data = Graph(blocks), 3, 3, np.arange(30) // 10
    assert METHODS[name].function(data, 0, "cpu", report="objectives")["clusters"] == 3


def test_blogs_labels_are_in_its_order():
    blog, parties = grids._blog_with_parties()
    edges = blog.graph.adjacency.tocoo()
    assert (parties[edges.row] == parties[edges.col]).mean() > 0.85


def test_the_searchs_worst_run_beats_digracs_best(study):
    scores = study.table("real").groupby(["method", "data"])["vol_sum_sort"]
    assert (scores.min()["MaximumImbalance"] >= scores.max()["DIGRAC"]).all()


def test_what_the_text_says_of_held_out_edges(study):
    runs = selections.named(study, "fair").query("not shuffled")
    held_out, direction = (
        runs.pivot_table(s, "method", "dataset") for s in ["held_out", "direction"]
    )
    assert (held_out.loc["DIGRAC"] > held_out.loc[SPECTRAL].max()).all()
    assert (direction.loc["net degree"] > direction.loc["DIGRAC"] - 0.005).all()
    assert (direction.loc["BP"] > direction.max() - 0.01).all()


def test_belief_propagation_is_ahead_of_digrac_on_every_model(study):
    for _, runs in study.table("synthetic").groupby("model"):
        assert gain(runs, "method", "BP", "DIGRAC").mean > 0
