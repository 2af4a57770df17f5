"""Networks for directed graphs against which He compares DIGRAC.

Each is built on one graph and its features, so ``forward`` takes no input.
"""

from itertools import pairwise

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from thesislib.graph import random_walk, symmetric_normalize, symmetrize
from thesislib.graph.operators import diagonal, directed_normalize
from thesislib.models.layers import SparseOperator, dropout, log_softmax, xavier
from thesislib.models.magnetic import MagneticNet


class MagneticClassifier(nn.Module):
    """A ``MagneticNet``, dropout and a linear read-out: MagNet, MSGNN or SigMaNet.

    ``operator`` comes from ``chebyshev_operator``, and ``options`` go to the encoder.
    """

    def __init__(
        self, operator: SparseOperator, features: Tensor, n_classes: int, **options: int
    ) -> None:
        super().__init__()
        self.operator = operator
        self.encoder = MagneticNet(features.shape[1], **options)  # type: ignore[arg-type]
        self.inputs = self.encoder.inputs(operator, features)
        self.head = nn.Linear(2 * len(self.encoder.biases[-1]), n_classes)

    def embed(self) -> Tensor:
        """Return the real and the imaginary parts of the last layer."""
        return self.encoder(self.operator, self.inputs)

    def forward(self, embedding: Tensor | None = None) -> Tensor:
        """Return log-probabilities of shape (n_nodes, n_classes)."""
        embedding = self.embed() if embedding is None else embedding
        return log_softmax(self.head(dropout(embedding, self.training)))


class DGCN(nn.Module):
    r"""Two layers, each convolving on three graphs with shared weights.

    They are the symmetrised graph, :math:`A^\top D_o^{-1} A`, which joins nodes with a
    common source, and :math:`A D_i^{-1} A^\top`. The last two are applied as factors.
    """

    def __init__(
        self, adjacency: sparse.csr_array, features: Tensor, n_classes: int
    ) -> None:
        super().__init__()
        width, loops = 32, sparse.eye_array(adjacency.shape[0])
        chains = [[symmetric_normalize(2 * symmetrize(adjacency) + loops)]]
        for half in map(directed_normalize, [adjacency.T.tocsr(), adjacency]):
            chains.append([half.T, half])
        self.chains = [[SparseOperator(m, features.device) for m in c] for c in chains]
        self.inputs = self._convolve(features)
        self.first = xavier(features.shape[1], width)
        self.second = xavier(3 * width, width)
        self.biases = nn.Parameter(torch.zeros(2, width))
        self.head = nn.Linear(3 * width, n_classes)

    def _convolve(self, x: Tensor) -> Tensor:
        """Return the three convolutions, of shape (n_nodes, 3, width)."""
        (joined,), *factored = self.chains
        return torch.stack([joined @ x, *(b @ (a @ x) for a, b in factored)], dim=1)

    def forward(self) -> Tensor:
        """Return log-probabilities of shape (n_nodes, n_classes)."""
        x = (self.inputs @ self.first + self.biases[0]).relu_().flatten(1)
        x = (self._convolve(x @ self.second) + self.biases[1]).relu_().flatten(1)
        return log_softmax(self.head(dropout(x, self.training)))


class InceptionBlocks(nn.Module):
    r"""Blocks :math:`X W_0 + \hat A^\top X W_1 + S_2 X W_2 + b` of the given widths.

    :math:`\hat A` is scaled by its degrees. With P the walk on A + I, :math:`S_2` is
    :math:`P^\top P + P P^\top` where both are non-zero, normalised. Dropout between
    the blocks is the only non-linear step.
    """

    def __init__(
        self, adjacency: sparse.csr_array, features: Tensor, widths: list[int]
    ) -> None:
        super().__init__()
        walk = random_walk(adjacency, self_loop=1)
        into, out = sparse.csr_array(walk.T @ walk), walk @ walk.T
        second = symmetric_normalize(into * out.sign() + out * into.sign())
        matrices = directed_normalize(adjacency.T.tocsr()), second
        self.operators = [
            SparseOperator(m, features.device, features.dtype) for m in matrices
        ]
        self.inputs = torch.cat([features, *(m @ features for m in self.operators)], 1)
        self.first = nn.Linear(self.inputs.shape[1], widths[0])
        self.blocks = nn.ModuleList(nn.Linear(a, 3 * b) for a, b in pairwise(widths))

    def forward(self) -> Tensor:
        """Return the last block's output, with a row for each node."""
        x = self.first(self.inputs)
        for block in self.blocks:
            x, near, far = block(dropout(x, self.training)).chunk(3, dim=1)
            x = x + self.operators[0] @ near + self.operators[1] @ far
        return x


