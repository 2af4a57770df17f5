"""Chebyshev filters in a Hermitian Laplacian: MagNet, MSGNN and SigMaNet's encoder."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.models.layers import SparseOperator


def chebyshev_operator(
    laplacian: sparse.csr_array,
    *,
    largest: float = 2.0,
    device: torch.device | str = "cpu",
    dtype: torch.dtype = torch.float32,
) -> SparseOperator:
    r"""Return :math:`\tilde L = 2 L / \lambda_\max - I`, as a real matrix of order 2n.

    Rows 2j and 2j + 1 of what it multiplies are the real and imaginary parts at node
    j. ``largest`` is :math:`\lambda_\max`; 2 bounds it for a normalised Laplacian.
    """
    scaled = 2 / largest * laplacian - sparse.eye_array(laplacian.shape[0])
    real_form = sparse.csr_array(
        sparse.kron(scaled.real, [[1, 0], [0, 1]], format="csr")
        + sparse.kron(scaled.imag, [[0, -1], [1, 0]], format="csr")
    )
    real_form.data[abs(real_form.data) < 1e-15] = 0  # cos(π/2), as rounded
    real_form.eliminate_zeros()
    return SparseOperator(real_form, device, dtype)


class _ComplexReLU(torch.autograd.Function):
    """Keep the entries whose real part is not negative, in place."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        parts = x.view(-1, 2, x.shape[1])
        # A mask of floats multiplies several times faster than one of booleans.
        ctx.mask = torch.ge(parts[:, :1], 0, out=x.new_empty(parts[:, :1].shape))
        parts.mul_(ctx.mask)
        ctx.mark_dirty(x)
        return x

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return (gradient.reshape(len(ctx.mask), 2, -1) * ctx.mask).view(gradient.shape)


class MagneticNet(nn.Module):
    r"""Layers of complex Chebyshev filters (He, equations 4.5 and 4.6).

    .. math:: X' = \sigma\Big(\sum_{k \le K} T_k(\tilde L) X W_k + (1 + i) b\Big)

    The weights are real, and σ keeps an entry unless its real part is negative. The
    operator decides which network this is: a magnetic Laplacian gives MagNet on an
    unsigned graph and MSGNN on a signed one; the sign-magnetic one gives SigMaNet.

    Parameters
    ----------
    n_features, width, n_layers : int
    order : int
        The filters' degree K: how many hops one layer reaches.
    activation : bool
        False leaves out σ, and so makes the network linear.

    Examples
    --------
    >>> from thesislib.graph.magnetic import magnetic_laplacian
    >>> laplacian = magnetic_laplacian(sparse.csr_array([[0, 1], [0, 0]]), 0.25)
    >>> operator, net = chebyshev_operator(laplacian), MagneticNet(2, width=3)
    >>> net(operator, net.inputs(operator, torch.eye(2))).shape
    torch.Size([2, 6])
    """

    def __init__(
        self,
        n_features: int,
        *,
        width: int = 16,
        n_layers: int = 2,
        order: int = 1,
        activation: bool = True,
    ) -> None:
        super().__init__()
        self.order, self.activation = order, activation
        self.weights = nn.ParameterList(
            torch.empty(order + 1, a, b).uniform_(-1, 1) * np.sqrt(6 / (a + b))
            for a, b in pairwise([n_features, *[width] * n_layers])
        )
        self.biases = nn.ParameterList(torch.zeros(width) for _ in range(n_layers))

    def _terms(self, operator: SparseOperator, x: Tensor) -> list[Tensor]:
        terms = [x, operator @ x]
        while len(terms) <= self.order:
            terms.append(2 * (operator @ terms[-1]) - terms[-2])
        return terms[: self.order + 1]

    def inputs(self, operator: SparseOperator, features: Tensor) -> Tensor:
        """Propagate the features, times 1 + i, for the first layer. Do this once."""
        return torch.cat(self._terms(operator, features.repeat_interleave(2, 0)), 1)

    def forward(self, operator: SparseOperator, inputs: Tensor) -> Tensor:
        """Return the real parts, then the imaginary, of shape (n_nodes, 2 * width)."""
        x = inputs
        for i, (weights, bias) in enumerate(
            zip(self.weights, self.biases, strict=True)
        ):
            if i == 0:
                x = torch.addmm(bias, x, weights.flatten(0, 1))
            else:
                (own, *terms), (first, *others) = self._terms(operator, x), weights
                x = torch.addmm(bias, own, first)
                for term, weight in zip(terms, others, strict=True):
                    x.addmm_(term, weight)
            if self.activation:
                x = _ComplexReLU.apply(x)
        return x.view(len(x) // 2, -1)
