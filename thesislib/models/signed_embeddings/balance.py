"""SGCN and SNEA: a balanced and an unbalanced state for each node."""

import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.graph import random_walk, split_signs
from thesislib.models.layers import SparseOperator
from thesislib.models.signed_embeddings.pattern import Pattern


class BalanceLoss(nn.Module):
    r"""Classify pairs, and put friends nearer than strangers, and enemies farther.

    .. math::
        \tfrac13 (\ell_+ + \ell_- + \ell_0) + \lambda \Big(
        \operatorname*{mean}_{A_{ij} > 0} [d_{ij} - d_{ik}]_+ +
        \operatorname*{mean}_{A_{ij} < 0} [d_{ik} - d_{ij}]_+ \Big)

    Each :math:`\ell` is the mean cross-entropy of a linear classifier of
    :math:`[z_i, z_j]`, on the positive edges, the negative edges and sampled non-edges.
    :math:`d_{ij} = \|z_i - z_j\|^2`, and k is a random node to which i has no edge.
    """

    def __init__(
        self, signs: sparse.csr_array, width: int, weight: float, device: torch.device
    ) -> None:
        super().__init__()
        self.weight, self.n_nodes = weight, signs.shape[0]
        self.classifier = nn.Linear(2 * width, 3)
        edges = signs.sorted_indices().tocoo()
        ends = torch.stack(
            [torch.tensor(i, device=device) for i in edges.coords]
        ).long()
        self.keys = ends[0] * self.n_nodes + ends[1]
        self.edges = [ends[:, torch.tensor(edges.data == sign)] for sign in (1, -1)]

    def strangers(self, sources: Tensor) -> Tensor:
        """Draw for each source a node to which it has no edge, if one can be found."""
        targets = torch.empty_like(sources)
        left = torch.arange(len(sources), device=sources.device)
        for _ in range(10):
            targets[left] = drawn = torch.randint_like(left, self.n_nodes)
            keys = sources[left] * self.n_nodes + drawn
            found = torch.searchsorted(self.keys, keys).clamp_(max=len(self.keys) - 1)
            if not len(left := left[self.keys[found] == keys]):
                break
        return targets

    def forward(self, z: Tensor) -> Tensor:
        # Scores are per node and then gathered; classes come first, for a fast softmax.
        left, right = self.classifier.weight.chunk(2, dim=1)
        left, right = left @ z.T + self.classifier.bias[:, None], right @ z.T

        def entropy(i: Tensor, j: Tensor, label: int) -> Tensor:
            logits = left.gather(1, i.expand(3, -1)) + right.gather(1, j.expand(3, -1))
            return -logits.log_softmax(dim=0)[label].mean() / 3

        total = z.new_zeros(())
        for label, (i, j) in enumerate(self.edges):
            if len(i):
                z_i, z_j, z_k = (_rows(z, v) for v in (i, j, self.strangers(i)))
                gap = ((z_j - z_k) * (z_j + z_k - 2 * z_i)).sum(dim=1)  # d_ij - d_ik
                hinge = (-gap if label else gap).relu().mean()
                total = total + entropy(i, j, label) + self.weight * hinge
        i = torch.randint_like(self.keys, self.n_nodes)
        return total + entropy(i, self.strangers(i), 2)


def _rows(z: Tensor, index: Tensor) -> Tensor:
    # The backward pass of gather is several times faster than that of z[index].
    return z.gather(0, index[:, None].expand(-1, z.shape[1]))


