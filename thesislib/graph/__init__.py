"""The graph type, file reading, operators and eigensolvers."""

from thesislib.graph.core import Graph, GraphLike, Seed, as_graph
from thesislib.graph.eigen import (
    extreme_eigenpairs,
    pencil_eigenpairs,
    singular_triplets,
)
from thesislib.graph.flow import FLOW_EMBEDDINGS, flow_embedding, net_flow
from thesislib.graph.matches import match_graph, match_table, read_matches
from thesislib.graph.operators import (
    degrees,
    random_walk,
    signed_laplacian,
    split_signs,
    symmetric_normalize,
    symmetrize,
)
from thesislib.graph.reading import read_edges
from thesislib.graph.spectral import SIGNED_EMBEDDINGS, signed_embedding

__all__ = [
    "FLOW_EMBEDDINGS",
    "SIGNED_EMBEDDINGS",
    "Graph",
    "GraphLike",
    "Seed",
    "as_graph",
    "degrees",
    "extreme_eigenpairs",
    "flow_embedding",
    "match_graph",
    "match_table",
    "net_flow",
    "pencil_eigenpairs",
    "random_walk",
    "read_edges",
    "read_matches",
    "signed_embedding",
    "signed_laplacian",
    "singular_triplets",
    "split_signs",
    "symmetric_normalize",
    "symmetrize",
]
