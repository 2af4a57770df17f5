"""What all the estimators share, and what sets each apart."""

import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import optimize, sparse
from sklearn.base import clone
from torch_geometric.data import Data

from thesislib import Graph
from thesislib import synchronization as sync
from thesislib.generators import outlier_model
from thesislib.graph.angular import Offsets, wrap
from thesislib.metrics import angular_mse
from thesislib.synchronization.base import read_offsets
from thesislib.synchronization.baselines import SHARPNESS, corruption

ESTIMATORS = [
    sync.SpectralSync(random_state=0),
    sync.SpectralSync(normalized=False, random_state=0),
    sync.PowerSync(random_state=0),
    sync.TranSync(random_state=0),
    sync.CycleSync(random_state=0),
    sync.CycleSync(tree=True),
    sync.TrimmedSync(random_state=0),
    sync.RobustSync(random_state=0),
    sync.GNNSync(max_epochs=5, n_steps=40, device="cpu", random_state=0),
]
every = pytest.mark.parametrize("model", ESTIMATORS, ids=repr)


def error(model, graph, truth):
    return angular_mse(truth, model.fit_predict(graph))


@every
@pytest.mark.parametrize("n_nodes", [30, 150])
def test_exact_measurements_are_recovered_and_a_seed_repeats(model, n_nodes):
    graph, truth = outlier_model(n_nodes, 0.4, random_state=0)
    angles = model.fit_predict(graph)
    assert angular_mse(truth, angles) < 1e-6
    assert angles.between(0, 2 * np.pi, inclusive="left").all()
    assert clone(model).fit_predict(graph).equals(angles)


@every
def test_zeros_loops_both_directions_components_and_isolated_nodes(model):
    edges = ["ab", "ba", "bc", "ac", "cc", "cd", "xy"]
    offsets = [1, -1, 0, 1, 2, 0, 2]
    graph = sync.offset_graph(*zip(*edges, strict=True), offsets, nodes="dzabcxy")
    angles = model.fit_predict(graph)
    assert "".join(angles.index) == "dzabcxy"
    assert np.isfinite(angles["z"])
    gaps = angles[list("accx")].to_numpy() - angles[list("bbdy")].to_numpy()
    np.testing.assert_allclose(wrap(gaps), [1, 0, 0, 2], atol=1e-3)


def test_every_kind_of_input_keeps_its_zeros():
    rows, columns, offsets = [0, 1, 2], [1, 2, 3], [0.0, 1.0, 0.0]
    digraph = nx.DiGraph()
    digraph.add_weighted_edges_from(zip(rows, columns, offsets, strict=True))
    matrix = sparse.coo_array((offsets, (rows, columns)), (4, 4))
    data = Data(edge_index=torch.tensor([rows, columns]), num_nodes=4)
    data.edge_weight = torch.tensor(offsets)
    dense = np.diag([2 * np.pi, 1, 2 * np.pi], 1)
    for given in (digraph, matrix, matrix.tocsr(), data, dense):
        assert error(sync.SpectralSync(), given, [1, 1, 0, 0]) < 1e-12


def test_a_mirror_image_is_one_measurement_and_a_different_reverse_is_two():
    assert len(read_offsets([[0, 1], [-1, 0]])[1].angle) == 1
    assert error(sync.SpectralSync(), [[0, 1], [-1.2, 0]], [1.1, 0]) < 1e-12
    assert error(sync.SpectralSync(), [[0, np.pi], [np.pi, 0]], [np.pi, 0]) < 1e-12


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (Graph.from_edges("ab", "bc", [1, 2]), "undirected"),
        (nx.Graph([(0, 1, {"weight": 1})]), "undirected"),
        (nx.MultiDiGraph([(0, 1), (0, 1)]), "listed twice"),
        (sparse.coo_array(([1, 1], ([0, 0], [1, 1])), (2, 2)), "listed twice"),
        (Data(edge_index=torch.tensor([[0, 0], [1, 1]]), num_nodes=2), "listed twice"),
        (Graph.from_edges("aa", "bb", [1, 1], directed=True), "listed twice"),
        ([[0, 90], [0, 0]], "radians"),
        (np.eye(3), "empty"),
        ([[0, np.nan], [0, 0]], "NaN"),
    ],
)
def test_bad_graphs_are_named(graph, message):
    with pytest.raises(ValueError, match=message):
        sync.RobustSync().fit(graph)


@pytest.mark.parametrize("kind", [sync.SpectralSync, sync.RobustSync, sync.TrivialSync])
def test_several_groups_give_a_frame_even_on_tiny_components(kind):
    graph = sync.offset_graph("abx", "bcy", [1, 2, 3], nodes="abcxyz")
    angles = kind(3).fit_predict(graph)
    assert angles.shape == (6, 3)
    assert np.isfinite(angles).all(axis=None)
    with pytest.raises(ValueError, match="n_groups"):
        kind(0).fit(graph)


@pytest.mark.parametrize("model", ESTIMATORS[:6], ids=repr)
def test_the_hermitian_methods_ignore_the_orientation(model):
    (leaky, _), (fair, _) = (
        outlier_model(120, 0.2, noise=0.3, jitter=0.01, leak=leak, random_state=0)
        for leak in (True, False)
    )
    assert error(model, leaky, model.fit_predict(fair)) < 1e-5


