"""Differentiable losses. Each builds what it needs once, and is then called."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from thesislib.graph import degrees, split_signs, symmetrize
from thesislib.graph.operators import diagonal
from thesislib.imbalance import check_objective, pair_imbalances, pair_weights
from thesislib.models import SparseOperator


def _induced(adjacency: sparse.csr_array, nodes: np.ndarray | None) -> sparse.csr_array:
    if nodes is None:
        return adjacency
    mask = diagonal(nodes.astype(float))
    return mask @ adjacency @ mask


class BalancedCutLoss:
    r"""The probabilistic balanced normalised cut, or PBNC (He, equation 2.2).

    .. math:: \sum_k \frac{q_k^\top (D^+ - A) q_k}{q_k^\top \bar D q_k + 10^{-6}}

    Call it on probabilities of shape (n_nodes, n_clusters).

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
    nodes : boolean array of shape (n_nodes,), optional
        Score only the subgraph that these nodes induce.

    Examples
    --------
    >>> enemies = sparse.csr_array([[0, -1], [-1, 0]])
    >>> float(BalancedCutLoss(enemies)(torch.eye(2)))
    0.0
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        nodes: np.ndarray | None = None,
        *,
        device: torch.device | str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        adjacency = _induced(adjacency, nodes)
        unhappy = diagonal(degrees(split_signs(adjacency)[0])) - symmetrize(adjacency)
        self.unhappy = SparseOperator(unhappy, device, dtype)
        self.degrees = torch.tensor(degrees(adjacency), dtype=dtype, device=device)

    def __call__(self, probabilities: Tensor) -> Tensor:
        # For a symmetric M the gradient of qᵀMq is 2Mq, which is already at hand.
        fixed = probabilities.detach().T
        pull = (self.unhappy @ fixed.T).T.contiguous()
        columns = probabilities.T
        cut = ((2 * columns - fixed) * pull).sum(dim=1)
        return (cut / (columns.square() @ self.degrees + 1e-6)).sum()


class ImbalanceLoss:
    r"""One less a flow imbalance score of soft clusters (He, equation 3.3).

    Call it on probabilities :math:`P` of shape (n_nodes, n_clusters). All twelve
    scores follow from the one small matrix :math:`P^\top A P`. Which pairs count is
    decided afresh in each call, and is a constant to the gradient.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Non-negative weights.
    nodes : boolean array of shape (n_nodes,), optional
        Score only the subgraph that these nodes induce.
    n_pairs, normalization, selection
        As in ``thesislib.imbalance.imbalance``.

    Examples
    --------
    >>> one_way = sparse.csr_array([[0, 3], [1, 0]])
    >>> float(ImbalanceLoss(one_way)(torch.eye(2)))
    0.5
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        nodes: np.ndarray | None = None,
        *,
        n_pairs: int | None = None,
        normalization: str = "vol_sum",
        selection: str = "sort",
        device: torch.device | str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        check_objective(n_pairs, normalization, selection)
        self.adjacency = SparseOperator(_induced(adjacency, nodes), device, dtype)
        self.n_pairs, self.selection = n_pairs, selection
        self.normalization = normalization

    def __call__(self, probabilities: Tensor) -> Tensor:
        flows = probabilities.T @ (self.adjacency @ probabilities)
        scores = pair_imbalances(flows, self.normalization, torch)
        fixed = (tensor.detach().cpu().numpy() for tensor in (flows, scores))
        weights = pair_weights(*fixed, n_pairs=self.n_pairs, selection=self.selection)
        return 1 - (scores * scores.new_tensor(weights)).sum()


def cross_entropy(log_probabilities: Tensor, labels: Tensor) -> Tensor:
    """Return the mean negative log-probability of the labels; -1 is skipped."""
    return functional.nll_loss(log_probabilities, labels, ignore_index=-1)


class TripletLoss:
    r"""Draw embeddings of one class together, and those of two classes apart.

    .. math:: \operatorname{mean}\,
        \max(0, \cos(z_i, z_k) - \cos(z_i, z_j) + \alpha)

    Node j is in the class of the anchor i, and k is not. He's equation 2.3 prints
    the two cosines the other way round. Each call draws new triplets, with
    replacement and equally many for each class.

    Parameters
    ----------
    labels : array of shape (n_labelled,)
        The class of each row of the embeddings. There must be at least two.
    n_triplets : int
    margin : float
    """

    def __init__(
        self,
        labels: np.ndarray,
        *,
        n_triplets: int = 10_000,
        margin: float = 0.0,
        device: torch.device | str = "cpu",
    ) -> None:
        sizes = np.unique(labels, return_counts=True)[1]
        if len(sizes) < 2:
            raise ValueError("the triplet loss needs labels of at least two classes")
        starts = np.cumsum(sizes) - sizes
        self.margin = margin
        self.shape = (3, len(sizes), max(1, n_triplets // len(sizes)))
        # Rows sorted by class, twice over: a class and the rest are both ranges.
        order = np.tile(np.argsort(labels, kind="stable"), 2)
        self.order, self.starts, self.lengths = (
            torch.tensor(np.array(values), device=device)
            for values in (
                order,
                [starts, starts, starts + sizes],
                [sizes, sizes, len(labels) - sizes],
            )
        )

    def sample(self) -> Tensor:
        """Return the anchors, their classmates and the outsiders, as three rows."""
        uniform = torch.rand(self.shape, device=self.order.device)
        offsets = (uniform * self.lengths[..., None]).long()
        return self.order.take(self.starts[..., None] + offsets).view(3, -1)

    def __call__(self, embeddings: Tensor) -> Tensor:
        unit = functional.normalize(embeddings)
        anchors, inside, outside = self.sample()
        if len(unit) ** 2 < 16 * len(anchors):  # few rows: all cosines cost less
            cosines, rows = unit @ unit.T, anchors * len(unit)
            gaps = cosines.take(rows + outside) - cosines.take(rows + inside)
        else:
            gaps = torch.linalg.vecdot(
                unit.index_select(0, anchors),
                unit.index_select(0, outside) - unit.index_select(0, inside),
            )
        return (gaps + self.margin).relu().mean()
