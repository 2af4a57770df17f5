import subprocess
import sys
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse, special, stats
from sklearn.base import clone

from thesislib import Graph, ranking
from thesislib.datasets import load_ranking
from thesislib.generators import ero_comparisons
from thesislib.ranking import upsets

DETERMINISTIC = [
    ranking.SpringRank(),
    ranking.SyncRank(),
    ranking.SerialRank(),
    ranking.BradleyTerry(),
    ranking.DavidScore(),
    ranking.EigenvectorCentrality(),
    ranking.PageRank(),
    ranking.RankCentrality(),
    ranking.SVDRank(normalized=False),
    ranking.SVDRank(),
]
SEARCHES = [
    ranking.MinimumViolations(random_state=0),
    ranking.MinimumUpsets(n_sweeps=100, random_state=0),
]
every = pytest.mark.parametrize("ranker", DETERMINISTIC + SEARCHES, ids=repr)


def noisy(n=30, seed=0, density=0.4):
    rng = np.random.default_rng(seed)
    strength = rng.normal(size=n)
    wins = rng.poisson(3 * special.expit(strength[:, None] - strength)).astype(float)
    met = np.triu(rng.random((n, n)) < density, 1)
    return wins * (met | met.T)


def scores_of(ranker, graph):
    return clone(ranker).fit_predict(graph).to_numpy()


@every
@pytest.mark.parametrize("n", [2, 3, 25, 130])
def test_a_noiseless_order_is_recovered(ranker, n):
    truth = np.random.default_rng(n).permutation(n)
    margins = np.maximum(truth[:, None] - truth, 0)
    # The singular vectors read margins. The others are asked with plain wins.
    wins = margins if isinstance(ranker, ranking.SVDRank) else np.sign(margins)
    assert clone(ranker).fit(wins).ranks_.tolist() == (n - truth).tolist()


@every
def test_each_group_is_ranked_and_a_loner_is_in_the_middle(ranker):
    blocks = [np.triu(np.ones((n, n)), 1) for n in (6, 3, 1)]
    fitted = clone(ranker).fit(Graph(linalg.block_diag(*blocks), list("abcdefghiz")))
    scores = fitted.scores_
    assert (np.diff(scores["a":"f"]) < 0).all() and (np.diff(scores["g":"i"]) < 0).all()
    assert scores["z"] == scores.drop("z").median()
    assert fitted.groups_.tolist() == [0] * 6 + [1] * 3 + [2]


@pytest.mark.parametrize("ranker", DETERMINISTIC, ids=repr)
def test_scores_follow_the_items_and_ignore_loops(ranker):
    wins, order = noisy(), np.random.default_rng(1).permutation(30)
    moved = scores_of(ranker, (wins + 5 * np.eye(30))[order][:, order])
    np.testing.assert_allclose(moved, scores_of(ranker, wins)[order], atol=1e-5)


@pytest.mark.parametrize("ranker", DETERMINISTIC + SEARCHES, ids=repr)
@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_the_unit_of_the_weights_does_not_matter(ranker, unit):
    if isinstance(ranker, ranking.RankCentrality):
        scaled = ranking.RankCentrality(pseudo_wins=unit)
    else:
        scaled = clone(ranker)
    expected = clone(ranker).fit(noisy()).ranks_
    assert scaled.fit(unit * noisy()).ranks_.equals(expected)


@pytest.mark.parametrize("ranker", DETERMINISTIC, ids=repr)
def test_items_with_the_same_results_tie(ranker):
    wins = noisy(12, density=1)
    twins = np.r_[np.arange(12), 3, 3, 7]
    ranks = clone(ranker).fit(wins[twins][:, twins]).ranks_
    assert ranks.tolist() == ranks[twins].tolist()


@every
def test_a_cycle_gets_finite_scores(ranker):
    assert np.isfinite(scores_of(ranker, np.roll(np.eye(3), 1, axis=1))).all()


@every
@pytest.mark.parametrize(
    ("wins", "message"),
    [([[0, -1], [0, 0]], "negative"), ([[1, 2], [2, 0]], "no pair has a net winner")],
)
def test_what_cannot_be_ranked_is_refused(ranker, wins, message):
    with pytest.raises(ValueError, match=message):
        clone(ranker).fit(wins)


