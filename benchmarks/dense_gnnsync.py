"""GNNSync as the thesis writes it, on n × n matrices: a baseline and a test oracle.

Whatever does not depend on the weights is computed once.
"""

import math

import torch
from torch import nn


def distance(x):
    return torch.minimum(x % math.tau, -x % math.tau)


class DenseGNNSync(nn.Module):
    """Shares the weights of ``network``; ``forward()`` returns the angles."""

    def __init__(self, network, adjacency):
        super().__init__()
        self.network, self.a = network, adjacency
        self.edges = adjacency != 0
        self.joined = self.edges | self.edges.T
        self.h = torch.exp(1j * (adjacency - adjacency.T)) * self.joined
        looped = [m + 0.5 * torch.eye(len(m)) for m in (adjacency, adjacency.T)]
        self.walks = [(m / m.sum(1, keepdim=True)).contiguous() for m in looped]
        upper = self.joined.triu()
        self.triangles = (upper[:, :, None] & upper & upper[:, None]).nonzero().T

    def forward(self):
        net, dimpa, halves = self.network, self.network.encoder, []
        for side, walk in enumerate(self.walks):
            x = (dimpa.features @ dimpa.first.weight[side]).relu()
            x = nn.functional.dropout(x, 0.5, self.training) @ dimpa.second[side]
            z = dimpa.hop_weights[0, side] * x
            for weight in dimpa.hop_weights[1:, side]:
                x = walk @ x
                z = z + weight * x
            halves.append(z)
        blocks = torch.cat(halves, 1).chunk(len(net.bias), 1)
        scores = [z @ a for z, a in zip(blocks, net.readout, strict=True)]
        first = math.tau * (torch.cat(scores, 1).T + net.bias).sigmoid()
        groups = self.residuals(first).argmin(0) if net.separate else None
        angles = []
        for group, y in enumerate(first):
            h = self.h * self.within(groups, group) if net.separate else self.h
            for alpha in net.alphas:
                z = torch.exp(1j * y)[:, None]  # as a column it multiplies faster
                y = (alpha * z + h @ z).angle()[:, 0] % math.tau
            angles.append(y)
        return torch.stack(angles)

    def residuals(self, angles):
        t = (angles[:, :, None] - angles[:, None]) % math.tau
        return distance(t - self.a) * self.edges

    def within(self, groups, group):
        own = self.edges & (groups == group)
        return own | own.T

    def loss(self, cycle=False):
        each = self.residuals(self())
        m, groups = each.min(0) if len(each) > 1 else (each[0], 0)
        if not cycle:
            return m.sum() / self.edges.sum()
        trusted = self.a / (1 + m)
        trusted = trusted * (self.a.sum() / trusted.sum())
        skew, (i, j, q), total = (trusted - trusted.T) % math.tau, self.triangles, 0
        errors = distance(skew[i, j] + skew[j, q] + skew[q, i])
        for group in range(len(each)):
            own = self.within(groups, group)
            total = total + (errors * (own[i, j] & own[j, q] & own[q, i])).mean()
        return total / len(each)
