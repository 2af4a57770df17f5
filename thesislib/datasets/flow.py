"""The directed networks of He's chapter 3."""

from typing import NamedTuple

from scipy import sparse

from thesislib.datasets.registry import fetch
from thesislib.graph import Graph


class FlowDataset(NamedTuple):
    """A graph, with the thesis's numbers of clusters and of imbalanced pairs."""

    graph: Graph
    n_clusters: int
    n_pairs: int


FLOW_DATASETS: dict[str, tuple[int, int, str]] = {
    "telegram": (4, 5, "telegram/telegram_adj.npz"),
    "blog": (2, 1, "blog/blog.npz"),
    "migration": (10, 9, "migration/migration.npz"),
    "migration_counts": (10, 9, "migration/adj.npz"),
    **{
        f"lead_lag_{year}": (10, 3, f"lead_lag/lead_lag{year}.npz")
        for year in range(2001, 2020)
    },
    "wikitalk": (10, 10, "wikitalk/wikitalk.npz"),
}


def load_flow(name: str) -> FlowDataset:
    """Load a directed network; :doc:`/book/datasets` describes and credits each.

    Parameters
    ----------
    name : str
        "telegram", "blog", "migration", "migration_counts", "lead_lag_2001" to
        "lead_lag_2019", or the optional "wikitalk".
    """
    if name not in FLOW_DATASETS:
        raise ValueError(f"name must be one of {list(FLOW_DATASETS)}, not {name!r}")
    n_clusters, n_pairs, path = FLOW_DATASETS[name]
    return FlowDataset(Graph(sparse.load_npz(fetch(path))), n_clusters, n_pairs)