@pytest.mark.parametrize("normalized", [False, True])
def test_spectral_angles_are_those_of_the_dense_eigenvectors(normalized):
    graph, _ = outlier_model(150, 0.2, noise=0.2, n_groups=2, random_state=0)
    a = graph.adjacency.toarray()
    h = np.exp(1j * (a - a.T)) * (a + a.T > 0)
    values, vectors = np.linalg.eig(h / abs(h).sum(1, keepdims=True) ** normalized)
    expected = np.angle(vectors[:, np.argsort(-values.real)[:2]])
    assert error(sync.SpectralSync(2, normalized=normalized), graph, expected) < 1e-9


def test_a_long_ring_with_a_tiny_gap_is_solved():
    nodes, truth = np.arange(3000), np.random.default_rng(0).uniform(0, 6, 3000)
    graph = sync.offset_graph(nodes, np.roll(nodes, 1), truth - np.roll(truth, 1))
    angles = sync.SpectralSync().fit_predict(graph).sort_index()
    assert angular_mse(truth, angles) < 1e-9


def test_the_power_method_ends_at_a_least_squares_solution():
    graph, truth = outlier_model(30, 0.4, jitter=0.5, random_state=0)
    offsets = read_offsets(graph)[1]
    best = optimize.minimize(lambda x: -np.cos(offsets.residuals(x)).sum(), truth).x
    assert error(sync.PowerSync(), graph, best) < 1e-8
    assert error(sync.SpectralSync(), graph, best) > 1e-5


def test_triangles_and_corruption_equal_their_definitions():
    graph, _ = outlier_model(14, 0.5, noise=0.3, random_state=0)
    offsets, a = read_offsets(graph)[1], graph.adjacency.toarray()
    joined, skew = a + a.T > 0, a - a.T
    closed = joined[:, :, None] & joined[:, None] & joined
    d = abs(wrap(skew[:, :, None] + skew + skew.T[:, None])) / np.pi
    s = np.ones_like(a)
    for beta in [0, *SHARPNESS]:
        w = closed * np.exp(-beta * (s[:, None] + s))
        s = np.where(closed.any(2), (w * d).sum(2) / w.sum(2).clip(1e-300), 1)
    assert offsets.triangles().shape[0] == closed.sum() / 6
    expected = s[offsets.source, offsets.target]
    np.testing.assert_allclose(corruption(offsets), expected, atol=1e-9)


def test_a_pair_measured_twice_is_in_twice_as_many_triangles():
    for pair in combinations(range(3), 2):
        ends = np.array([*combinations(range(3), 2), pair[::-1]]).T
        offsets = Offsets(3, *ends, 1.0 * (ends[0] - ends[1]))
        assert (offsets.triangles() @ offsets.angle).tolist() == [0, 0]


@pytest.mark.parametrize("model", ESTIMATORS[3:8], ids=repr)
def test_the_robust_methods_shrug_off_a_few_outliers(model):
    graph, truth = outlier_model(120, 0.4, noise=0.2, random_state=0)
    assert error(model, graph, truth) < error(ESTIMATORS[0], graph, truth) / 20


@pytest.mark.parametrize(
    ("p", "noise", "bound"), [(0.15, 0.8, 0.01), (0.05, 0.7, 0.25)]
)
def test_robust_sync_recovers_angles_when_most_edges_are_outliers(p, noise, bound):
    models = [outlier_model(360, p, noise=noise, random_state=s) for s in range(3)]
    assert np.mean([error(ESTIMATORS[7], *model) for model in models]) < bound


@pytest.mark.parametrize("jitter", [0.05, 0.5, 1.0])
def test_robust_sync_loses_nothing_under_gaussian_noise(jitter):
    models = [outlier_model(300, 0.06, jitter=jitter, random_state=s) for s in range(3)]
    ours, spectral = (sum(error(ESTIMATORS[i], *m) for m in models) for i in (7, 0))
    assert ours < 1.02 * spectral


def test_robust_sync_separates_groups_and_measures_the_noise():
    settings = {"noise": 0.3, "jitter": 0.05, "n_groups": 3, "random_state": 0}
    graph, truth = outlier_model(200, 0.4, **settings)
    model = sync.RobustSync(3, random_state=0).fit(graph)
    assert angular_mse(truth, model.angles_) < 0.002
    assert (model.noise_, model.jitter_) == pytest.approx((0.3, 0.05), rel=0.1)
    misfit = abs(read_offsets(graph)[1].residuals(truth.to_numpy().T)).min(axis=0)
    assert (model.groups_[misfit > 0.3] == -1).mean() > 0.99
    assert (model.groups_[misfit < 0.05] >= 0).mean() > 0.99


def test_robust_sync_uses_bunched_angles_and_knows_when_it_is_guessing():
    model = sync.RobustSync(random_state=0)
    for noise in (0.5, 0.9):
        settings = {"model": "RGGO", "angles": "normal", "random_state": 0}
        graph, truth = outlier_model(300, 0.06, noise=noise, **settings)
        assert error(model, graph, truth) < error(ESTIMATORS[0], graph, truth) / 1.5
        assert (model.evidence_ > 0) == (noise == 0.5)


def test_only_gnnsync_imports_torch():
    code = "import sys, thesislib.synchronization; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
