"""Each method under the thesis's settings, and the scores of one run."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from thesislib import Graph, metrics
from thesislib import synchronization as sync
from thesislib.study.experiment import Method
from thesislib.synchronization.base import read_offsets

ESTIMATORS: dict[str, Any] = {
    "Spectral": partial(sync.SpectralSync, normalized=False),
    "Spectral_RN": sync.SpectralSync,
    "GPM": sync.PowerSync,
    "TranSync": sync.TranSync,
    "CEMP_GCW": sync.CycleSync,
    "CEMP_MST": partial(sync.CycleSync, tree=True),
    "TAS": partial(sync.TrimmedSync, trim=0),
    "Trivial": sync.TrivialSync,
    "RobustSync": sync.RobustSync,
    "GNNSync": partial(
        sync.GNNSync,
        n_steps=5,
        optimizer="sgd",
        learning_rate=0.005,
        max_epochs=1000,
        n_init=1,
    ),
}
BASELINES = [*ESTIMATORS][:7]


class Problem(NamedTuple):
    """The same truth measured in the thesis's way and in the fair test's."""

    thesis: Graph
    fair: Graph
    truth: pd.Series | pd.DataFrame
    patches: sparse.csr_array | None = None
    points: np.ndarray | None = None


def estimate(
    name: str, graph: Graph, k: int, seed: int, device: str, **options: Any
) -> np.ndarray:
    """Return a method's angles. ``features`` names the baseline that feeds GNNSync."""
    inputs = {}
    if "features" in options:
        inputs["features"] = estimate(options.pop("features"), graph, k, seed, device)
    model = ESTIMATORS[name]()
    # For one group, the released code runs every epoch and keeps the last.
    shared: dict[str, Any] = {"n_groups": k, "patience": 200 if k > 1 else None}
    shared |= {"random_state": seed, "device": device, "progress": False}
    model.set_params(**{key: shared[key] for key in shared.keys() & model.get_params()})
    return model.set_params(**options).fit_predict(graph, **inputs).to_numpy()


def recovered_map(
    problem: Problem, angles: np.ndarray, *, circular: bool
) -> np.ndarray:
    """Remove the common rotation by the circular mean or, as He does, the plain one."""
    if circular:
        angles = metrics.align_angles(problem.truth, angles)
    else:
        angles = angles - np.mean((angles - problem.truth.to_numpy()) % (2 * np.pi))
    return sync.stitch(problem.patches, angles)


def _score(
    name: str,
    problem: Problem,
    seed: int,
    device: str,
    fair: bool = False,
    **options: Any,
) -> dict[str, float]:
    graph, k = problem.fair if fair else problem.thesis, np.c_[problem.truth].shape[1]
    angles = estimate(name, graph, k, seed, device, **options)
    scores = {"MSE": metrics.angular_mse(problem.truth, angles)}
    if problem.points is not None:
        for score, circular in [("ANE", False), ("circular_ANE", True)]:
            places = recovered_map(problem, angles, circular=circular)
            scores[score] = metrics.normalized_error(problem.points, places)
        return scores
    h = read_offsets(graph)[1].hermitian()
    for _ in range(5):  # GNNSync's steps, as a finish
        angles = np.angle(h @ np.exp(1j * angles) + np.exp(1j * angles))
    return scores | {"refined": metrics.angular_mse(problem.truth, angles)}


# One node on another angle moves the MSE by up to 0.02.
_TOLERANCES = {"GNNSync": 0.05, "RobustSync": 0.05}
METHODS = {
    name: Method(name, 1, partial(_score, name), _TOLERANCES.get(name, 0.005))
    for name in ESTIMATORS
}
