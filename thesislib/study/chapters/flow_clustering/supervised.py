"""The four networks that He trains on 80% of the labels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize, scale
from torch import Tensor

from thesislib.graph.magnetic import magnetic_laplacian
from thesislib.losses import ImbalanceLoss, cross_entropy
from thesislib.models.directed import DGCN, DiGCL, DiGCN, MagneticClassifier
from thesislib.models.magnetic import chebyshev_operator
from thesislib.study.chapters.flow_clustering.trial import Trial
from thesislib.training import seeded, train

NETWORKS = ["MagNet", "DGCN", "DiGCN", "DiGCL"]


def build(name: str, trial: Trial, features: str = "Hermitian") -> Any:
    """Return a network with fresh weights; ``features`` may also be "random"."""
    adjacency, device = trial.graph.adjacency, trial.device
    x = torch.tensor(trial.features(), dtype=torch.float32, device=device)
    if features == "random":
        x = torch.randn_like(x[:, :1])
    if name == "DiGCL":
        return DiGCL(adjacency, x).to(device)
    if name == "MagNet":
        operator = chebyshev_operator(
            magnetic_laplacian(adjacency, 0.25), device=device
        )
        return MagneticClassifier(operator, x, trial.n_clusters).to(device)
    network = {"DGCN": DGCN, "DiGCN": DiGCN}[name]
    return network(adjacency, x, trial.n_clusters).to(device)


def objective(
    model: Any, trial: Trial, nodes: np.ndarray, loss: str = "CE"
) -> Callable[[], Tensor]:
    """Return the loss on some nodes: cross-entropy, imbalance ("CI") or both."""
    if isinstance(model, DiGCL):
        return model.loss
    labels = torch.tensor(np.where(nodes, trial.truth, -1), device=trial.device)
    if loss == "CE":
        return lambda: cross_entropy(model(), labels)
    flow = ImbalanceLoss(
        trial.graph.adjacency, nodes, n_pairs=trial.n_pairs, device=trial.device
    )

    def combined() -> Tensor:
        output = model()
        return flow(output.exp()) + (loss == "LICE" and cross_entropy(output, labels))

    return combined


def classify(
    name: str,
    trial: Trial,
    *,
    features: str = "Hermitian",
    loss: str = "CE",
    max_epochs: int = 1000,
) -> np.ndarray:
    """Train on the training nodes, stop on the validation nodes, and label all."""
    split = trial.split
    with seeded(trial.seed, torch.device(trial.device)):
        model = build(name, trial, features)
        training = objective(model, trial, split.train, loss)
        if name == "DiGCL":
            epochs = min(max_epochs, 600)
            train(
                model, training, max_epochs=epochs, learning_rate=1e-3, progress=False
            )
        else:
            monitor = objective(model, trial, split.validation, loss)
            train(
                model,
                training,
                monitor,
                max_epochs=max_epochs,
                patience=200,
                progress=False,
            )
    output = model().detach().cpu().numpy()
    if name != "DiGCL":
        return output.argmax(axis=1)
    points = scale(normalize(output.astype(float)))
    classifier = LogisticRegression(max_iter=1000)
    return classifier.fit(points[split.train], trial.truth[split.train]).predict(points)
