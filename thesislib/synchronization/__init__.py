"""Estimators that recover angles from measurements of their differences."""

from importlib import import_module
from typing import TYPE_CHECKING

from thesislib.synchronization.base import offset_graph
from thesislib.synchronization.baselines import (
    CycleSync,
    PowerSync,
    TranSync,
    TrimmedSync,
    TrivialSync,
)
from thesislib.synchronization.patches import patch_offsets, stitch
from thesislib.synchronization.robust import RobustSync
from thesislib.synchronization.spectral import SpectralSync

if TYPE_CHECKING:
    from thesislib.synchronization.gnnsync import GNNSync

__all__ = [
    "CycleSync",
    "GNNSync",
    "PowerSync",
    "RobustSync",
    "SpectralSync",
    "TranSync",
    "TrimmedSync",
    "TrivialSync",
    "offset_graph",
    "patch_offsets",
    "stitch",
]


def __getattr__(name: str) -> type:
    if name == "GNNSync":  # imported on demand, as it needs torch
        return import_module(f"{__name__}.gnnsync").GNNSync
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
