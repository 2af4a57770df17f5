"""The signed directed networks of He's chapter 4."""

import pandas as pd
from scipy import sparse

from thesislib.datasets.registry import fetch
from thesislib.graph import Graph

SIGNED_DIRECTED_DATASETS = {
    "bitcoin_alpha": "bitcoin_alpha/bitcoin_alpha.csv",
    "bitcoin_otc": "bitcoin_otc/bitcoin_otc.csv",
    "slashdot": "slashdot/soc-sign-Slashdot090221.txt.gz",
    "epinions": "epinions/soc-sign-epinions.txt.gz",
    **{
        f"fill_{kind}_{year}": f"fill/{kind}{year}_10p2.npz"
        for kind in ("pvCLCL", "OPCL")
        for year in range(2000, 2021)
    },
}


def load_signed_directed(name: str) -> Graph:
    """Load a signed directed network; :doc:`/book/datasets` describes each.

    Nodes are named by the file's ids, in order of first appearance. Self-loops are
    dropped from the edge lists, as in the thesis.

    Parameters
    ----------
    name : str
        "bitcoin_alpha", "bitcoin_otc", "slashdot", "epinions", or "fill_pvCLCL_2000"
        and "fill_OPCL_2000" with any year up to 2020.
    """
    if name not in SIGNED_DIRECTED_DATASETS:
        raise ValueError(
            f"name must be one of {list(SIGNED_DIRECTED_DATASETS)}, not {name!r}"
        )
    file = fetch(SIGNED_DIRECTED_DATASETS[name])
    if file.suffix == ".npz":
        return Graph(sparse.load_npz(file), directed=True)
    separator = "," if file.suffix == ".csv" else "\t"
    edges = pd.read_csv(file, sep=separator, comment="#", header=None)
    edges = edges[edges[0] != edges[1]]
    return Graph.from_edges(edges[0], edges[1], edges[2], directed=True)
