"""Networks that embed a signed graph's nodes, each by a loss of its own.

Each is built from an adjacency matrix of signs and initial features. Calling it returns
the embedding, and ``loss()`` what it is trained on.
"""

from thesislib.models.signed_embeddings.balance import SGCN, SNEA
from thesislib.models.signed_embeddings.motifs import SDGNN, SiGAT

__all__ = ["SDGNN", "SGCN", "SNEA", "SiGAT"]
