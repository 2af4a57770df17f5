"""SiGAT and SDGNN: attention over several signed, directed neighbourhoods."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_, softplus

from thesislib.graph import split_signs
from thesislib.models.signed_embeddings.pattern import Pattern

# For a positive and a negative edge, the triads that count towards SDGNN's triangle
# loss. Both axes are (to +, to -, from +, from -): the source's tie, then the target's.
_SUPPORTING = np.array(
    [
        [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1]],
        [[0, 0, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 0, 0]],
    ]
)


class Neighbourhoods:
    """Several loop-free neighbourhoods of each node, stacked into one pattern.

    Row i of a matrix lists i's neighbours, and i itself is added. Empty rows are left
    out: most nodes take part in few motifs.
    """

    def __init__(
        self, matrices: Sequence[sparse.csr_array], device: torch.device | str = "cpu"
    ) -> None:
        n = matrices[0].shape[0]
        loops = sparse.eye_array(n, format="csr")
        nodes = [np.flatnonzero(np.diff(matrix.indptr)) for matrix in matrices]
        blocks = [(m + loops)[rows] for m, rows in zip(matrices, nodes, strict=True)]
        self.pattern = Pattern(sparse.vstack(blocks, "csr"), device)
        self.sizes = [len(rows) for rows in nodes]
        self.nodes = torch.tensor(np.concatenate(nodes), device=device)
        # Positions in a flattened table of scores, of shape (len(matrices), n).
        starts = np.repeat(n * np.arange(len(nodes)), self.sizes)
        start = torch.tensor(starts, device=device)[self.pattern.rows]
        self.asking = start + self.nodes[self.pattern.rows]
        self.heard = start + self.pattern.columns


class MotifLayer(nn.Module):
    r"""One graph attention head for each neighbourhood, merged by a two-layer MLP.

    .. math::
        h_i^k = \sum_{j \in N_k(i) \cup \{i\}} \alpha_{ij}^k W_k x_j + b_k, \qquad
        x_i' = \operatorname{MLP}([x_i, h_i^1, \dots, h_i^K]),

    where :math:`\alpha_{ij}^k` is the softmax over j of
    :math:`\operatorname{LeakyReLU}(a_k^\top [W_k x_i, W_k x_j])`.
    """

    def __init__(self, neighbourhoods: Neighbourhoods, width: int) -> None:
        super().__init__()
        self.neighbourhoods, k = neighbourhoods, len(neighbourhoods.sizes)
        self.weights = _uniform((k, width, width), 2 * width)
        self.attention = _uniform((2, k, width), 1 + width)
        self.biases = nn.Parameter(torch.zeros(k, width))
        self.merge, self.last = (
            nn.Linear((k + 1) * width, width),
            nn.Linear(width, width),
        )
        for layer in (self.merge, self.last):
            nn.init.kaiming_normal_(layer.weight)

    def forward(self, x: Tensor) -> Tensor:
        near, width = self.neighbourhoods, x.shape[1]
        asking, heard = torch.einsum("kio,ako->aki", self.weights, self.attention)
        scores = (asking @ x.T).view(-1).gather(0, near.asking)
        scores = scores + (heard @ x.T).view(-1).gather(0, near.heard)
        means = near.pattern.attend(leaky_relu_(scores, 0.2), x)
        # Up to the tanh all is linear. So first let every head return the node itself,
        # as it does where there are no neighbours, and then correct the other rows.
        merge = self.merge.weight.T.reshape(-1, width, width)
        maps = self.weights @ merge[1:]
        bias = self.merge.bias + torch.einsum("ki,kio->o", self.biases, merge[1:])
        hidden = torch.addmm(bias, x, merge[0] + maps.sum(dim=0))
        nodes = near.nodes[:, None].expand(-1, width)
        shifts = (means - x.gather(0, nodes)).split(near.sizes)
        changes = torch.cat([s @ m for s, m in zip(shifts, maps, strict=True)])
        return self.last(hidden.scatter_add_(0, nodes, changes).tanh_())


def _uniform(shape: tuple[int, ...], fans: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) * (6 / fans) ** 0.5)


class _MotifNet(nn.Module):
    """Trained features, motif layers, and the edges on which the losses are summed."""

    def __init__(
        self,
        signs: sparse.csr_array,
        features: Tensor,
        matrices: Sequence[sparse.csr_array],
        n_layers: int,
    ) -> None:
        super().__init__()
        self.features = nn.Parameter(features.clone())
        near = Neighbourhoods(matrices, features.device)
        self.layers = nn.Sequential(
            *(MotifLayer(near, features.shape[1]) for _ in range(n_layers))
        )
        self.edges = Pattern(signs, features.device)
        self.signs = features.new_tensor(signs.sorted_indices().data)

    def forward(self) -> Tensor:
        return self.layers(self.features)

    def sign_losses(self, z: Tensor) -> Tensor:
        return softplus(-self.signs * self.edges.inner(z))


class SiGAT(_MotifNet):
    r"""The signed graph attention network: one :class:`MotifLayer` with 38 heads.

    For each sign there are the out-neighbours, the in-neighbours, their union, and the
    in-neighbours whose edge closes a triad of each of 16 types. The loss is

    .. math:: -\sum_{A_{ij} \ne 0} c_{ij} \log \sigma(A_{ij} z_i^\top z_j),

    where c is 1 on positive edges, and gives the negative ones as much weight in all.
    ``triads`` holds each edge's counts, in CSR order, with shape (n_edges, 4, 4).
    """

    def __init__(
        self, signs: sparse.csr_array, features: Tensor, triads: np.ndarray
    ) -> None:
        edges = signs.sorted_indices().tocoo()
        matrices = []
        for sign, part in zip((1, -1), split_signs(signs), strict=True):
            matrices += [part, part.T.tocsr(), part + part.T]
            for closed in triads.reshape(-1, 16).T > 0:
                kept = closed & (edges.data == sign)
                entries = np.ones(kept.sum()), (edges.col[kept], edges.row[kept])
                matrices.append(sparse.csr_array(entries, signs.shape))
        super().__init__(signs, features, matrices, n_layers=1)
        n_positive, n_negative = (max((edges.data == s).sum(), 1) for s in (1, -1))
        self.costs = torch.where(self.signs > 0, 1.0, float(n_positive / n_negative))

    def loss(self) -> Tensor:
        return (self.costs * self.sign_losses(self())).sum()


class SDGNN(_MotifNet):
    r"""The signed directed GNN: two :class:`MotifLayer` s, with four heads each.

    The heads are the positive and negative out- and in-neighbours. The loss sums a sign
    term, five times a direction term, and a triangle term over the edges:

    .. math::
        -\log \sigma(A_{ij} z_i^\top z_j) + 5 [\tfrac12 + A_{ij} (s_i - s'_j)]_+^2
        - t_{ij} \log \sigma(A_{ij} f(z_i, z_j)).

    The statuses s and s' are logistic in z, f is linear, and :math:`t_{ij}` counts the
    triads, of six types for each sign, that support the edge's sign. ``triads`` is as
    for :class:`SiGAT`.
    """

    def __init__(
        self, signs: sparse.csr_array, features: Tensor, triads: np.ndarray
    ) -> None:
        matrices = [m for part in split_signs(signs) for m in (part, part.T.tocsr())]
        super().__init__(signs, features, matrices, n_layers=2)
        support = np.einsum("eab,sab->se", triads, _SUPPORTING)
        self.support = torch.where(self.signs > 0, *features.new_tensor(support))
        self.readout = nn.Linear(features.shape[1], 4)  # s, s' and the halves of f

    def loss(self) -> Tensor:
        z, i, j = self(), self.edges.rows, self.edges.columns
        s, s_other, f, f_other = self.readout(z).T.contiguous()
        gap = s.sigmoid().gather(0, i) - s_other.sigmoid().gather(0, j)
        direction = (0.5 + self.signs * gap).relu().square()
        triangle = softplus(-self.signs * (f.gather(0, i) + f_other.gather(0, j)))
        return (self.sign_losses(z) + 5 * direction + self.support * triangle).sum()
