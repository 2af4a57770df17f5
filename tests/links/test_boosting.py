import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from thesislib.graph import Graph
from thesislib.links import boosting
from thesislib.links.boosting import LinkPredictor, SignPredictor
from thesislib.splits import split_links


def joined(n, density, rng):
    return np.triu(rng.random((n, n)) < density, 1)


@pytest.fixture(autouse=True)
def one_turn(monkeypatch):
    """Small graphs would otherwise average five blends, at five times the cost."""
    monkeypatch.setattr(boosting, "_WORK", 0)


def held_out(matrix, **options):
    split = split_links(matrix, "sign", test=0.3, random_state=0)
    model = SignPredictor(random_state=0, **options).fit(split.observed)
    return model, split, model.predict_proba(split.test)


@pytest.mark.parametrize("kind", ["one-way", "reciprocal", "undirected"])
def test_random_signs_cannot_be_predicted(kind, monkeypatch):
    monkeypatch.undo()  # the blend's weights need all five turns' rows
    rng = np.random.default_rng(0)
    upper = joined(200, 0.15, rng) * rng.choice([1, -1], (200, 200), p=[0.7, 0.3])
    matrix = upper if kind == "one-way" else upper + upper.T
    _, split, chances = held_out(Graph(matrix, directed=kind != "undirected"))
    assert roc_auc_score(split.test.labels, chances) == pytest.approx(0.5, abs=0.06)
    # The model knows it: its expected log-loss is near the best constant's, 0.611.
    assert -np.mean(0.7 * np.log(chances) + 0.3 * np.log(1 - chances)) < 0.63


def test_a_known_reverse_edge_is_used():
    rng = np.random.default_rng(0)
    upper = joined(100, 0.2, rng) * rng.choice([1, -1], (100, 100))
    matrix, asked = upper + upper.T, np.argwhere(upper)[::10]
    matrix[*asked.T] = 0
    chances = SignPredictor(random_state=0).fit(matrix).predict_proba(asked)
    assert abs(chances - (upper[*asked.T] > 0)).mean() < 0.05


def test_noisy_camps_are_recovered_and_the_chances_calibrated():
    rng = np.random.default_rng(0)
    camp, flips = (
        rng.choice([1, -1], 200),
        rng.choice([1, -1], (200, 200), p=[0.9, 0.1]),
    )
    upper = joined(200, 0.2, rng) * np.outer(camp, camp) * flips
    model, split, chances = held_out(upper + upper.T)
    friends = camp[split.test.pairs].prod(axis=1) > 0
    assert np.mean((chances > 0.5) == friends) > 0.97
    assert chances[friends].mean() == pytest.approx(0.9, abs=0.04)
    assert chances[~friends].mean() == pytest.approx(0.1, abs=0.04)
    np.testing.assert_allclose(model.predict_proba(split.test.pairs[:, ::-1]), chances)
    # A fitted edge is hidden from its own features, so the flipped ones stand out.
    fitted = model.predict(split.train) != split.train.labels
    flipped = (camp[split.train.pairs].prod(axis=1) > 0) != split.train.labels
    assert np.mean(fitted == flipped) > 0.95


@pytest.mark.parametrize("task", ["direction", "3C", "4C", "5C"])
def test_planted_flow_is_recovered(task):
    rng = np.random.default_rng(0)
    flow = np.kron([[0, 1, -1], [0, 0, 0], [0, 0, 0]], np.ones((20, 20)))
    split = split_links(flow * (rng.random((60, 60)) < 0.9), task, random_state=0)
    model = LinkPredictor(task=task, random_state=0).fit(split.observed, split.train)
    assert model.score(split.test) > 0.9
    there, home = model.predict_proba([(0, 30), (30, 0)]).to_numpy()
    assert there.sum() == pytest.approx(1)
    assert there[0] == pytest.approx(home[2 if task in ("4C", "5C") else 1])


def test_seed_blocks_units_and_pickling(random_signed, monkeypatch):
    monkeypatch.setattr(boosting, "_WORK", 11_000)  # two turns
    matrix, pairs = random_signed(directed=True), np.argwhere(np.ones((30, 30)))
    model = SignPredictor(max_queries=200, random_state=0).fit(matrix)
    chances = model.predict_proba(pairs)
    other = clone(model).set_params(random_state=1).fit(matrix)
    assert not np.allclose(other.predict_proba(pairs), chances)
    monkeypatch.setattr(boosting, "_BLOCK", 50)
    for same in pickle.loads(pickle.dumps(model)), clone(model).fit(4 * matrix):
        np.testing.assert_allclose(same.predict_proba(pairs), chances, atol=1e-5)


@pytest.mark.parametrize("task", ["sign", "5C"])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("error")
def test_a_tiny_graph_with_names_a_loop_and_an_isolated_node(task, seed):
    nodes = ["ann", "bob", "cy", "loner"]
    sources, targets = ["ann", "bob", "cy", "cy"], ["bob", "cy", "cy", "ann"]
    graph = Graph.from_edges(
        sources, targets, [1, -2, 3, 1], directed=True, nodes=nodes
    )
    model = LinkPredictor(task=task, random_state=seed).fit(graph)
    pairs = [("bob", "ann"), ("loner", "cy"), ("cy", "cy")]
    chances = np.asarray(model.predict_proba(pairs))
    assert len(chances) == 3
    assert ((chances > 0) & (chances < 0.99)).all()


def test_an_all_positive_graph_warns():
    with pytest.warns(UserWarning, match="every training pair is 'positive'"):
        model = SignPredictor().fit(np.ones((4, 4)))
    assert model.predict_proba([(0, 1)]).tolist() == [1]


def test_bad_input():
    with pytest.raises(ValueError, match="max_queries must be a positive integer"):
        SignPredictor(max_queries=0).fit([[0, 1], [-1, 0]])


def test_torch_is_not_imported():
    code = "import sys, thesislib.links.boosting; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
