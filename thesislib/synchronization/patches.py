"""Sensor localisation: from overlapping patches to offsets, and back to one map."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from thesislib.graph import Graph
from thesislib.graph.angular import TURN


def patch_offsets(
    patches: sparse.csr_array, *, overlap: int = 6, reflections: bool = False
) -> Graph:
    """Measure the rotation between each two patches that share enough points.

    Parameters
    ----------
    patches : sparse array of shape (n_patches, n_points)
        Row i stores x + iy for the points of patch i, as that patch sees them.
    overlap : int
        The fewest shared points that give a measurement.
    reflections : bool
        As the code released with the thesis does, let a mirror image win when it fits
        better, and read an angle from its matrix. That angle is an outlier.
    """
    members = _members(patches)
    shared = sparse.triu(members @ members.T, 1, format="coo")
    enough = shared.data >= overlap
    i, j, counts = shared.row[enough], shared.col[enough], shared.data[enough]
    if not len(counts):
        raise ValueError(f"no two patches share {overlap} points")
    sums = patches @ members.T
    # Procrustes in the plane: the phase of the covariance of two complex vectors.
    turn = (patches @ patches.conj().T)[i, j] - sums[i, j] * sums[j, i].conj() / counts
    if reflections:
        mirror = (patches @ patches.T)[i, j] - sums[i, j] * sums[j, i] / counts
        turn = np.where(abs(mirror) > abs(turn), -mirror.conj(), turn)
    offsets = sparse.coo_array((np.angle(turn) % TURN, (i, j)), shared.shape)
    return Graph(offsets, directed=True)


def stitch(patches: sparse.csr_array, angles: ArrayLike) -> np.ndarray:
    """Turn each patch back by its angle, and return each point's mean x and y."""
    places = np.exp(-1j * np.asarray(angles)) @ patches / _members(patches).sum(axis=0)
    return np.c_[places.real, places.imag]


def _members(patches: sparse.csr_array) -> sparse.csr_array:
    members = sparse.csr_array(patches, copy=True)
    members.data = np.ones(members.nnz)
    return members
