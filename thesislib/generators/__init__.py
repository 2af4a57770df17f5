"""Random graphs with planted clusters, sampled exactly in O(nodes + edges)."""

from thesislib.generators.blocks import block_sizes
from thesislib.generators.directed import (
    dsbm,
    flow_pattern,
    sdsbm,
    shuffle_directions,
    signed_meta_graph,
)
from thesislib.generators.signed import (
    faction_pattern,
    polarized_pattern,
    polarized_ssbm,
    ssbm,
)

__all__ = [
    "block_sizes",
    "dsbm",
    "faction_pattern",
    "flow_pattern",
    "polarized_pattern",
    "polarized_ssbm",
    "sdsbm",
    "shuffle_directions",
    "signed_meta_graph",
    "ssbm",
]
