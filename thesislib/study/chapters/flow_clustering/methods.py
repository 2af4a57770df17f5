"""Each method under the protocol of He's chapter 3."""

import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import igraph
import leidenalg
import numpy as np
import torch

from thesislib.clustering import DIGRAC, FlowBeliefPropagation, MaximumImbalance
from thesislib.clustering.digrac import ImbalanceObjective
from thesislib.clustering.spectral import label_embedding
from thesislib.graph import FLOW_EMBEDDINGS, net_flow
from thesislib.graph.operators import inverse
from thesislib.imbalance import imbalance
from thesislib.metrics import ari
from thesislib.study.chapters.flow_clustering import supervised
from thesislib.study.chapters.flow_clustering.trial import Trial, evaluate, start
from thesislib.study.experiment import Method
from thesislib.training import train

SPECTRAL = [name for name in FLOW_EMBEDDINGS if not name.endswith("_reg")]
COMMUNITY = ["InfoMap", "Louvain", "Leiden"]
CURVE_EPOCHS = range(0, 301, 10)


def _spectral(matrix: str, trial: Trial) -> np.ndarray:
    unknown = np.full(trial.graph.n_nodes, -1)
    return label_embedding(
        trial.embedding(matrix), trial.n_clusters, unknown, trial.seed
    )


def _community(name: str, trial: Trial) -> np.ndarray:
    """Run InfoMap on the weights or, as the thesis does, modularity without them."""
    edges = trial.graph.adjacency.tocoo()
    graph = igraph.Graph(edges.shape[0], np.transpose(edges.coords), directed=True)
    if name == "InfoMap":
        igraph.set_random_number_generator(random.Random(trial.seed))
        return np.array(graph.community_infomap(edges.data, trials=1).membership)
    optimiser, partition = (
        leidenalg.Optimiser(),
        leidenalg.ModularityVertexPartition(graph),
    )
    optimiser.set_rng_seed(trial.seed)
    if name == "Leiden":
        optimiser.optimise_partition(partition)
    else:  # Louvain: move nodes, merge each community into one node, and repeat
        while optimiser.move_nodes(coarse := partition.aggregate_partition()) > 0:
            partition.from_coarse_partition(coarse)
    return np.array(partition.membership)


def _net_degree(trial: Trial) -> np.ndarray:
    """Sort the nodes by the share of their weight that leaves, and cut equal groups."""
    sent, received = (trial.graph.adjacency.sum(axis=axis) for axis in (1, 0))
    ranks = np.argsort((sent - received) * inverse(sent + received), kind="stable")
    return np.argsort(ranks) * trial.n_clusters // len(ranks)


def _fit_digrac(trial: Trial, features: str = "Herm_rw", **options: Any) -> DIGRAC:
    thesis: dict[str, Any] = {"warm_up": 0, "n_init": 1}
    model = DIGRAC(
        trial.n_clusters,
        n_pairs=trial.n_pairs,
        embedding=features,
        device=trial.device,
        progress=False,
        random_state=trial.seed,
        **thesis | options,
    )
    given: dict[str, Any] = (
        {"features": trial.features()} if features == "Herm_rw" else {}
    )
    if trial.split is not None:
        given["y"] = np.where(trial.split.seeds, trial.truth, -1)
        given |= {"train": trial.split.train, "validation": trial.split.validation}
    return model.fit(trial.graph, **given)


def _digrac(trial: Trial, **options: Any) -> np.ndarray:
    return _fit_digrac(trial, **options).labels_.to_numpy()


def _propagation(trial: Trial) -> np.ndarray:
    model = FlowBeliefPropagation(
        trial.n_clusters, progress=False, random_state=trial.seed
    )
    return model.fit_predict(trial.graph).to_numpy()


def _search(trial: Trial, **options: Any) -> np.ndarray:
    model = MaximumImbalance(
        trial.n_clusters,
        n_pairs=trial.n_pairs,
        device=trial.device,
        progress=False,
        random_state=trial.seed,
        **options,
    )
    return model.fit_predict(trial.graph).to_numpy()


def _loss_curve(data: Any, seed: int, device: str, **options: Any) -> dict[str, float]:
    """Return DIGRAC's training loss at every tenth epoch, after any first phase."""
    skipped = 50 * (options["selection"] == "std")
    epochs = CURVE_EPOCHS[-1] + 1 - skipped
    trial = start(data, seed, device)
    losses = _fit_digrac(trial, max_epochs=epochs, patience=None, **options).history_[0]
    return {f"loss_{e}": losses[e - skipped] for e in CURVE_EPOCHS if e >= skipped}


def _epoch_time(
    data: Any, seed: int, device: str, *, network: str, epochs: int
) -> dict[str, float]:
    """Return the CPU time of a training epoch, without the set-up."""
    trial = start(data, seed, device)
    loss: Any
    if network == "DIGRAC":
        objective = ImbalanceObjective(
            DIGRAC(trial.n_clusters, n_pairs=trial.n_pairs),
            trial.graph,
            torch.tensor(trial.features(), dtype=torch.float32, device=device),
            np.full(trial.graph.n_nodes, -1),
            trial.split.train,
        )
        model = objective.new_model()
        loss = partial(objective.loss, model)
    else:
        model = supervised.build(network, trial)
        loss = supervised.objective(model, trial, trial.split.train)
    train(model, loss, max_epochs=2, progress=False)  # builds the transposes
    before = time.process_time()
    train(model, loss, max_epochs=epochs, progress=False)
    return {"milliseconds": 1000 * (time.process_time() - before) / epochs}


def _statistics(data: Any, seed: int, device: str) -> dict[str, float]:
    joined = data.graph.adjacency != 0
    n_nodes, reciprocal = joined.shape[0], joined.multiply(joined.T).count_nonzero()
    return {
        "n": n_nodes,
        "edges": joined.nnz,
        "density_pct": 100 * joined.nnz / (n_nodes * (n_nodes - 1)),
        "reciprocal": reciprocal,
        "reciprocal_pct": 100 * reciprocal / joined.nnz,
    }


def _parties(data: Any, seed: int, device: str, *, by: str) -> dict[str, float]:
    """Compare a split of Blog with the blogs' parties."""
    blog, parties = data
    trial, net = start(blog, seed, device), net_flow(blog.graph.adjacency).sum(axis=1)
    splits = {"DIGRAC": _digrac, "sign": lambda _: net > 0, "party": lambda _: parties}
    found = splits[by](trial)  # type: ignore[operator]
    return {"ari": ari(parties, found), "vol_sum_sort": imbalance(blog.graph, found)}


def _clusterer(
    name: str, version: int, cluster: Callable[..., Any], **options: float
) -> Method:
    return Method(name, version, partial(evaluate, cluster), **options)


METHODS = {
    method.name: method
    for method in [
        *(
            _clusterer(name, 1, partial(_spectral, name))
            for name in [*SPECTRAL, "Herm_reg"]
        ),
        *(_clusterer(name, 2, partial(_community, name)) for name in COMMUNITY),
        *(
            _clusterer(name, 1, partial(supervised.classify, name), tolerance=0.05)
            for name in supervised.NETWORKS
        ),
        _clusterer("DIGRAC", 1, _digrac, tolerance=0.05),
        _clusterer("BP", 1, _propagation),
        _clusterer("MaximumImbalance", 2, _search),
        _clusterer("net degree", 1, _net_degree),
        Method("loss curve", 1, _loss_curve),
        Method("epoch time", 1, _epoch_time),
        Method("parties", 1, _parties, tolerance=0.02),
        Method("statistics", 1, _statistics, tolerance=1e-4),
    ]
}
