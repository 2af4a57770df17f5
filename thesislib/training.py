"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, nn
from tqdm import trange


def resolve_device(device: str | torch.device = "auto") -> torch.device:
    """Return the device named; "auto" is a CUDA GPU if there is one, else the CPU."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    resolved = torch.device(device)
    if resolved.type == "cuda" and not torch.cuda.is_available():
        raise ValueError(f"device={device!r}, but torch finds no CUDA GPU")
    return resolved


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch within a block, and restore the caller's random state after it."""
    gpus = range(torch.cuda.device_count()) if device.type == "cuda" else ()
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed_all(seed)
        yield


@contextmanager
def threads_for(n_entries: int) -> Iterator[None]:
    """Use one CPU thread on a small graph, and torch's own setting on a large one.

    On small tensors threads gain little, and if other work holds the cores they spend
    nearly all their time waiting for each other.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1 if n_entries < 250_000 else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class History(NamedTuple):
    """Each epoch's training and monitored loss, and the epoch that was kept."""

    training: list[float]
    monitored: list[float]
    best_epoch: int


def train(
    model: nn.Module,
    loss: Callable[[], Tensor],
    monitor: Callable[[], Tensor] | None = None,
    *,
    max_epochs: int = 300,
    patience: int | None = 100,
    learning_rate: float = 0.01,
    weight_decay: float = 5e-4,
    algorithm: type[torch.optim.Adam | torch.optim.SGD] = torch.optim.Adam,
    progress: bool = True,
) -> History:
    """Minimise ``loss()`` by full-batch steps; leave the model in evaluation mode.

    Parameters
    ----------
    model : torch.nn.Module
    loss : callable
        Returns the training loss. It is called in training mode.
    monitor : callable, optional
        Returns the loss to stop on, after each step, in evaluation mode.
        Without it, training runs to ``max_epochs`` and keeps the last epoch.
    max_epochs : int
    patience : int or None
        Stop after this many epochs with no lower monitored loss, and restore the
        best weights. None turns monitoring off.
    learning_rate, weight_decay : float
    algorithm : torch.optim.Adam or torch.optim.SGD
    progress : bool
        Show a progress bar once training has taken two seconds.

    Raises
    ------
    FloatingPointError
        If the training loss is not finite.
    """
    optimizer = algorithm(
        model.parameters(), lr=learning_rate, weight_decay=weight_decay, fused=True
    )
    state = list(model.state_dict().values())
    training: list[float] = []
    monitored: list[float] = []
    best_epoch, best_state = 0, state
    with trange(
        max_epochs, desc="training", delay=2, leave=False, disable=not progress
    ) as epochs:
        for epoch in epochs:
            model.train()
            optimizer.zero_grad()
            value = loss()
            value.backward()
            optimizer.step()
            training.append(value.item())
            if not math.isfinite(training[-1]):
                raise FloatingPointError(f"the loss is {training[-1]} in epoch {epoch}")
            if monitor is None or patience is None:
                best_epoch = epoch
                continue
            model.eval()
            with torch.no_grad():
                monitored.append(monitor().item())
            if epoch == 0 or monitored[-1] < monitored[best_epoch]:
                best_epoch, best_state = epoch, [tensor.clone() for tensor in state]
            elif epoch - best_epoch >= patience:
                break
    for tensor, best in zip(state, best_state, strict=True):
        tensor.copy_(best)
    model.eval()
    return History(training, monitored, best_epoch)
