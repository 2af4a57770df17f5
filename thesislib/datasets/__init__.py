"""Real data sets, downloaded on demand and checked against pinned hashes."""

from thesislib.datasets.flow import FLOW_DATASETS, FlowDataset, load_flow
from thesislib.datasets.registry import DataUnavailableError, digest, fetch, manifest
from thesislib.datasets.signed import SIGNED_DATASETS, SignedDataset, load_signed
from thesislib.datasets.signed_directed import (
    SIGNED_DIRECTED_DATASETS,
    load_signed_directed,
)

__all__ = [
    "FLOW_DATASETS",
    "SIGNED_DATASETS",
    "SIGNED_DIRECTED_DATASETS",
    "DataUnavailableError",
    "FlowDataset",
    "SignedDataset",
    "digest",
    "fetch",
    "load_flow",
    "load_signed",
    "load_signed_directed",
    "manifest",
]
