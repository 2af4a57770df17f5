"""GNNSync's network and losses (He, sections 6.4 and 6.5), computed on the edges."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.graph.angular import TURN, Offsets
from thesislib.models.dimpa import DIMPA
from thesislib.models.layers import SparseOperator


class GNNSyncNet(nn.Module):
    r"""DIMPA, a sigmoid for each group, and Γ projected steps (He, algorithm 3).

    .. math:: r^{(0)} = 2\pi\, \sigma(Z a + b), \qquad
        r \leftarrow \arg\big(\alpha e^{\mathrm i r} + H e^{\mathrm i r}\big)

    ``forward()`` returns angles of shape (n_groups, n_nodes). The options are those of
    ``GNNSync``, and the device and type are those of ``features``.
    """

    def __init__(
        self,
        offsets: Offsets,
        features: Tensor,
        n_groups: int = 1,
        *,
        width: int = 8,
        n_hops: int = 2,
        n_steps: int = 5,
        train_alpha: bool = False,
        separate: bool = False,
    ) -> None:
        super().__init__()
        if n_steps < 0:
            raise ValueError("n_steps must not be negative")
        self.offsets, self.separate = offsets, separate
        adjacency = offsets.matrix(offsets.angle)
        self.encoder = DIMPA(adjacency, features, n_groups * width, n_hops=n_hops)
        bound = (2 * width) ** -0.5
        self.readout = nn.Parameter(torch.empty(n_groups, 2 * width, 1))
        self.bias = nn.Parameter(torch.empty(n_groups, 1))
        for weights in (self.readout, self.bias):
            nn.init.uniform_(weights, -bound, bound)
        self.own_columns = torch.eye(n_groups)[:, None].to(features)
        alphas = features.new_ones(n_steps)
        self.alphas = nn.Parameter(alphas) if train_alpha else alphas
        self.hermitian = self._operator(np.ones((n_groups, 1)))
        self.to(features)

    def _operator(self, weights: np.ndarray) -> SparseOperator:
        """Give each group a block, as a product with one long vector is the fastest."""
        blocks = sparse.block_diag([self.offsets.hermitian(w) for w in weights], "csr")
        return SparseOperator(
            blocks, self.alphas.device, self.alphas.dtype.to_complex()
        )

    def forward(self) -> Tensor:
        readout: Tensor = self.readout
        hermitian = self.hermitian
        if len(readout) > 1:
            readout = readout * self.own_columns
        scores = self.encoder(readout)
        if self.separate:
            first = TURN * (scores.T + self.bias).sigmoid().numpy(force=True)
            groups = abs(self.offsets.residuals(first)).argmin(axis=0)
            hermitian = self._operator(np.eye(len(first))[:, groups])
        return _Head.apply(scores, self.bias, self.alphas, hermitian.tensor)


class _Head(torch.autograd.Function):
    """The sigmoid and the steps. H is Hermitian, so it carries the gradient too."""

    @staticmethod
    def forward(
        ctx: Any, scores: Tensor, bias: Tensor, alphas: Tensor, hermitian: Tensor
    ) -> Tensor:
        turns = (scores.T + bias).sigmoid_()
        angles = turns.reshape(-1) * TURN
        z = torch.complex(angles.cos(), angles.sin())
        ctx.hermitian, ctx.slope, ctx.path = hermitian, (turns, angles), []
        for alpha in (max(alpha, 0) for alpha in alphas.tolist()):
            pull = torch.addmv(z, hermitian, z, beta=alpha)
            ctx.path.append((alpha, z, pull))
            z = pull.sgn()
        return z.angle().view_as(turns)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        flat = gradient.reshape(-1)
        of_alphas: list[Tensor] = []
        for alpha, z, pull in reversed(ctx.path):
            back = flat.div(pull).conj_physical_()
            if ctx.needs_input_grad[2]:
                of_alphas.insert(0, torch.vdot(back, z).imag.nan_to_num(0, 0, 0))
            flat = torch.addmv(back, ctx.hermitian, back, beta=alpha).div_(z).real
        turns, angles = ctx.slope
        # Where the pulls cancel there is no direction, and so no gradient.
        grown = (flat * angles).nan_to_num_(0, 0, 0).view_as(turns)
        of_scores = grown.addcmul(grown, turns, value=-1)
        of_alpha = torch.stack(of_alphas) if of_alphas else None
        return of_scores.T, of_scores.sum(1, keepdim=True), of_alpha, None


class _Distances(torch.autograd.Function):
    """How far each entry of ``operator @ x - target`` is from a multiple of 2π."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, operator: SparseOperator, target: Tensor
    ) -> Tensor:
        gaps = torch.addmv(target, operator.tensor, x.reshape(-1), beta=-1)
        gaps.sub_(gaps.mul(1 / TURN).round_(), alpha=TURN)
        ctx.operator, ctx.gaps, ctx.shape = operator, gaps, x.shape
        return gaps.abs()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        pulls = ctx.gaps.sign().mul_(gradient)
        return torch.mv(ctx.operator.transposed, pulls).view(ctx.shape), None, None


