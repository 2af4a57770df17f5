"""Mixed-path aggregation, and the network of SSSNET and DIGRAC built on it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.graph import random_walk, split_signs
from thesislib.models.layers import (
    DropoutLayer,
    Path,
    SparseOperator,
    log_softmax,
    xavier,
)

SignedPaths = tuple[list[Path], list[Path]]


class SignedWalks(NamedTuple):
    """One step along positive edges, and one along negative edges."""

    positive: SparseOperator
    negative: SparseOperator


def signed_walks(
    adjacency: sparse.csr_array,
    *,
    directed: bool = False,
    self_loop: float = 0.5,
    device: torch.device | str = "cpu",
    dtype: torch.dtype = torch.float32,
) -> list[SignedWalks]:
    r"""Row-normalise :math:`A^+ + \tau I` and :math:`A^-`, once for each direction.

    An undirected graph has one direction. A directed one has two: along the edges,
    then against them.
    """
    walks = []
    for matrix in [adjacency, adjacency.T.tocsr()] if directed else [adjacency]:
        positive, negative = split_signs(matrix)
        steps = random_walk(positive, self_loop), random_walk(negative)
        walks.append(SignedWalks(*(SparseOperator(s, device, dtype) for s in steps)))
    return walks


def power_series(step: SparseOperator, terms: Sequence[Tensor]) -> Tensor:
    """Return the sum of ``step**a @ terms[a]``, by Horner's rule."""
    total = terms[-1]
    for term in reversed(terms[:-1]):
        total = term + step @ total
    return total


class SIMPA(nn.Module):
    r"""Signed mixed-path aggregation in one direction (He, section 2.3.3).

    .. math::
        Z^+ = \sum_{a \le h} \omega_a W_+^a H^+, \qquad
        Z^- = \sum_{a + b < h} \omega_{ab} W_+^a W_- W_+^b H^-

    Parameters
    ----------
    n_hops : int
        The longest path, h.
    balance_theory : bool
        Also count an enemy's enemy as a friend: add :math:`\omega W_-^2 H^+` to
        :math:`Z^+`. This is the variant of the thesis's ablation.
    signed : bool
        False leaves out :math:`Z^-`. That is DIMPA (He, appendix B.1).
    """

    def __init__(
        self, n_hops: int = 2, *, balance_theory: bool = False, signed: bool = True
    ) -> None:
        super().__init__()
        self.n_hops, self.balance_theory = n_hops, balance_theory
        self.friend_weights = nn.Parameter(torch.ones(n_hops + 1 + balance_theory))
        self.enemy_hops = []
        if signed:
            self.enemy_hops = [(a, b) for b in range(n_hops) for a in range(n_hops - b)]
            self.enemy_weights = nn.Parameter(torch.ones(len(self.enemy_hops)))

    def paths(self, walks: SignedWalks, rows: np.ndarray) -> SignedPaths:
        """Return the friendly and the hostile paths from the nodes in ``rows``."""
        p, n = walks
        friends = [[p] * a for a in range(self.n_hops + 1)]
        if self.balance_theory:
            friends.append([n, n])
        enemies = [[*[p] * a, n, *[p] * b] for a, b in self.enemy_hops]
        return (
            [Path(steps, rows, like=p) for steps in friends],
            [Path(steps, rows, like=p) for steps in enemies],
        )

    def forward(
        self, paths: SignedPaths, friendly: Tensor, hostile: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        """Return :math:`Z^+` and :math:`Z^-`, given :math:`H^+` and :math:`H^-`."""
        friends = torch.stack([path @ friendly for path in paths[0]])
        positive = torch.tensordot(self.friend_weights, friends, 1)
        if hostile is None:
            return (positive,)
        enemies = torch.stack([path @ hostile for path in paths[1]])
        return positive, torch.tensordot(self.enemy_weights, enemies, 1)

    def summed(
        self, walks: SignedWalks, friendly: Tensor, hostile: Tensor | None = None
    ) -> Tensor:
        """Return :math:`Z^+ + Z^-` at all nodes; the paths share their products."""
        p, n = walks
        weights = self.friend_weights.unbind()
        terms = [weight * friendly for weight in weights[: self.n_hops + 1]]
        if hostile is None:
            return power_series(p, terms)
        if self.balance_theory:
            terms[0] = terms[0] + weights[-1] * (n @ (n @ friendly))
        reached = [hostile]
        while len(reached) < self.n_hops:
            reached.append(p @ reached[-1])
        inner: dict[int, Tensor] = {}
        for (a, b), weight in zip(self.enemy_hops, self.enemy_weights, strict=True):
            inner[a] = inner[a].addcmul(weight, reached[b]) if b else weight * hostile
        for a, term in inner.items():
            terms[a] = terms[a] + n @ term
        return power_series(p, terms)


class MixedPathNet(nn.Module):
    """An MLP on each branch, mixed-path aggregation, and a linear read-out.

    Each direction has a friend branch and, if ``signed``, an enemy branch. SSSNET's
    network is signed; DIGRAC's is directed and not signed. Everything after the ReLU
    is linear, so ``forward`` applies the read-out first and propagates ``n_clusters``
    columns, in place of ``width`` for each branch.
    """

    aggregators: Any  # a ModuleList of SIMPA, which torch cannot express as a type

    def __init__(
        self,
        n_features: int,
        n_clusters: int,
        *,
        width: int = 32,
        n_hops: int = 2,
        directed: bool = False,
        signed: bool = True,
        balance_theory: bool = False,
    ) -> None:
        super().__init__()
        n_branches = (1 + directed) * (1 + signed)
        self.sides = [
            slice(i, i + 1 + signed) for i in range(0, n_branches, 1 + signed)
        ]
        self.first = nn.ModuleList(
            DropoutLayer(n_features, width) for _ in range(n_branches)
        )
        self.second = xavier(n_branches, width, width)
        self.readout = xavier(n_branches * width, n_clusters)
        self.bias = nn.Parameter(torch.zeros(n_clusters))
        self.aggregators = nn.ModuleList(
            SIMPA(n_hops, balance_theory=balance_theory, signed=signed)
            for _ in self.sides
        )

    def hidden(self, features: Tensor) -> list[Tensor]:
        """Return each branch's activations, of shape (n_nodes, width)."""
        return [layer(features) for layer in self.first]

    def forward(self, walks: list[SignedWalks], hidden: list[Tensor]) -> Tensor:
        """Return log-probabilities of shape (n_nodes, n_clusters)."""
        heads = self.second @ self.readout.view(*self.second.shape[:2], -1)
        scores = [x @ head for x, head in zip(hidden, heads, strict=True)]
        logits: Tensor = self.bias
        for i, simpa in enumerate(self.aggregators):
            logits = logits + simpa.summed(walks[i], *scores[self.sides[i]])
        return log_softmax(logits)

    def embed(self, paths: list[SignedPaths], hidden: list[Tensor]) -> Tensor:
        """Return rows of the embedding Z, with ``width`` columns for each branch."""
        parts: list[Tensor] = []
        for i, simpa in enumerate(self.aggregators):
            parts += simpa(paths[i], *hidden[self.sides[i]])
        return torch.cat([z @ w for z, w in zip(parts, self.second, strict=True)], 1)
