"""The two maps of He's chapter 6."""

import numpy as np

from thesislib.datasets.registry import fetch

POINT_DATASETS = {"uscities": "uscities/uscities.npy", "pacm": "pacm/pacm_data.npy"}


def load_points(name: str) -> np.ndarray:
    """Return the coordinates of "uscities" or "pacm", with a row for each point."""
    if name not in POINT_DATASETS:
        raise ValueError(f"name must be one of {list(POINT_DATASETS)}, not {name!r}")
    return np.load(fetch(POINT_DATASETS[name]))
