"""The node-clustering runs of He's Figures 4.2 and C.1–C.3."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from scipy.sparse.linalg import eigsh

from thesislib import Graph, generators
from thesislib.clustering import MSGNN, SSSNET
from thesislib.clustering.msgnn import MagneticObjective, cut_and_imbalance
from thesislib.clustering.spectral import label_embedding
from thesislib.clustering.sssnet import CutObjective
from thesislib.datasets import SignedDataset
from thesislib.graph import flow_embedding, signed_embedding
from thesislib.graph.magnetic import (
    degree_features,
    magnetic_laplacian,
    sign_magnetic_laplacian,
)
from thesislib.metrics import ari
from thesislib.splits import split_nodes
from thesislib.study.chapters.flow_clustering.grids import GENERATOR_VERSION
from thesislib.study.chapters.signed_clustering.grids import Model
from thesislib.study.experiment import Data, Method, Run

N_PAIRS = {3: 2, 4: 4}
UNDIRECTED = {
    "SSBM, n = 10,000": (Model(10000, 5, 0.01), [0.0, 0.1, 0.2, 0.3, 0.35]),
    "POL-SSBM, n = 5,000": (Model(5000, 5, 0.1, 1.5, 500), [0.0, 0.1, 0.2]),
}
# Each panel's meta-graph size, edge probability and kind of noise.
DIRECTED = {
    f"F{'₁₂'[k - 3]}, p = {p:g}, noisy {kind}": (k, p, kind)
    for p, kind in [(0.1, "directions"), (1, "directions"), (0.1, "signs")]
    for k in (3, 4)
}
# Each line's method and options.
SERIES: dict[str, tuple[str, dict[str, Any]]] = {
    "MSGNN": ("MSGNN clustering", {"q": 0.25}),
    "MSGNN, q = 0.125": ("MSGNN clustering", {"q": 0.125}),
    "MSGNN, q = 0": ("MSGNN clustering", {"q": 0}),
    "SSSNET": ("SSSNET clustering", {}),
    "SigMaNet, width 1": ("SigMaNet clustering", {"width": 1}),
    "SigMaNet": ("SigMaNet clustering", {}),
    "regression on the features": ("regression", {}),
    "regression on singular vectors": ("regression", {"singular": True}),
    "one eigenvector": ("eigenvectors", {"single": True}),
    "K + 1 eigenvectors": ("eigenvectors", {}),
}


def sample(k: int, p: float, gamma: float, eta: float, seed: int) -> SignedDataset:
    """Sample the SDSBM of F₁ (k = 3) or F₂ (k = 4)."""
    graph, labels = generators.sdsbm(
        1000,
        generators.signed_meta_graph(k, gamma),
        p,
        noise=eta,
        size_ratio=1.5,
        thesis_sizes=True,
        random_state=np.random.default_rng(
            [seed, k, *np.rint([100 * p, 100 * gamma, 100 * eta]).astype(int)]
        ),
    )
    return SignedDataset(graph, k, labels, None)


def top_eigenvectors(graph: Graph, count: int) -> np.ndarray:
    """Return the top eigenvectors of the normalised Laplacian with q = 0.25."""
    laplacian = magnetic_laplacian(graph.adjacency, 0.25)
    start = np.random.default_rng(0).normal(size=graph.n_nodes).astype(complex)
    return eigsh(laplacian, count, which="LA", v0=start, tol=1e-8)[1]


def _features(data: SignedDataset) -> np.ndarray:
    if data.graph.directed:
        return degree_features(data.graph.adjacency)
    return signed_embedding(data.graph.adjacency, "A", data.n_clusters, random_state=0)


def _network(
    name: str, data: Any, known: np.ndarray, split: Any, **options: Any
) -> np.ndarray:
    graph, truth, n_pairs = (
        data.graph,
        data.labels.to_numpy(),
        N_PAIRS.get(data.n_clusters),
    )
    base: Any = CutObjective if name == "SSSNET" else MagneticObjective

    class Protocol(base):
        def structure_loss(self, nodes: np.ndarray | None) -> Any:
            return cut_and_imbalance(self, nodes, n_pairs)

        def laplacian(self) -> Any:
            if name == "SigMaNet":
                return sign_magnetic_laplacian(graph.adjacency)
            return super().laplacian()

        def monitor(self, model: Any) -> torch.Tensor:
            if graph.directed:
                return super().monitor(model)
            found = self.predict(model).argmax(dim=1).cpu().numpy()
            return -torch.tensor(ari(truth[split.validation], found[split.validation]))

    thesis = {"width": 16, "margin": 0.1, "n_triplets": 500, "max_epochs": 1000}
    thesis |= {"patience": 200, "warm_up": 0, "n_init": 1, "progress": False}
    estimator: Any = SSSNET if name == "SSSNET" else MSGNN
    model = estimator(data.n_clusters, **thesis | options)
    model._objective = Protocol
    masks = {"train": split.train, "validation": split.validation}
    return model.fit_predict(graph, known, features=_features(data), **masks).to_numpy()


def _regression(
    data: Any, known: np.ndarray, split: Any, singular: bool = False, **_: Any
) -> np.ndarray:
    points = _features(data)
    if singular:
        adjacency = data.graph.adjacency
        points = flow_embedding(adjacency, "DISG_reg", data.n_clusters, random_state=0)
    return label_embedding(
        points, data.n_clusters, known, representative=True, weighted=singular
    )


def _eigenvectors(
    data: Any, known: np.ndarray, split: Any, single: bool = False, **options: Any
) -> np.ndarray:
    vectors = top_eigenvectors(data.graph, 1 if single else data.n_clusters + 1)
    points, unknown = np.c_[vectors.real, vectors.imag], np.full_like(known, -1)
    return label_embedding(points, data.n_clusters, unknown, options["random_state"])


def _evaluate(
    cluster: Any, data: Any, seed: int, device: str, **options: Any
) -> dict[str, float]:
    truth = data.labels.to_numpy()
    split = split_nodes(truth, random_state=np.random.default_rng([seed, 1]))
    known = np.where(split.seeds, truth, -1)
    found = cluster(data, known, split, device=device, random_state=seed, **options)
    return {"test_ari": ari(truth[split.test], found[split.test])}


METHODS = {
    name: Method(name, 1, partial(_evaluate, cluster), tolerance)
    for name, cluster, tolerance in [
        *(
            (f"{n} clustering", partial(_network, n), 0.05)
            for n in ["MSGNN", "SSSNET", "SigMaNet"]
        ),
        ("regression", _regression, 0.005),
        ("eigenvectors", _eigenvectors, 0.005),
    ]
}


def _graphs(
    quick: bool, seed: int, uncut: bool
) -> Iterator[tuple[Data, int, str, float]]:
    """Yield each graph with its seed, its panel and its noise level."""

    def seeds(count: int) -> range:
        return range(100 * seed, 100 * seed + (1 if quick else 10 if uncut else count))

    for panel, (k, p, kind) in DIRECTED.items():
        levels = (
            [step / 20 for step in range(6)] if p < 1 or uncut else [0.0, 0.1, 0.25]
        )
        if quick:
            levels = [0.0, 0.25] if (p, kind) == (0.1, "directions") else []
        for level, graph in product(levels, seeds(3)):
            gamma, eta = (level, 0.0) if kind == "directions" else (0.0, level)
            name = f"SDSBM(K={k},p={p:g},gamma={gamma:g},eta={eta:g})#{graph}"
            load = partial(sample, k, p, gamma, eta, graph)
            yield (
                Data(name, f"{name} version {GENERATOR_VERSION}", load),
                graph,
                panel,
                level,
            )
    for panel, (model, levels) in {}.items() if quick else UNDIRECTED.items():
        for level, graph in product(levels, seeds(1)):
            yield model.data(level, graph), graph, panel, level


def experiments(
    quick: bool = False, seed: int = 0, uncut: bool = False
) -> dict[str, list[Run]]:
    """Return the runs: one split of three graphs, or of one if it is large."""
    runs = []
    for data, graph, panel, level in _graphs(quick, seed, uncut):
        for series, (method, options) in SERIES.items():
            # On an undirected graph every charge, and SigMaNet, give one Laplacian.
            repeats = series in (
                "MSGNN, q = 0",
                "MSGNN, q = 0.125",
                "SigMaNet",
                "regression on singular vectors",
            )
            spectral = method == "eigenvectors"
            if (panel in UNDIRECTED and repeats) or (
                spectral and "p = 0.1" not in panel
            ):
                continue
            short = {"max_epochs": 15} if quick and "clustering" in method else {}
            factors = {"panel": panel, "noise": level, "series": series}
            runs.append(Run(METHODS[method], data, graph, options | short, factors))
    return {"clustering": runs}
