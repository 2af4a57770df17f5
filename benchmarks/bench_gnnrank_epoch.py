"""One epoch of proximal GNNRank beside the direct dense form of the thesis's formulas.

Both sides get the same graph, features, start and weights, and one thread. The dense
form builds Q and its loss's matrices once, and keeps the walks sparse.
"""

import copy

import numpy as np
import torch
from timing import best_times, epoch_of, report
from torch.nn import functional

from thesislib.generators import ero_comparisons
from thesislib.graph import random_walk
from thesislib.ranking import GNNRank
from thesislib.ranking.gnnrank import upset_loss
from thesislib.ranking.measures import Pairs

VARIANT = "proximal baseline"


class Ours:
    def __init__(self, wins):
        self.model = GNNRank(VARIANT, n_components=20, device="cpu")._builder(wins)()
        self.upsets = upset_loss(Pairs.of(wins), "sum", self.model.anchor)

    def loss(self):
        return self.upsets(self.model(VARIANT))


class Dense:
    def __init__(self, wins, model):
        self.model, n = copy.deepcopy(model), wins.shape[0]
        a = torch.tensor(wins.toarray()).float()
        self.m = (a - a.T) / (a + a.T + 1e-30)
        self.mask = (self.m != 0).float()
        walks = (random_walk(m.tocsr(), 0.5).toarray() for m in (wins, wins.T))
        self.walks = [torch.tensor(walk).float().to_sparse() for walk in walks]
        left = np.arange(n - 1, 0, -1.0)[:, None]
        q = np.triu(np.ones((n - 1, n)), 1) / np.sqrt(left * (left + 1))
        q -= np.eye(n - 1, n) * np.sqrt(left / (left + 1))
        self.q = torch.tensor(q).float()  # without its first row

    def loss(self):
        model, encoder, sides = self.model, self.model.encoder, []
        for side, walk in enumerate(self.walks):
            x = (encoder.features @ encoder.first.weight[side]).relu()
            x = functional.dropout(x, training=model.training) @ encoder.second[side]
            near = walk @ x
            terms = zip(
                encoder.hop_weights[:, side], [x, near, walk @ near], strict=True
            )
            sides.append(sum(weight * term for weight, term in terms))
        points = model.points(torch.cat(sides, 1))
        s = (-torch.cdist(points, points).square()).exp()
        rotated = self.q @ (torch.diag(s.sum(1)) - s) @ self.q.T
        y = functional.normalize(self.q @ (model.start - model.start.mean()), dim=0)
        for rate in model.rates:
            y = functional.normalize(y - 2 * rate * (rotated @ y) / len(s), dim=0)
        r = (y @ self.q + 1) / 2
        gaps = r[:, None] - r
        ratio = (gaps / (r[:, None] + r) * self.mask - self.m).square().sum()
        margin = (2 * self.m.relu() * (0.01 - gaps).relu()).sum()
        return (ratio + margin) / self.mask.sum()


def measure():
    for n_nodes, target, calls in [(347, 4, 30), (1500, "", 2), (5000, 50, 1)]:
        graph, _ = ero_comparisons(n_nodes, p=24 / n_nodes, noise=0.2, random_state=0)
        torch.manual_seed(0)
        ours = Ours(graph.adjacency)
        dense = Dense(graph.adjacency, ours.model)
        losses = []
        for side in (ours, dense):
            side.model.eval()
            losses.append(side.loss())
            losses[-1].backward()
        torch.testing.assert_close(*losses, atol=1e-5, rtol=0)
        first, second = (side.model.encoder.second.grad for side in (ours, dense))
        assert (first - second).norm() < 0.01 * second.norm()
        times = best_times(
            [epoch_of(dense), epoch_of(ours)], 2 if calls == 1 else 6, calls
        )
        yield {
            "Items": f"{n_nodes:,}",
            "Dense form (ms)": round(1e3 * times[0], 1),
            "thesislib (ms)": round(1e3 * times[1], 2),
            "Ratio": round(times[0] / times[1], 1),
            "Target": target,
        }


if __name__ == "__main__":
    report("gnnrank_epoch", measure)
