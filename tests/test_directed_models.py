import numpy as np
import pytest
import torch

from thesislib.generators import dsbm
from thesislib.models import signed_walks
from thesislib.models.directed import DGCN, DiGCL, DiGCN, pagerank_operator
from thesislib.models.layers import dropout
from thesislib.models.simpa import SIMPA, MixedPathNet

ADJACENCY = dsbm(30, 3, 0.6, noise=0.1, random_state=0)[0].adjacency
ADJACENCY.data = np.random.default_rng(0).uniform(0.5, 2, ADJACENCY.nnz)


@pytest.fixture
def dense(device):
    torch.manual_seed(0)
    return torch.tensor(ADJACENCY.toarray()).float().to(device), torch.randn(30, 4).to(
        device
    )


def walk(a, loop):
    a = a + loop * torch.eye(len(a)).to(a)
    return a / a.sum(1, keepdim=True)


def normalized(m):
    return m / (m.sum(1, keepdim=True) * m.sum(0)).sqrt()


def test_dimpa_is_equation_b1(dense, device):
    a, x = dense
    net = MixedPathNet(4, 3, width=5, n_hops=3, directed=True, signed=False)
    net, parts = net.to(device).eval(), []
    for i, matrix in enumerate([a, a.T]):
        weights = torch.nn.init.normal_(net.aggregators[i].friend_weights)
        mixed = sum(
            w * walk(matrix, 0.5).matrix_power(h) for h, w in enumerate(weights)
        )
        parts.append(mixed @ (x @ net.first[i].weight).relu() @ net.second[i])
    z = torch.cat(parts, 1)

    walks, hidden = signed_walks(ADJACENCY, directed=True, device=device), net.hidden(x)
    expected = (z @ net.readout + net.bias).log_softmax(1)
    torch.testing.assert_close(net(walks, hidden), expected, atol=1e-4, rtol=1e-4)
    paths = [SIMPA(3, signed=False).paths(w, np.arange(30)) for w in walks]
    torch.testing.assert_close(net.embed(paths, hidden), z, atol=1e-4, rtol=1e-4)


def test_dgcn_against_dense_products(dense, device):
    a, x = dense
    net = DGCN(ADJACENCY, x, 3).to(device).eval()
    torch.nn.init.normal_(net.biases)
    graphs = [
        a + a.T + torch.eye(30).to(a),
        a.T @ (a / a.sum(1, keepdim=True)),
        (a / a.sum(0)) @ a.T,
    ]
    for weight, bias in zip([net.first, net.second], net.biases, strict=True):
        x = torch.cat([normalized(m) @ x @ weight + bias for m in graphs], 1).relu()
    torch.testing.assert_close(net(), net.head(x).log_softmax(1))


def test_digcn_against_dense_products(dense, device):
    a, x = dense
    net, p = DiGCN(ADJACENCY, x, 3).to(device).eval(), walk(a, 1)
    near, far = (
        normalized(a.T),
        normalized((p.T @ p + p @ p.T) * (p.T @ p * (p @ p.T) > 0)),
    )
    x = net.first(torch.cat([x, near @ x, far @ x], 1))
    for block in net.blocks:
        own, first, second = block(x).chunk(3, dim=1)
        x = own + near @ first + far @ second
    torch.testing.assert_close(net(), x.log_softmax(1))


def test_the_pagerank_operator():
    p = walk(torch.tensor(ADJACENCY.toarray()), 1)
    rank = (0.9 * p + 0.1 / 30).matrix_power(200)[0].sqrt()
    half = rank[:, None] * p / rank
    expected = normalized(half + half.T)
    np.testing.assert_allclose(
        pagerank_operator(ADJACENCY, 0.1).toarray(), expected, atol=1e-6
    )


def test_digcl_embeds_a_sample_as_it_does_the_whole(dense, device):
    net, rows = DiGCL(ADJACENCY, dense[1]).to(device).eval(), torch.tensor([7, 2])
    torch.testing.assert_close(net(1, rows), net(1)[rows])
    a, b = (torch.nn.functional.normalize(net.projection(net(view))) for view in (0, 1))
    losses = []
    for x, y in [(a, b), (b, a)]:
        across, within = (x @ y.T / 0.4).exp(), (x @ x.T / 0.4).exp()
        rivals = across.sum(1) + within.sum(1) - within.diag()
        losses.append(-(across.diag() / rivals).log().mean())
    torch.testing.assert_close(net.loss(), sum(losses) / 2)


def test_dropout_keeps_the_mean(device):
    torch.manual_seed(0)
    ones = torch.ones(301, 67, device=device)
    assert dropout(ones, True).unique().tolist() == [0, 2]
    assert dropout(ones, True).mean().item() == pytest.approx(1, abs=0.03)
    assert dropout(ones, False) is ones
