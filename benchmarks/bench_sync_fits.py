"""Each synchronisation estimator from end to end, with its default options."""

import time

from timing import report

from thesislib import synchronization
from thesislib.generators import outlier_model
from thesislib.metrics import angular_mse

# Each estimator, and the most nodes on which it is timed.
LIMITS = {
    "SpectralSync": 100_000,
    "TranSync": 10_000,
    "RobustSync": 100_000,
    "GNNSync": 10_000,
}


def fit(name, graph):
    model = getattr(synchronization, name)(random_state=0)
    if "device" in model.get_params():
        model.set_params(device="cpu")
    return model.fit_predict(graph)


def measure():
    for name in LIMITS:
        fit(name, outlier_model(50, 0.5, noise=0.3)[0])  # compiles and imports
    for n_nodes in (1_000, 10_000, 100_000):
        graph, truth = outlier_model(n_nodes, 20 / n_nodes, noise=0.5, random_state=0)
        row = {"Nodes": f"{n_nodes:,}"}
        for name in (name for name, limit in LIMITS.items() if n_nodes <= limit):
            start = time.perf_counter()
            error = angular_mse(truth, fit(name, graph))
            row[name] = f"{time.perf_counter() - start:.2f} ({error:.3f})"
        yield row


if __name__ == "__main__":
    report("sync_fits", measure)
