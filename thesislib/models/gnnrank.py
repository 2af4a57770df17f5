"""GNNRank's five ways from an embedding to scores."""

import torch
from scipy import sparse
from torch import Tensor, nn

from thesislib.models.dimpa import DIMPA
from thesislib.models.directed import InceptionBlocks
from thesislib.models.fiedler import fiedler_steps

BACKBONES = ("dimpa", "inception")
VARIANTS = (
    "dist",
    "innerproduct",
    "proximal dist",
    "proximal innerproduct",
    "proximal baseline",
)


class RankingNet(nn.Module):
    """An encoder with the heads of He's algorithm 2, built on one graph.

    ``start`` is the baseline's scores, which only "proximal baseline" reads.
    """

    def __init__(
        self,
        adjacency: sparse.csr_array,
        features: Tensor,
        start: Tensor,
        *,
        backbone: str = "dimpa",
        width: int = 16,
        n_steps: int = 5,
    ) -> None:
        super().__init__()
        self.encoder: nn.Module
        if backbone == "dimpa":
            self.encoder = DIMPA(adjacency, features, width // 2)
        else:
            self.encoder = InceptionBlocks(adjacency, features, [width, width])
        self.start = start
        self.anchor = nn.Parameter(torch.zeros(width))
        self.log_sigma = nn.Parameter(torch.ones(()))
        self.readout = nn.Linear(width, 1)
        self.rates = nn.Parameter(torch.ones(n_steps))

    def points(self, z: Tensor) -> Tensor:
        """Scale an embedding so that the similarity is exp(−distance²)."""
        return z * ((-self.log_sigma).exp() * z.shape[1] ** -0.5)

    def forward(self, variant: str, z: Tensor | None = None) -> Tensor:
        """Return a score in [0, 1] for each node, from the embedding if it is given."""
        z = self.encoder() if z is None else z
        if variant == "dist":
            return (-self.points(z - self.anchor).square().sum(1)).exp()
        if variant == "innerproduct":
            return self.readout(z)[:, 0].sigmoid()
        first = variant.removeprefix("proximal ")
        start = self.start if first == "baseline" else self(first, z)
        return (fiedler_steps(self.points(z), start, self.rates.relu()) + 1) / 2
