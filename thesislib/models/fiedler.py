"""Steps towards the Fiedler vector of a Gaussian similarity, with their gradients.

The similarity of n points has no sparse or low-rank form, so a product with it takes
time n². It is made in tiles, of one triangle only, and need not be stored.
"""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

TILE = 512  # a tile fits in a core's cache; a GPU prefers fewer, larger ones
KEPT_POINTS = 6000  # up to this many the tiles are kept, in at most 80 MB

TileFunction = Callable[[slice, slice], Tensor]


class Similarity:
    r""":math:`S_{ij} = \exp(-\|x_i - x_j\|^2)`, and its Laplacian as an operator."""

    def __init__(self, points: Tensor) -> None:
        x = points - points.mean(0)  # for accuracy: distances do not change
        norms, self.ones = (x * x).sum(1, keepdim=True), torch.ones_like(x[:, :1])
        self.left = torch.cat([x, self.ones, norms], 1)
        self.right = torch.cat([2 * x, -norms, -self.ones], 1)
        size = TILE * (8 if x.is_cuda else 1)
        self.spans = [slice(start, start + size) for start in range(0, len(x), size)]
        self.kept: list[tuple[slice, slice, Tensor]] = []
        if len(x) <= KEPT_POINTS:
            self.kept = list(self.tiles())
        self.degrees = self.times(self.ones[:, 0])

    def tiles(self) -> Iterator[tuple[slice, slice, Tensor]]:
        """Yield the rows, the columns and the entries of each upper tile."""
        yield from self.kept
        for i, j in combinations_with_replacement([] if self.kept else self.spans, 2):
            # Denormal numbers would slow every later product.
            yield i, j, (self.left[i] @ self.right[j].T).clamp_(-40, 0).exp_()

    def times(self, vector: Tensor) -> Tensor:
        """Return ``S @ vector``."""
        if len(self.kept) == 1:
            return self.kept[0][2] @ vector
        product = torch.zeros_like(vector)
        for i, j, tile in self.tiles():
            product[i].addmv_(tile, vector[j])
            if i != j:
                product[j].addmv_(tile.T, vector[i])
        return product

    def laplacian(self, vector: Tensor) -> Tensor:
        """Return ``L @ vector``."""
        return self.degrees * vector - self.times(vector)

    def gradient(self, weights: Callable[[slice, slice, Tensor], Tensor]) -> Tensor:
        r"""Return the gradient of :math:`\sum_{i<j} W_{ij} S_{ij}` for the points.

        ``weights`` returns a fresh tile of the symmetric W, given that of S.
        """
        lifted = self.left[:, :-1]  # its column of ones gives the row sums
        sums = lifted.new_zeros(lifted.shape)
        for i, j, tile in self.tiles():
            weighted = weights(i, j, tile).mul_(tile)
            sums[i].addmm_(weighted, lifted[j])
            if i != j:
                sums[j].addmm_(weighted.T, lifted[i])
        return 2 * (sums[:, :-1] - sums[:, -1:] * lifted[:, :-1])


def fiedler_steps(points: Tensor, start: Tensor, rates: Tensor) -> Tensor:
    r"""Return the unit vector that He's algorithm 1 reaches from ``start``.

    For each α in ``rates``, :math:`r \leftarrow r - 2 \alpha L r / n`, and r is centred
    and scaled. The algorithm's rotation Q is not needed: it is orthogonal, and L keeps
    a centred vector centred. All three arguments get gradients.

    Examples
    --------
    >>> line, start = torch.arange(4.0)[:, None], torch.tensor([0.0, 1, 0, 0])
    >>> fiedler_steps(line, start, torch.ones(60)).round(decimals=2)
    tensor([ 0.6600,  0.2600, -0.2600, -0.6600])
    """
    reached = _Steps.apply(points, start, rates * (2 / len(start)))
    return functional.normalize(reached, dim=0)


class _Steps(torch.autograd.Function):
    """The scalings count as constants, which the caller's last one makes exact."""

    @staticmethod
    def forward(ctx: Any, points: Tensor, vector: Tensor, rates: Tensor) -> Tensor:
        ctx.similarity, ctx.steps = Similarity(points), []
        for rate in rates.tolist():
            vector = vector - vector.mean()
            scale = 1 / max(vector.norm().item(), 1e-20)
            pull = ctx.similarity.laplacian(vector.mul_(scale))
            ctx.steps.append((rate, scale, vector, pull))
            vector = vector.add(pull, alpha=-rate)
        return vector - vector.mean()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        adjoints, gradient = [], gradient - gradient.mean()
        for rate, scale, _, _ in reversed(ctx.steps):
            adjoints.append(gradient)
            gradient = gradient.add(ctx.similarity.laplacian(gradient), alpha=-rate)
            gradient = gradient.sub_(gradient.mean()).mul_(scale)
        rates, _, vectors, pulls = zip(*ctx.steps, strict=True)
        y, g = torch.stack(vectors), torch.stack(adjoints[::-1])
        # pᵀLy is the sum over i < j of S_ij (p_i − p_j)(y_i − y_j): W has low rank.
        p, ones = g * g.new_tensor(rates)[:, None], ctx.similarity.ones.T
        own = -(p * y).sum(0, keepdim=True)
        left, right = torch.cat([p, y, own, ones]).T, torch.cat([y, p, ones, own])
        for_points = ctx.similarity.gradient(lambda i, j, _: left[i] @ right[:, j])
        return for_points, gradient, -(g * torch.stack(pulls)).sum(1)


def similarity_error(points: Tensor, target: TileFunction) -> Tensor:
    """Return the mean squared gap between S and a symmetric matrix given by tiles."""
    return _Error.apply(points, target)


class _Error(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, points: Tensor, target: TileFunction) -> Tensor:
        ctx.similarity, ctx.target = Similarity(points), target
        squares = [
            (tile - target(i, j)).square_().sum() * (1 + (i != j))
            for i, j, tile in ctx.similarity.tiles()
        ]
        return torch.stack(squares).sum() / len(points) ** 2

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        gaps = ctx.similarity.gradient(lambda i, j, tile: tile - ctx.target(i, j))
        return gaps * (4 * gradient / len(gaps) ** 2), None