class DiGCN(InceptionBlocks):
    """Three inception blocks, the last with a column for each class."""

    def __init__(
        self, adjacency: sparse.csr_array, features: Tensor, n_classes: int
    ) -> None:
        super().__init__(adjacency, features, [32, 32, n_classes])

    def forward(self) -> Tensor:
        """Return log-probabilities of shape (n_nodes, n_classes)."""
        return log_softmax(super().forward())


def pagerank_operator(adjacency: sparse.csr_array, teleport: float) -> sparse.csr_array:
    r"""Return the symmetric part of :math:`\Pi^{1/2} P \Pi^{-1/2}`, normalised.

    P is the walk on A + I, and Π holds its PageRank.
    """
    walk = random_walk(adjacency, self_loop=1)
    rank = np.ones(walk.shape[0])
    for _ in range(int(-14 / np.log(1 - teleport)) + 1):  # to an error of e⁻¹⁴
        rank = teleport + (1 - teleport) * (rank @ walk)
    matrix = symmetrize(diagonal(np.sqrt(rank)) @ walk @ diagonal(1 / np.sqrt(rank)))
    return symmetric_normalize(matrix)


class DiGCL(nn.Module):
    """A two-layer GCN that learns without labels, by contrasting two views.

    The views are ``pagerank_operator`` with teleports of 0.1 and 0.9, and drop 30% and
    40% of the features. Each call of ``loss`` contrasts a sample of 256 nodes.
    """

    def __init__(self, adjacency: sparse.csr_array, features: Tensor) -> None:
        super().__init__()
        self.views = [
            SparseOperator(pagerank_operator(adjacency, teleport), features.device)
            for teleport in (0.1, 0.9)
        ]
        self.inputs = [view @ features for view in self.views]
        self.first, self.second = nn.Linear(features.shape[1], 128), nn.Linear(128, 64)
        self.projection = nn.Sequential(nn.Linear(64, 32), nn.ELU(), nn.Linear(32, 64))

    def forward(self, view: int = 0, rows: Tensor | None = None) -> Tensor:
        """Return the embeddings of all nodes, or of some, in one of the views."""
        x = self.inputs[view]
        if self.training:
            x = x * (torch.rand_like(x[0]) >= (0.3, 0.4)[view])
        if rows is None:
            return self.second(self.views[view] @ self.first(x).relu_()).relu_()
        # Only the chosen rows' neighbours need the first layer.
        block = self.views[view].matrix[rows.cpu().numpy()]
        used, block.indices = np.unique(block.indices, return_inverse=True)
        block.resize(len(rows), len(used))
        return self.second(
            SparseOperator(block, x.device) @ self.first(x[used]).relu_()
        ).relu_()

    def loss(self) -> Tensor:
        """Return the cross-entropy of finding each node's twin in the other view."""
        rows = torch.randperm(len(self.inputs[0]))[:256]
        a, b = (functional.normalize(self.projection(self(i, rows))) for i in (0, 1))
        twins, itself = torch.arange(len(a), device=a.device), torch.eye(len(a)).to(a)
        losses = [
            functional.cross_entropy(
                torch.cat([x @ y.T, x @ x.T - 99 * itself], 1) / 0.4, twins
            )
            for x, y in [(a, b), (b, a)]
        ]
        return (losses[0] + losses[1]) / 2
