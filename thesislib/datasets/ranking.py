"""The comparison networks of He's chapter 5."""

from itertools import product

import numpy as np
from scipy import sparse

from thesislib.datasets.registry import fetch, manifest
from thesislib.graph import Graph

_VERSIONS = {"": "", "finer_": "finer"}
RANKING_DATASETS: dict[str, str] = {
    "headtohead": "headtohead/HeadToHeadadj.npz",
    "animal": "animal/adj.npz",
    "faculty_business": "faculty/Business_FM_Full_adj.npz",
    "faculty_cs": "faculty/ComputerScience_FM_Full_adj.npz",
    "faculty_history": "faculty/History_FM_Full_adj.npz",
    **{
        f"basketball_{version}{year}": f"basketball/{prefix}{year}adj.npz"
        for (version, prefix), year in product(_VERSIONS.items(), range(1985, 2015))
    },
    **{
        f"football_{version}{y}": f"football/{prefix}England_{y}_{y + 1}adj.npz"
        for (version, prefix), y in product(_VERSIONS.items(), range(2009, 2015))
    },
    "finance": "finance/adj.npz",
}


def load_ranking(name: str) -> Graph:
    """Load a comparison network; :doc:`/book/datasets` describes and credits each.

    Parameters
    ----------
    name : str
        "headtohead", "animal", "faculty_business", "faculty_cs", "faculty_history",
        "basketball_1985" to "basketball_2014", "football_2009" to "football_2014",
        a season's finer version, such as "football_finer_2009", or the optional
        "finance".
    """
    if name not in RANKING_DATASETS:
        raise ValueError(f"name must be one of {list(RANKING_DATASETS)}, not {name!r}")
    path = RANKING_DATASETS[name]
    names = path.replace("adj.npz", "node_list.npy")
    nodes = np.load(fetch(names)) if names in manifest().index else None
    return Graph(sparse.load_npz(fetch(path)), nodes, directed=True)
