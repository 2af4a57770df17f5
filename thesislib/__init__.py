"""Graph learning methods from three theses, re-derived, re-run and tested."""

from thesislib.graph import Graph, as_graph, read_edges, read_matches

__all__ = ["Graph", "as_graph", "read_edges", "read_matches"]
