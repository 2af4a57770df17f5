"""Sampling a DSBM and an SDSBM beside PyTorch Geometric Signed Directed (PyGSD)."""

from functools import partial

from timing import best_times, report
from torch_geometric_signed_directed.data import DSBM, SDSBM

from thesislib.generators import dsbm, flow_pattern, sdsbm, signed_meta_graph


def measure():
    for n_nodes, target in [(2_000, ""), (20_000, 200)]:
        p, shared = 40 / n_nodes, {"repair": False, "random_state": 0}
        cycle, fans = 0.5 + 0.4 * flow_pattern("cycle", 5), signed_meta_graph(3, 0.1)
        samplers = {
            "DSBM": (
                partial(DSBM, n_nodes, 5, p, cycle),
                partial(dsbm, n_nodes, 5, p, noise=0.1, **shared),
            ),
            "SDSBM": (
                partial(SDSBM, n_nodes, 3, p, fans, eta=0.1),
                partial(sdsbm, n_nodes, fans, p, noise=0.1, **shared),
            ),
        }
        for name, (peer, ours) in samplers.items():
            (slow,), (fast,) = best_times([peer], 1), best_times([ours], 5)
            yield {
                "Model": f"{name}, n = {n_nodes:,}",
                "Edges": ours()[0].n_edges,
                "PyGSD (ms)": round(1e3 * slow),
                "thesislib (ms)": round(1e3 * fast, 1),
                "Ratio": round(slow / fast),
                "Target": target,
            }


if __name__ == "__main__":
    report("directed_generators", measure)
