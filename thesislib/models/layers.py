"""Fast forms of the two steps that dominate a graph network's epoch."""

import warnings
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn


class SparseOperator:
    """A fixed sparse matrix: ``operator @ x`` is differentiable in ``x``.

    It is held as CSR with 32-bit indices, and so is its transpose, which torch
    would otherwise rebuild in every backward pass.

    Examples
    --------
    >>> SparseOperator(sparse.csr_array([[0, 2], [1, 0]])) @ torch.eye(2)
    tensor([[0., 2.],
            [1., 0.]])
    """

    def __init__(
        self,
        matrix: sparse.csr_array,
        device: torch.device | str = "cpu",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.matrix, self.device, self.dtype = matrix, device, dtype
        self.tensor = self._to_torch(matrix)

    @cached_property
    def transposed(self) -> Tensor:
        """The transpose, built on first use."""
        return self._to_torch(self.matrix.T)

    def _to_torch(self, matrix: sparse.sparray) -> Tensor:
        matrix = matrix.tocsr().sorted_indices()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            return torch.sparse_csr_tensor(
                torch.tensor(matrix.indptr, dtype=torch.int32),
                torch.tensor(matrix.indices, dtype=torch.int32),
                torch.tensor(matrix.data, dtype=self.dtype),
                matrix.shape,
                device=self.device,
                check_invariants=False,
            )

    def __deepcopy__(self, memo: Any) -> "SparseOperator":
        return self  # it never changes, and torch cannot copy a CSR tensor

    def __matmul__(self, x: Tensor) -> Tensor:
        return _Product.apply(x, self) if x.requires_grad else _multiply(self.tensor, x)


def _multiply(matrix: Tensor, x: Tensor) -> Tensor:
    # With beta=0 the output needs no zeroing, which `matrix @ x` spends time on.
    out = x.new_empty(matrix.shape[0], x.shape[1])
    return torch.addmm(out, matrix, x.contiguous(), beta=0, out=out)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, operator: SparseOperator) -> Tensor:
        ctx.operator = operator
        return _multiply(operator.tensor, x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _multiply(ctx.operator.transposed, gradient), None


class Path:
    """Chosen rows of a product of operators, applied as ``path @ x``.

    Leading factors are multiplied out for as long as that saves work, as it does
    when the rows are few. No operators give those rows of the identity.
    """

    def __init__(
        self, steps: Sequence[SparseOperator], rows: np.ndarray, like: SparseOperator
    ) -> None:
        rest = list(steps)
        head = sparse.eye_array(like.matrix.shape[0], format="csr")[rows]
        while rest:
            step = rest[0].matrix
            filled = np.diff(step.indptr)[head.indices].sum()
            if min(filled, len(rows) * step.shape[1]) > head.nnz + step.nnz:
                break
            head, rest = head @ step, rest[1:]
        self.factors = [SparseOperator(head, like.device, like.dtype), *rest]

    def __matmul__(self, x: Tensor) -> Tensor:
        for factor in reversed(self.factors):
            x = factor @ x
        return x


class DropoutLayer(nn.Module):
    """A bias-free linear map, ReLU and dropout with probability ½, in few passes.

    With ``n_branches`` it is that many layers, stacked along a new first axis.
    """

    def __init__(self, n_inputs: int, width: int, n_branches: int = 0) -> None:
        super().__init__()
        self.weight = xavier(*[n_branches] * bool(n_branches), n_inputs, width)

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return (features @ self.weight).relu_()
        x = features @ (2 * self.weight)
        # Autograd need not see the mask: ReLU passes no gradient to a zeroed entry.
        x.detach().mul_(_dropout_mask(x, 1))
        return x.relu_()


def dropout(x: Tensor, training: bool) -> Tensor:
    """In training, zero each entry with probability ½ and double the others."""
    return x * _dropout_mask(x, 2) if training else x


def _dropout_mask(x: Tensor, scale: int) -> Tensor:
    # One random bit for each entry, where torch would draw a whole float.
    words = torch.empty(-(-x.numel() // 64), dtype=torch.int64, device=x.device)
    random_bytes = words.random_(-(2**63), None).view(torch.uint8).int()
    bits = _bits(scale, x.device, x.dtype).index_select(0, random_bytes)
    return bits.view(-1)[: x.numel()].view(x.shape)


@cache
def _bits(scale: int, device: torch.device, dtype: torch.dtype) -> Tensor:
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
    return torch.tensor(scale * bits, dtype=dtype, device=device)


def log_softmax(logits: Tensor) -> Tensor:
    """Normalise each row; along a short last axis torch would not vectorise it."""
    return logits.T.contiguous().log_softmax(dim=0).T


def xavier(*shape: int) -> nn.Parameter:
    """Return a matrix, or a stack of them, drawn Xavier-uniform with gain √2."""
    bound = (12 / (shape[-2] + shape[-1])) ** 0.5
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))