class SGCN(nn.Module):
    r"""The signed graph convolutional network, in two layers.

    Friends pass on the same state and enemies the opposite one. With :math:`M_\pm` the
    mean over a node's positive or negative in-neighbours, and biases left out,

    .. math::
        B' &= \tanh([M_+ X, X] W_1), & B &= \tanh([M_+ B', M_- U', B'] W_3), \\
        U' &= \tanh([M_- X, X] W_2), & U &= \tanh([M_+ U', M_- B', U'] W_4).

    The embedding is :math:`[B, U]`. The features X stay fixed, and the loss is
    :class:`BalanceLoss` with :math:`\lambda = 5`.
    """

    def __init__(self, signs: sparse.csr_array, features: Tensor) -> None:
        super().__init__()
        width, device = features.shape[1], features.device
        self.means = [
            SparseOperator(random_walk(part), device, features.dtype)
            for part in split_signs(signs.T.tocsr())
        ]
        self.inputs = [torch.cat([mean @ features, features], 1) for mean in self.means]
        self.first = nn.ModuleList(nn.Linear(2 * width, width // 2) for _ in "BU")
        self.second = nn.ModuleList(nn.Linear(3 * width // 2, width // 2) for _ in "BU")
        self.objective = BalanceLoss(signs, width, 5.0, device)

    def forward(self) -> Tensor:
        states = [f(x).tanh() for f, x in zip(self.first, self.inputs, strict=True)]
        friends, enemies = self.means
        outputs = [
            layer(torch.cat([friends @ own, enemies @ other, own], 1))
            for layer, own, other in zip(self.second, states, states[::-1], strict=True)
        ]
        return torch.cat(outputs, 1).tanh()

    def loss(self) -> Tensor:
        return self.objective(self())


class StateAttention(nn.Module):
    r"""One SNEA state: :math:`\tanh \sum_j \alpha_{ij} h_j`, where h is linear in x.

    :math:`\alpha_{ij}` is the softmax over j of :math:`\tanh(a^\top [h_j, h_i] + b)`.
    When ``x`` stacks two states, :math:`h_i` is read from the same one as :math:`h_j`.
    """

    def __init__(
        self, pattern: Pattern, n_nodes: int, n_inputs: int, width: int
    ) -> None:
        super().__init__()
        self.pattern = pattern
        self.askers = pattern.rows + pattern.columns // n_nodes * n_nodes
        self.linear, self.score = nn.Linear(n_inputs, width), nn.Linear(2 * width, 1)
        nn.init.xavier_normal_(self.score.weight)

    def forward(self, x: Tensor) -> Tensor:
        h = self.linear(x)
        heard, asking = self.score.weight.view(2, -1) @ h.T + self.score.bias / 2
        scores = heard.gather(0, self.pattern.columns) + asking.gather(0, self.askers)
        return self.pattern.attend(scores.tanh_(), h).tanh()


class SNEA(nn.Module):
    r"""SGCN's scheme with attention in place of means, and a final tanh layer.

    In the first layer a node's balanced state attends to itself and its positive
    in-neighbours, and its unbalanced state to itself and its negative ones. In the
    second, each state attends to the same state of itself and its friends, and to the
    opposite state of its enemies. The features are trained too, and the loss is
    :class:`BalanceLoss` with :math:`\lambda = 4`.

    PyGSD 1.2.0 documents this layer, but applies the attention weights to the node's
    own state, so that no neighbour's state reaches it. We sum the neighbours' states.
    """

    def __init__(self, signs: sparse.csr_array, features: Tensor) -> None:
        super().__init__()
        (n, width), device = features.shape, features.device
        friends, enemies = split_signs(signs.T.tocsr())
        loops = sparse.eye_array(n, format="csr")
        self.features = nn.Parameter(features.clone())
        self.first = nn.ModuleList(
            StateAttention(Pattern(part + loops, device), n, width, width // 2)
            for part in (friends, enemies)
        )
        both = Pattern(sparse.hstack([friends + loops, enemies], "csr"), device)
        self.second = nn.ModuleList(
            StateAttention(both, n, width // 2, width // 2) for _ in "BU"
        )
        self.last = nn.Linear(width, width)
        self.objective = BalanceLoss(signs, width, 4.0, device)

    def forward(self) -> Tensor:
        b, u = (layer(self.features) for layer in self.first)
        b, u = self.second[0](torch.cat([b, u])), self.second[1](torch.cat([u, b]))
        return self.last(torch.cat([b, u], 1)).tanh()

    def loss(self) -> Tensor:
        return self.objective(self())
