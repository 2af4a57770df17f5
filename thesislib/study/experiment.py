"""What a run is, and what identifies it."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

KEY_COLUMNS = ["method", "version", "parameters", "data_hash", "seed"]


@dataclass(frozen=True)
class Data:
    """A data set that can be named and hashed without being loaded.

    ``identity`` is the registered hashes of its files, or else its generator's
    version and arguments.
    """

    name: str
    identity: str
    load: Callable[[], Any] = field(compare=False)

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.identity.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Method:
    """A function ``(data, seed, device, **parameters)`` that returns named scores.

    Raise ``version`` whenever its behaviour or its defaults change. ``tolerance`` is
    how far a recomputed score may lie from the stored one.
    """

    name: str
    version: int
    function: Callable[..., Mapping[str, float]]
    tolerance: float = 0.005


@dataclass(frozen=True)
class Run:
    """One method on one data set, with one set of parameters and one seed.

    ``factors`` place the run in its experiment's table, and are no part of its key.
    A ``chaotic`` run is never verified: it turns rounding into another result, is a
    timing, or costs far more than its stored seconds show.
    """

    method: Method
    data: Data
    seed: int
    parameters: Mapping[str, Any] = field(default_factory=dict)
    factors: Mapping[str, Any] = field(default_factory=dict)
    chaotic: bool = False

    @cached_property
    def key(self) -> tuple[str, int, str, str, int]:
        """The values of ``KEY_COLUMNS``."""
        text = " ".join(
            f"{name}={value}".removesuffix(".0")
            for name, value in sorted(self.parameters.items())
        )
        return self.method.name, self.method.version, text, self.data.hash, self.seed

    def compute(self, device: str = "cpu") -> dict[str, Any]:
        """Return the run's key, the name of its data, its scores and CPU seconds."""
        data = _load(self.data)
        with _one_thread():
            start = time.process_time()
            scores = self.method.function(data, self.seed, device, **self.parameters)
            seconds = time.process_time() - start
        return {
            **dict(zip(KEY_COLUMNS, self.key, strict=True)),
            "data": self.data.name,
            **{name: round(float(score), 4) for name, score in scores.items()},
            "seconds": round(seconds, 2),
        }

    def __str__(self) -> str:
        parts = [self.method.name, self.key[2], "on", self.data.name]
        return " ".join(filter(None, parts)) + f", seed {self.seed}"


@lru_cache(maxsize=1)
def _load(data: Data) -> Any:
    return data.load()


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()  # slow, so redone only after new imports


@contextmanager
def _one_thread() -> Iterator[None]:
    """Use one thread, so that rounding does not depend on the number of cores."""
    torch = sys.modules.get("torch")
    before = torch and torch.get_num_threads()
    with _thread_pools(len(sys.modules)).limit(limits=1):
        if torch:
            torch.set_num_threads(1)
        try:
            yield
        finally:
            if torch:
                torch.set_num_threads(before)