def test_names_come_through_from_networkx():
    ranks = ranking.SpringRank().fit(nx.DiGraph([("b", "c"), ("a", "b")])).ranks_
    assert ranks.to_dict() == {"b": 2, "c": 3, "a": 1}


@pytest.mark.parametrize("shrinkage", [0, 2])
def test_springrank_solves_its_system(shrinkage):
    a = noisy()
    ridge = shrinkage * np.median(a[a > 0])
    matrix = np.diag(a.sum(0) + a.sum(1) + ridge) - a - a.T
    expected = np.linalg.pinv(matrix) @ (a.sum(1) - a.sum(0))
    found = scores_of(ranking.SpringRank(shrinkage=shrinkage), a)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_bradley_terry_expects_as_many_wins_as_there_were():
    a = noisy(density=1)
    s = scores_of(ranking.BradleyTerry(shrinkage=0.5), a)
    expected = ((a + a.T) * special.expit(s[:, None] - s)).sum(1)
    np.testing.assert_allclose(a.sum(1) - expected, np.median(a[a > 0]) * s, atol=1e-4)


def test_the_walks_equal_their_dense_forms():
    def leading(matrix):
        values, vectors = linalg.eig(matrix)
        vector = vectors[:, values.real.argmax()].real
        return vector / vector.mean()

    a = noisy()
    a[:, 0] = 0  # unbeaten
    padded = a + (a + a.T > 0)
    moves = padded.T / np.maximum(padded + padded.T, 1) / 30
    pagerank = nx.pagerank(nx.DiGraph(a.T), alpha=0.8, tol=1e-12)
    for ranker, expected in {
        ranking.EigenvectorCentrality(): leading(a + 1e-6 * np.median(a[a > 0])),
        ranking.RankCentrality(): leading((moves + np.diag(1 - moves.sum(1))).T),
        ranking.PageRank(): 30 * pd.Series(pagerank).sort_index(),
    }.items():
        np.testing.assert_allclose(scores_of(ranker, a), expected, rtol=1e-6)


@pytest.mark.parametrize("n", [30, 150])
def test_the_eigenvectors_equal_their_dense_forms(n):
    a = noisy(n)
    c, met = np.sign(a - a.T), a != a.T
    similarity = (n + c @ c.T) / 2
    fiedler = linalg.eigh(np.diag(similarity.sum(1)) - similarity)[1][:, 1]
    assert abs(fiedler @ scores_of(ranking.SerialRank(), a)) == pytest.approx(1)

    values, vectors = linalg.eig(
        met * np.exp(1j * np.pi * c / (n - 1)) / met.sum(1)[:, None]
    )
    rising = np.argsort(
        np.angle(vectors[:, values.real.argmax()] / vectors[0, values.real.argmax()])
    )
    shifts = [np.argsort(np.roll(rising, shift)) for shift in range(n)]
    best = min(upsets(a, places) for places in shifts)
    assert upsets(a, scores_of(ranking.SyncRank(), a)) == pytest.approx(best)


@pytest.mark.parametrize("normalized", [False, True])
def test_the_singular_vectors_recover_the_scores_themselves(normalized):
    graph, truth = ero_comparisons(40, p=1, style="gamma", random_state=0)
    found = scores_of(ranking.SVDRank(normalized=normalized), graph)
    np.testing.assert_allclose(found, truth - truth.mean(), atol=1e-8)


def violated(net, places):
    return (net.clip(min=0) * (places[:, None] <= places)).sum()


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_minimum_upsets_equals_an_exhaustive_search(weighted, seed):
    a = np.random.default_rng(seed).poisson(2, (7, 7))
    net = a - a.T if weighted else np.sign(a - a.T)
    least = min(violated(net, np.array(places)) for places in permutations(range(7)))
    fitted = ranking.MinimumUpsets(weighted=weighted, random_state=seed).fit(a)
    assert violated(net, fitted.scores_.to_numpy()) == least
    assert fitted.upsets_ == pytest.approx(least / net.clip(min=0).sum())


