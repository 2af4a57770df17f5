"""One GNNSync training epoch beside the direct dense form of the thesis's formulas.

Both sides get the same graph, features and initial weights, and one thread.
"""

from copy import deepcopy
from functools import partial

import torch
from dense_gnnsync import DenseGNNSync
from timing import best_times, report

from thesislib.generators import outlier_model
from thesislib.models.gnnsync import GNNSyncNet, SyncLoss
from thesislib.synchronization import SpectralSync
from thesislib.synchronization.base import read_offsets

# Nodes, density, groups, whether the loss is the cycle loss, and the target ratio.
CASES = [
    (360, 0.05, 1, False, 7),
    (360, 0.15, 1, False, 7),
    (360, 0.05, 2, True, 7),
    (360, 0.15, 2, True, 7),
    (1000, 0.02, 1, False, ""),
]


def epoch(loss, optimizer):
    optimizer.zero_grad()
    loss().backward()
    optimizer.step()


def compare(n_nodes, p, k, cycle):
    graph, _ = outlier_model(n_nodes, p, noise=0.3, n_groups=k, random_state=0)
    angles = SpectralSync(k, random_state=0).fit_predict(graph).to_numpy()
    features = torch.tensor(angles).float().view(n_nodes, k)
    offsets = read_offsets(graph)[1]
    torch.manual_seed(0)
    ours, loss = (
        GNNSyncNet(offsets, features, k),
        SyncLoss(offsets, k, not cycle, cycle),
    )
    dense = DenseGNNSync(
        deepcopy(ours), torch.tensor(graph.adjacency.toarray()).float()
    )
    sides = {dense: partial(dense.loss, cycle), ours: lambda: loss(ours())}
    values, epochs = [], []
    for model, objective in sides.items():
        model.eval()
        values.append(objective())
        values[-1].backward()
        optimizer = torch.optim.SGD(
            model.train().parameters(), lr=0.005, weight_decay=5e-4, fused=True
        )
        epochs.append(partial(epoch, objective, optimizer))
    torch.testing.assert_close(*values, atol=1e-4, rtol=0)
    gap = ours.readout.grad - dense.network.readout.grad
    assert gap.norm() < 0.02 * ours.readout.grad.norm()
    return best_times(epochs, rounds=5, calls=40)


def measure():
    for n_nodes, p, k, cycle, target in CASES:
        dense, ours = compare(n_nodes, p, k, cycle)
        yield {
            "Graph": f"ERO, n = {n_nodes:,}, p = {p}, k = {k}",
            "Loss": "cycle" if cycle else "upset",
            "Dense (ms)": round(1e3 * dense, 1),
            "thesislib (ms)": round(1e3 * ours, 2),
            "Ratio": round(dense / ours, 1),
            "Target": target,
        }


if __name__ == "__main__":
    report("gnnsync_epoch", measure)
