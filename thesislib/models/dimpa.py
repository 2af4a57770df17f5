"""DIMPA as an encoder, on which GNNRank and GNNSync put their heads."""

import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.graph import random_walk
from thesislib.models.layers import DropoutLayer, SparseOperator, xavier
from thesislib.models.simpa import power_series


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
        self.features = features
        self.first = DropoutLayer(features.shape[1], width, n_branches=2)
        self.second = xavier(2, width, width)
        self.hop_weights = nn.Parameter(torch.ones(n_hops + 1, 2, 1, 1))

    def forward(self, readout: Tensor | None = None) -> Tensor:
        """Return Z, of shape (n_nodes, 2 × width), or else ``Z @ readout``.

        Everything after the ReLU is linear, so a read-out is applied first, and only
        its columns are propagated.
        """
        weights = self.second
        if readout is not None:
            weights = weights @ readout.view(*weights.shape[:2], -1)
        terms = self.hop_weights * (self.first(self.features) @ weights)
        z = power_series(self.step, terms.flatten(1, 2).unbind()).view(terms.shape[1:])
        return z.transpose(0, 1).flatten(1) if readout is None else z.sum(0)
