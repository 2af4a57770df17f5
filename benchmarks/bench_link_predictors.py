"""An epoch of each embedding baseline beside PyGSD's, and SignPredictor's whole fit."""

import time
from functools import partial

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from timing import best_times, report
from torch_geometric_signed_directed.nn import signed as peers

from thesislib.datasets.signed_directed import load_signed_directed
from thesislib.links.boosting import SignPredictor
from thesislib.links.embeddings import (
    EMBEDDING_METHODS,
    build_network,
    spectral_features,
)
from thesislib.links.features import edge_signs
from thesislib.splits import split_links
from thesislib.training import train

EPOCHS = 10
GRAPHS = {"Bitcoin-Alpha": "bitcoin_alpha", "Slashdot": "slashdot"}


def epochs():
    signs = edge_signs(load_signed_directed("bitcoin_alpha").adjacency)
    features = torch.tensor(spectral_features(signs, 20, 0)).float().contiguous()
    entries = signs.tocoo()
    edges = torch.tensor(np.column_stack([*entries.coords, entries.data])).long()
    for method in EMBEDDING_METHODS:
        networks = [
            getattr(peers, method)(len(features), edges, 20, 20, init_emb=features + 0),
            build_network(signs, method, features),
        ]
        run = partial(train, max_epochs=EPOCHS, progress=False)
        peer, ours = best_times([partial(run, n, n.loss) for n in networks], rounds=5)
        yield {
            "Method": method,
            "PyGSD (ms)": round(1e3 * peer / EPOCHS, 1),
            "thesislib (ms)": round(1e3 * ours / EPOCHS, 1),
            "Ratio": round(peer / ours, 1),
        }


def fits():
    SignPredictor().fit([[0, 1], [-1, 0]])  # compiles
    for title, name in GRAPHS.items():
        split = split_links(load_signed_directed(name), "sign", random_state=100)
        start = time.perf_counter()
        model = SignPredictor(progress=False, random_state=0).fit(split.observed)
        fitted = time.perf_counter()
        chances = model.predict_proba(split.test)
        yield {
            "Graph": title,
            "Edges": f"{split.observed.n_edges:,}",
            "Fit (s)": round(fitted - start, 1),
            "Predict (s)": round(time.perf_counter() - fitted, 2),
            "AUC": round(roc_auc_score(split.test.labels, chances), 3),
        }


if __name__ == "__main__":
    report("embedding_epoch", epochs)
    report("sign_predictor_fits", fits)