class SyncLoss:
    r"""A weighted sum of GNNSync's two losses, as its released code defines them.

    An edge's residual :math:`M_{ij}` is its distance from the group that fits it best.
    The *upset* loss is the mean residual. The *cycle* loss divides each offset by
    :math:`1 + M_{ij}`, restores their sum, and then measures how far the triangles
    within one group are from closing; it divides by k and by the number of all
    triangles.

    Examples
    --------
    >>> edge = Offsets(2, np.array([0]), np.array([1]), np.array([0.5]))
    >>> SyncLoss(edge)(torch.tensor([[2.0, 1.0]]))
    tensor(0.5000)
    """

    def __init__(
        self,
        offsets: Offsets,
        n_groups: int = 1,
        upset_weight: float = 1.0,
        cycle_weight: float = 0.0,
        device: torch.device | str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        if min(upset_weight, cycle_weight) < 0 or not upset_weight + cycle_weight > 0:
            raise ValueError("the losses' weights must not be negative, or both zero")
        self.cycle_weight, self.n_groups = cycle_weight, n_groups
        nodes = sparse.eye_array(offsets.n_nodes, format="csr")
        differences = [nodes[offsets.source] - nodes[offsets.target]] * n_groups
        self.across = SparseOperator(sparse.block_diag(differences), device, dtype)
        self.measured = torch.tensor(offsets.angle, dtype=dtype, device=device)
        self.shares = torch.full_like(self.measured, upset_weight / len(offsets.angle))
        self.targets = self.measured.repeat(n_groups)
        if cycle_weight:
            triangles = offsets.triangles()
            if not triangles.nnz:
                raise ValueError(
                    "the cycle loss needs a triangle, and the graph has none"
                )
            self.around = SparseOperator(triangles, device, dtype)
            # g + k g' − (k + 1) g'' is zero only if all three groups are the same.
            test = triangles.copy()
            test.data = np.tile([1, n_groups, -n_groups - 1], triangles.shape[0])
            self.mixed = SparseOperator(test, device, dtype).tensor

    def __call__(self, angles: Tensor) -> Tensor:
        errors = _Distances.apply(angles, self.across, self.targets)
        if self.n_groups > 1:
            errors, groups = errors.view(self.n_groups, -1).min(dim=0)
        loss = errors.dot(self.shares)
        if not self.cycle_weight:
            return loss
        trusted = self.measured / (1 + errors)
        trusted = trusted * (self.measured.sum() / trusted.sum().clamp(min=1e-30))
        gaps = _Distances.apply(trusted, self.around, trusted.new_zeros(1))
        if self.n_groups > 1:
            gaps = gaps * torch.mv(self.mixed, groups.to(gaps)).eq_(0)
        return loss + gaps.sum() * (self.cycle_weight / self.n_groups / len(gaps))
