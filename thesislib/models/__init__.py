"""Neural networks on graphs, and the sparse products they are made of."""

from thesislib.models.layers import DropoutLayer, SparseOperator
from thesislib.models.simpa import SIMPA, MixedPathNet, SignedWalks, signed_walks

__all__ = [
    "SIMPA",
    "DropoutLayer",
    "MixedPathNet",
    "SignedWalks",
    "SparseOperator",
    "signed_walks",
]
