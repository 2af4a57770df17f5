"""Attention and inner products on a fixed set of edges, with no vector per edge."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from thesislib.models.layers import SparseOperator, _multiply


class Pattern:
    """The positions of a sparse matrix's entries, whose values change in each epoch.

    Per-entry tensors follow ``rows`` and ``columns``, which are in CSR order.

    Examples
    --------
    >>> pattern = Pattern(sparse.csr_array([[1, 1], [0, 1]]))
    >>> pattern.attend(torch.zeros(3), torch.tensor([[2.0], [4.0]]))
    tensor([[3.],
            [4.]])
    """

    def __init__(
        self, matrix: sparse.csr_array, device: torch.device | str = "cpu"
    ) -> None:
        matrix = matrix.sorted_indices()
        numbered = sparse.csr_array(
            (np.arange(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape
        )
        operator = SparseOperator(numbered, device, torch.int32)
        self._forward, self._backward = operator.tensor, operator.transposed
        self.rows, self.columns = (
            torch.tensor(index, dtype=torch.int64, device=device)
            for index in numbered.tocoo().coords
        )

    def attend(self, scores: Tensor, x: Tensor) -> Tensor:
        """Average the rows of ``x``, weighted by each row's softmax of ``scores``."""
        return _Attend.apply(scores, x, self)

    def inner(self, z: Tensor) -> Tensor:
        """Return ``z[i] @ z[j]`` for each entry (i, j)."""
        return _Inner.apply(z, self)

    def _product(self, values: Tensor, x: Tensor, transposed: bool = False) -> Tensor:
        if transposed:
            values = values.index_select(0, self._backward.values())
        layout = self._backward if transposed else self._forward
        return _multiply(_filled(layout, values), x)

    def _sampled(self, left: Tensor, right: Tensor) -> Tensor:
        out = _filled(self._forward, left.new_zeros(len(self.rows)))
        torch.sparse.sampled_addmm(out, left, right.T, beta=0, out=out)
        return out.values()

    def _by_row(self, values: Tensor, reduce: str) -> Tensor:
        """Return each row's sum or maximum, repeated at every entry of the row."""
        offsets = self._forward.crow_indices()
        reduced = torch.segment_reduce(values, reduce, offsets=offsets, unsafe=True)
        return reduced.index_select(0, self.rows)


def _filled(layout: Tensor, values: Tensor) -> Tensor:
    indices = layout.crow_indices(), layout.col_indices()
    return torch.sparse_csr_tensor(
        *indices, values, layout.shape, device=values.device, check_invariants=False
    )


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, x: Tensor, pattern: Pattern) -> Tensor:
        weights = (scores - pattern._by_row(scores, "max")).exp_()
        weights /= pattern._by_row(weights, "sum")
        ctx.pattern = pattern
        ctx.save_for_backward(weights, x)
        return pattern._product(weights, x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        pattern, (weights, x) = ctx.pattern, ctx.saved_tensors
        pull = pattern._sampled(gradient, x).mul_(weights)
        pull.addcmul_(weights, pattern._by_row(pull, "sum"), value=-1)
        return pull, pattern._product(weights, gradient, transposed=True), None


class _Inner(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, z: Tensor, pattern: Pattern) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(z)
        return pattern._sampled(z, z).clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        product, (z,) = ctx.pattern._product, ctx.saved_tensors
        gradient = gradient.contiguous()
        return product(gradient, z) + product(gradient, z, transposed=True), None
