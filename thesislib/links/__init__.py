"""Estimators that predict the sign and the direction of links."""

from importlib import import_module
from typing import TYPE_CHECKING

from thesislib.links.boosting import LinkPredictor, SignPredictor

if TYPE_CHECKING:
    from thesislib.links.embeddings import EmbeddingLinkPredictor
    from thesislib.links.networks import MSGNN, SSSNET, SigMaNet

__all__ = [
    "MSGNN",
    "SSSNET",
    "EmbeddingLinkPredictor",
    "LinkPredictor",
    "SigMaNet",
    "SignPredictor",
]


def __getattr__(name: str) -> type:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # These are imported on demand, since only they need torch.
    module = "embeddings" if name == "EmbeddingLinkPredictor" else "networks"
    return getattr(import_module(f"{__name__}.{module}"), name)
