import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from torch.nn.functional import leaky_relu, logsigmoid

from thesislib.graph import Graph
from thesislib.links import embeddings
from thesislib.links.embeddings import (
    EMBEDDING_METHODS,
    EmbeddingLinkPredictor,
    build_network,
    classify_endpoints,
    learn_embedding,
)
from thesislib.links.features import edge_signs
from thesislib.models.signed_embeddings import balance
from thesislib.models.signed_embeddings.pattern import Pattern
from thesislib.splits import Queries, split_links

N, WIDTH = 14, 4


@pytest.fixture
def build(random_signed, device):
    """Make a network with random weights, and its dense positive and negative parts."""

    def make(method):
        dense = random_signed(N, directed=True, density=0.3).toarray()
        dense[-1] = dense[:, -1] = 0  # an isolated node
        signs = edge_signs(sparse.csr_array(dense))
        torch.manual_seed(0)
        x = torch.randn(N, WIDTH, dtype=torch.float64, device=device)
        network = build_network(signs, method, x)
        for parameter in network.parameters():
            parameter.data.normal_(std=0.4)
        dense = x.new_tensor(signs.toarray())
        return network, x, dense.relu(), (-dense).relu()

    return make


def assert_same(network, ours, dense):
    """Compare two results, and their gradients in every parameter."""
    torch.testing.assert_close(ours, dense)
    probe, parameters = torch.randn_like(ours), list(network.parameters())
    gradients = [
        torch.autograd.grad(y, parameters, probe, materialize_grads=True)
        for y in (ours, dense)
    ]
    torch.testing.assert_close(*gradients)


def softmax(scores, mask):
    return scores.masked_fill(mask == 0, -torch.inf).softmax(dim=1)


def with_loops(mask):
    return mask + torch.eye(N).to(mask)


def dense_motif_layer(layer, x, masks):
    heads = [x]
    for k, mask in enumerate(masks):
        h = x @ layer.weights[k]
        asking, heard = layer.attention[:, k] @ h.T
        weights = softmax(leaky_relu(asking[:, None] + heard, 0.2), with_loops(mask))
        heads.append(weights @ h + layer.biases[k])
    return layer.last(layer.merge(torch.cat(heads, 1)).tanh())


def test_attention_survives_huge_scores(device):
    pattern = Pattern(sparse.csr_array([[1, 1], [1, 1]]), device)
    scores = torch.tensor([1e4, 0, -1e4, -1e4], device=device)
    x = torch.tensor([[2.0], [4.0]], device=device)
    assert pattern.attend(scores, x).tolist() == [[2], [3]]


def test_sgcn_equals_its_dense_form(build):
    net, x, p, n = build("SGCN")
    friends, enemies = (m.T / m.sum(0).clamp(min=1)[:, None] for m in (p, n))
    b = net.first[0](torch.cat([friends @ x, x], 1)).tanh()
    u = net.first[1](torch.cat([enemies @ x, x], 1)).tanh()
    states = [
        net.second[0](torch.cat([friends @ b, enemies @ u, b], 1)),
        net.second[1](torch.cat([friends @ u, enemies @ b, u], 1)),
    ]
    assert_same(net, net(), torch.cat(states, 1).tanh())


def test_snea_equals_its_dense_form(build):
    net, _, p, n = build("SNEA")

    def state(layer, inputs, masks):
        hs = [layer.linear(x) for x in inputs]
        grids = [torch.cat(torch.broadcast_tensors(h[None], h[:, None]), 2) for h in hs]
        scores = layer.score(torch.cat(grids, 1))[..., 0].tanh()
        return (softmax(scores, torch.cat(masks, 1)) @ torch.cat(hs)).tanh()

    b = state(net.first[0], [net.features], [with_loops(p.T)])
    u = state(net.first[1], [net.features], [with_loops(n.T)])
    masks = [with_loops(p.T), n.T]
    states = [state(net.second[0], [b, u], masks), state(net.second[1], [u, b], masks)]
    assert_same(net, net(), net.last(torch.cat(states, 1)).tanh())


def test_balance_loss_equals_its_formula(build):
    net, _, p, n = build("SGCN")
    objective, drawn = net.objective, []

    def strangers(i):
        drawn.append((i, balance.BalanceLoss.strangers(objective, i)))
        return drawn[-1][1]

    objective.strangers = strangers
    ours, z = net.loss(), net()
    assert not any((p + n)[i, k].any() for i, k in drawn)
    grid = torch.cat(torch.broadcast_tensors(z[:, None], z[None]), 2)
    surprise = -objective.classifier(grid).log_softmax(dim=2)
    distance = (z[:, None] - z).square().sum(dim=2)
    friends, enemies = p.nonzero(as_tuple=True), n.nonzero(as_tuple=True)
    groups = friends, enemies, drawn[2]
    entropy = sum(surprise[pairs][:, k].mean() for k, pairs in enumerate(groups)) / 3
    near = (distance[friends] - distance[drawn[0]]).relu().mean()
    far = (distance[drawn[1]] - distance[enemies]).relu().mean()
    assert_same(net, ours, entropy + 5 * (near + far))