def test_no_single_move_improves_a_search():
    a = noisy(seed=3)
    net, signs = a - a.T, np.sign(a - a.T)
    inserted = scores_of(ranking.MinimumUpsets(n_sweeps=1, random_state=0), a)
    swapped = scores_of(ranking.MinimumViolations(n_init=1, random_state=0), a)
    for i, j in permutations(range(30), 2):
        for side in (-0.25, 0.25):
            moved = np.where(np.arange(30) == i, inserted[j] + side, inserted)
            assert violated(signs, moved) >= violated(signs, inserted)
        moved = swapped.copy()
        moved[[i, j]] = swapped[[j, i]]
        assert violated(net, moved) >= violated(net, swapped)


def test_minimum_upsets_ranks_a_hub_and_a_long_chain():
    chain = sparse.eye_array(3000, k=1, format="lil")
    chain[1500, 1502:] = chain[:1499, 1500] = 1
    fitted = ranking.MinimumUpsets(random_state=0).fit(chain)
    assert fitted.upsets_ == 0
    assert fitted.ranks_.tolist() == list(range(1, 3001))


@pytest.mark.parametrize("seed", range(3))
def test_minimum_upsets_makes_none_where_there_is_no_cycle(seed):
    graph, _ = ero_comparisons(2000, p=0.002, random_state=seed)
    assert ranking.MinimumUpsets(n_sweeps=5, random_state=0).fit(graph).upsets_ == 0


def test_minimum_upsets_recovers_a_planted_order_despite_outliers():
    graph, truth = ero_comparisons(150, p=1, noise=0.5, random_state=0)
    found = scores_of(ranking.MinimumUpsets(n_sweeps=200, random_state=0), graph)
    assert stats.kendalltau(truth, found).statistic > 0.9


def test_the_pair_search_states_its_limit():
    with pytest.raises(ValueError, match="at most 2,000 items"):
        ranking.MinimumViolations().fit(sparse.eye_array(2001, k=1))


@pytest.mark.parametrize(
    ("name", "printed", "at_most"),
    [
        ("animal", 0.50, 0.18),
        ("faculty_business", 0.41, 0.26),
        ("faculty_cs", 0.33, 0.17),
        ("faculty_history", 0.32, 0.165),
        ("headtohead", 1.00, 0.59),
    ],
)
def test_upsets_on_real_networks(name, printed, at_most):
    graph = load_ranking(name)
    spring = upsets(graph, ranking.SpringRank().fit_predict(graph), "simple")
    assert spring == pytest.approx(printed, abs=0.005)
    ours = ranking.MinimumUpsets(random_state=0).fit_predict(graph)
    assert upsets(graph, ours, "simple") <= at_most


def test_the_measures_by_hand():
    # 0 leads 1 by 3 to 1, 1 beats 2, 2 beats 0, and 0 and 3 are level.
    wins = [[7, 3, 0, 2], [1, 0, 5, 0], [1, 0, 0, 0], [2, 0, 0, 0]]
    found = {
        kind: 3 * upsets(wins, [3, 1, 1, 9], kind)
        for kind in ("naive", "simple", "halved", "ratio", "margin")
    }
    expected = {"naive": 2, "simple": 5, "halved": 1.5, "ratio": 3.25, "margin": 2.02}
    assert found == pytest.approx(expected)
    with pytest.raises(ValueError, match="at least 0"):
        upsets(wins, [3, 1, -1, 9], "ratio")


def test_sums_that_differ_by_rounding_are_a_tie():
    assert upsets([[0, 0.1 + 0.2, 1], [0.3, 0, 0], [0, 0, 0]], [1, 2, 0]) == 0


@pytest.mark.parametrize(("style", "reach"), [("uniform", 1), ("gamma", 2)])
def test_the_outlier_model_has_its_rates(style, reach):
    graph, truth = ero_comparisons(400, p=0.2, noise=0.3, style=style, random_state=0)
    edges, truth = graph.adjacency.tocoo(), truth.to_numpy()
    wrong = ~np.isclose(edges.data, truth[edges.row] - truth[edges.col])
    assert edges.nnz == pytest.approx(0.2 * 400 * 399 / 2, rel=0.03)
    assert wrong.mean() == pytest.approx(0.3, abs=0.015)
    assert stats.kstest(edges.data[wrong] / reach, "uniform").pvalue > 0.001
    assert (edges.row < edges.col)[wrong].mean() == pytest.approx(0.5, abs=0.03)
    assert truth.mean() == pytest.approx(0.5, abs=0.1)


def test_ranking_without_a_network_needs_no_torch():
    script = "import sys, thesislib.ranking; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
