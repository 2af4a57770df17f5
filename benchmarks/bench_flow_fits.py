"""Each flow estimator from end to end, with its default options."""

import time

from timing import report

from thesislib import clustering
from thesislib.generators import dsbm
from thesislib.metrics import ari

ESTIMATORS = {
    "Spectral": clustering.FlowSpectralClustering,
    "Belief propagation": clustering.FlowBeliefPropagation,
    "MaximumImbalance": clustering.MaximumImbalance,
    "DIGRAC": clustering.DIGRAC,
}


def fit(estimator, graph):
    model = estimator(4, random_state=0)
    if "device" in model.get_params():
        model.set_params(device="cpu")
    return model.fit_predict(graph)


def measure():
    for estimator in ESTIMATORS.values():
        fit(estimator, dsbm(50, 4, 0.5)[0])  # compiles and imports
    for n_nodes in (1_000, 10_000, 50_000):
        graph, truth = dsbm(n_nodes, 4, 25 / n_nodes, noise=0.1, random_state=0)
        row = {"Nodes": f"{n_nodes:,}"}
        for name, estimator in ESTIMATORS.items():
            start = time.perf_counter()
            labels = fit(estimator, graph)
            row[name] = f"{time.perf_counter() - start:.2f} ({ari(truth, labels):.2f})"
        yield row


if __name__ == "__main__":
    report("flow_fits", measure)