def test_sigat_equals_its_dense_form(build):
    net, _, p, n = build("SiGAT")
    ties, masks = [p, n, p.T, n.T], []
    for part in p, n:
        masks += [part, part.T, part + part.T]
        masks += [(part * (a @ b.T)).T for a in ties for b in ties]
    assert len(masks) == 38
    z = dense_motif_layer(net.layers[0], net.features, masks)
    ratio = float(p.sum() / n.sum())
    loss = -(p * logsigmoid(z @ z.T) + ratio * n * logsigmoid(-z @ z.T)).sum()
    assert_same(net, net.loss(), loss)


def test_sdgnn_equals_its_dense_form(build):
    net, _, p, n = build("SDGNN")
    z = net.features
    for layer in net.layers:
        z = dense_motif_layer(layer, z, [p, p.T, n, n.T])
    s, s_other, f, f_other = net.readout(z).T
    gap, f = s.sigmoid()[:, None] - s_other.sigmoid(), f[:, None] + f_other
    sign = -p * logsigmoid(z @ z.T) - n * logsigmoid(-z @ z.T)
    direction = p * (gap + 0.5).relu() ** 2 + n * (0.5 - gap).relu() ** 2
    friendly = p @ p + p @ p.T + n @ n.T + n.T @ n.T + p.T @ p + n.T @ n
    hostile = p @ n + n @ p + n @ p.T + p.T @ n.T + n.T @ p.T + p.T @ n
    triangle = -p * friendly * logsigmoid(f) - n * hostile * logsigmoid(-f)
    assert_same(net, net.loss(), (sign + 5 * direction + triangle).sum())


@pytest.mark.parametrize("method", EMBEDDING_METHODS)
def test_distrusted_nodes_are_found(method, device):
    rng = np.random.default_rng(0)
    ratings = (rng.random((80, 80)) < 0.15) * np.repeat([1, -1], [60, 20])
    split = split_links(ratings, "sign", random_state=0)
    model = EmbeddingLinkPredictor(method, max_epochs=40, device=device, random_state=0)
    chances = model.fit(split.observed).predict_proba(split.test)
    assert roc_auc_score(split.test.labels, chances) > 0.95
    assert model.embedding_.shape == (80, 20)


@pytest.mark.parametrize("method", EMBEDDING_METHODS)
def test_only_the_seed_and_the_signs_matter(method, random_signed):
    weights = random_signed(directed=True)
    first, again, other = (
        learn_embedding(a, method, max_epochs=3, device="cpu", random_state=seed)
        for a, seed in [(weights, 0), (edge_signs(weights), 0), (weights, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("method", EMBEDDING_METHODS)
@pytest.mark.parametrize("matrix", [np.ones((3, 3)), [[0, -1], [0, 0]]])
def test_tiny_graphs_of_one_sign(method, matrix, device):
    z = learn_embedding(Graph(matrix), method, max_epochs=3, device=device)
    assert z.shape == (len(matrix), 20)
    assert np.isfinite(z).all()


def test_classifier_is_logistic_regression_on_both_ends(monkeypatch):
    rng = np.random.default_rng(0)
    z, pairs = rng.normal(size=(50, 2)), rng.integers(50, size=(8000, 2))
    x = np.c_[z[pairs[:, 0]], z[pairs[:, 1]]]
    labels = 2 * (x[:, 0] - x[:, 3] > rng.logistic(size=len(x)))  # two of four classes
    expected = LogisticRegression().fit(x, labels).predict_proba(x)
    ours = classify_endpoints(z, Queries(pairs, labels), pairs, "4C")
    np.testing.assert_allclose(ours[:, [0, 2]], expected, atol=1e-6)
    assert not ours[:, [1, 3]].any()
    monkeypatch.setattr(embeddings, "MAX_QUERIES", 4000)
    sampled = classify_endpoints(z, Queries(pairs, labels), pairs, "4C")
    assert 0 < abs(sampled - ours).mean() < 0.02


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (np.ones((2, 2)), {"method": "GCN"}, "method must be one of"),
        (np.ones((2, 2)), {"method": "SGCN", "n_components": 3}, "even"),
        (np.ones((2, 2)), {"method": "SiGAT", "max_epochs": 0}, "max_epochs"),
        (np.eye(2), {"method": "SiGAT"}, "the graph is empty"),
    ],
)
def test_bad_input(matrix, options, message):
    with pytest.raises(ValueError, match=message):
        learn_embedding(matrix, **options)
