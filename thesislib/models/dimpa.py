"""DIMPA as an encoder, on which GNNRank and GNNSync put their heads."""

from typing import Any

import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.graph import random_walk
from thesislib.models.layers import (
    DropoutLayer,
    SparseOperator,
    _multiply,
    dropout,
    xavier,
)


class DIMPA(nn.Module):
    r"""An MLP and :math:`\sum_a \omega_a W^a H`, along the edges and against them.

    It is built on one graph and its features, so ``forward`` needs neither. Both
    directions are one block-diagonal operator, which halves the number of calls.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Non-negative weights.
    features : tensor of shape (n_nodes, n_features)
        Its device and type are the model's.
    width : int
        The channels of each direction.
    n_hops : int
    self_loop : float
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        features: Tensor,
        width: int,
        *,
        n_hops: int = 2,
        self_loop: float = 0.5,
    ) -> None:
        super().__init__()
        walks = [random_walk(m, self_loop) for m in (adjacency, adjacency.T.tocsr())]
        self.step = SparseOperator(
            sparse.block_diag(walks, format="csr"), features.device, features.dtype
        )
        self.features, self.inputs = features, features.T.repeat(2, 1, 1)
        self.first = DropoutLayer(features.shape[1], width, n_branches=2)
        self.second = xavier(2, width, width)
        self.hop_weights = nn.Parameter(torch.ones(n_hops + 1, 2, 1, 1))

    def forward(self, readout: Tensor | None = None) -> Tensor:
        """Return Z, of shape (n_nodes, 2 × width), or else ``Z @ readout``.

        Everything after the ReLU is linear, so a read-out is applied first, and only
        its columns are propagated.
        """
        return _Encode.apply(
            self.first.weight, self.second, self.hop_weights, readout, self
        )


class _Encode(torch.autograd.Function):
    """All of DIMPA as one node: on a small graph, autograd costs more than the sums.

    The nodes lie along the last axis, which suits products with few channels.
    """

    @staticmethod
    def forward(
        ctx: Any,
        first: Tensor,
        second: Tensor,
        hops: Tensor,
        readout: Tensor | None,
        dimpa: DIMPA,
    ) -> Tensor:
        hidden = first.mT.bmm(dimpa.inputs)
        gate = dropout(hidden.sign().relu_(), dimpa.training)
        last = None if readout is None else readout.view(*second.shape[:2], -1)
        weights = second if last is None else second.bmm(last)
        powers = [weights.mT.bmm(hidden.mul_(gate))]
        for _ in range(len(hops) - 1):
            powers.append(_hop(dimpa.step.tensor, powers[-1]))
        stacked = torch.stack(powers)
        ctx.dimpa, ctx.shape = dimpa, None if readout is None else readout.shape
        ctx.save_for_backward(hidden, gate, second, last, weights, hops, stacked)
        if readout is None:
            return (hops * stacked).sum(0).flatten(0, 1).T
        return (hops * stacked).sum((0, 1)).T

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        hidden, gate, second, last, weights, hops, powers = ctx.saved_tensors
        gradient = gradient.T.reshape(-1, *powers.shape[2:])
        of_hops = (powers * gradient).sum((2, 3), keepdim=True)
        *terms, total = (hops * gradient).unbind()
        for term in reversed(terms):
            total = _hop(ctx.dimpa.step.transposed, total).add_(term)
        of_first = ctx.dimpa.inputs.bmm(weights.bmm(total).mul_(gate).mT)
        of_weights = hidden.bmm(total.mT)
        if last is None:
            return of_first, of_weights, of_hops, None, None
        of_readout = second.mT.bmm(of_weights).view(ctx.shape)
        return of_first, of_weights.bmm(last.mT), of_hops, of_readout, None


def _hop(matrix: Tensor, x: Tensor) -> Tensor:
    if x.shape[1] == 1:
        return matrix.mv(x.view(-1)).view_as(x)
    return _multiply(matrix, x.mT.flatten(0, 1)).view(x.mT.shape).mT
