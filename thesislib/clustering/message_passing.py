"""Belief propagation for block models whose edges each carry a sign.

An edge i → j between clusters k and l has sign t with probability
``1/2 + t * strength * pattern[k, l]``. A direction is a sign too: +1 seen from the
source and -1 from the target, under a skew pattern. Which pairs are joined is taken
as given, so uneven degrees need no model.
"""

import numba
import numpy as np
from scipy import sparse
from tqdm import tqdm

MAX_STRENGTH = 0.499  # one wrong sign must not be infinitely surprising


class BeliefPropagation:
    """The messages, beliefs and parameters of one model on one graph.

    Parameters
    ----------
    signs : sparse array of shape (n_nodes, n_nodes)
        Entries of ±1 with a symmetric layout, sorted indices and no diagonal.
    pattern : array of shape (n_clusters, n_clusters)
        Entries in [-1, 1].
    start : array of shape (n_nodes, n_clusters)
        The first beliefs.
    known : array of shape (n_nodes,)
        Known clusters, or -1.
    """

    def __init__(
        self,
        signs: sparse.csr_array,
        pattern: np.ndarray,
        start: np.ndarray,
        known: np.ndarray,
    ) -> None:
        n_clusters = len(pattern)
        self.signs, self.pattern, self.known = signs, pattern, known
        self.beliefs = np.where(known[:, None] < 0, start, np.eye(n_clusters)[known])
        self.proportions = np.full(n_clusters, 1 / n_clusters)
        self.log_likelihood = 0.0
        self.n_sweeps = 0
        self.converged = False

        positions = np.arange(signs.nnz)
        layout = sparse.csr_array((positions, signs.indices, signs.indptr), signs.shape)
        self._reverse = layout.T.tocsr().data
        self._messages = np.empty((0, n_clusters), np.float32)  # kept only if needed
        # votes[e, k]: how well e = (i, j) fits i being in k, going by j's message.
        self._votes = (self.beliefs @ pattern.T).astype(np.float32)[signs.indices]
        self._votes *= signs.data[:, None]
        self.strength = self._initial_strength()

    def _initial_strength(self) -> float:
        """Return √2 times the strength at which weak messages begin to grow."""
        n_nodes = self.signs.shape[0]
        centered = self.pattern - self.pattern.mean()
        gain = np.linalg.norm(centered, 2) / len(centered) + 1e-12
        return min(0.45, np.sqrt(2 * n_nodes / max(self.signs.nnz, 1)) / (2 * gain))

    def run(self, max_sweeps: int, tol: float, record: float, progress: bool) -> None:
        """Sweep until convergence, or until this pace cannot reach the record."""
        sweeps = range(max_sweeps)
        for done in tqdm(
            sweeps, "messages", delay=2, leave=False, disable=not progress
        ):
            before = self.log_likelihood
            self.sweep(tol)
            reach = abs(self.log_likelihood - before) * (max_sweeps - done)
            if self.converged or (done >= 15 and self.log_likelihood + reach < record):
                return

    def sweep(self, tol: float) -> None:
        """Update every node in turn, then the model and the proportions."""
        # As beliefs sum to 1, a constant splits off and leaves a sparse matrix.
        values, counts = np.unique(self.pattern, return_counts=True)
        offset = values[counts.argmax()]
        rows, columns = np.nonzero(self.pattern != offset)
        change, self.log_likelihood, slope, curvature = _sweep(
            self.signs.indptr.astype(np.int64),
            self.signs.data,
            self._reverse,
            self._votes,
            self._messages,
            self.beliefs,
            self.known,
            self.proportions,
            self.strength,
            offset,
            rows,
            columns,
            self.pattern[rows, columns] - offset,
        )
        change = max(change, self._learn(slope, curvature))
        self.n_sweeps += 1
        if self.n_sweeps > 5:  # until then the beliefs mostly reflect the start
            sizes = self.beliefs.sum(axis=0) + 1
            self.proportions = sizes / sizes.sum()
            self.converged = bool(change < tol)

    def _learn(self, slope: float, curvature: float) -> float:
        """Move the strength by Newton's step, at most four of EM's; return the move."""
        weights, previous = self.proportions, self.strength
        n_informative = self.signs.nnz * (weights @ abs(self.pattern) @ weights)
        em_curvature = n_informative / (0.25 - self.strength**2)
        step = slope / max(curvature, em_curvature / 4, 1e-12)
        # Approach the bound gradually: near it the likelihood is far from quadratic.
        highest = min(0.25 + self.strength / 2, MAX_STRENGTH)
        self.strength = float(np.clip(self.strength + step, 0, highest))
        return abs(self.strength - previous)


class FlowPropagation(BeliefPropagation):
    """Belief propagation on directions, which learns the whole skew pattern.

    ``signs`` is skew: +1 from an edge's source, and -1 from its target.
    """

    def __init__(
        self, signs: sparse.csr_array, start: np.ndarray, known: np.ndarray
    ) -> None:
        net = start.T @ (signs @ start)
        pattern = net / (start.T @ (abs(signs) @ start) + 1)
        # A blurred start understates the pattern, and weak messages would die out.
        pattern *= 0.8 / max(abs(pattern).max(), 1e-12)
        super().__init__(signs, pattern, start, known)
        self.strength = MAX_STRENGTH
        self._messages = np.empty_like(self._votes)
        self._outgoing = np.flatnonzero(signs.data > 0)

    def _learn(self, slope: float, curvature: float) -> float:
        """Take an EM step from the expected edges between each two clusters."""
        sources = self._messages.take(self._outgoing, axis=0)
        targets = self._messages.take(self._reverse[self._outgoing], axis=0)
        chances = (0.5 + self.strength * self.pattern).astype(np.float32)
        evidence = np.einsum("ek,ek->e", sources @ chances, targets)
        # Half an edge each way keeps a rarely joined pair of clusters undecided.
        counts = chances * ((sources / evidence[:, None]).T @ targets) + 0.5
        previous = self.pattern
        self.pattern = ((counts - counts.T) / (counts + counts.T)).astype(float)
        return float((abs(self.pattern - previous) * counts).sum() / counts.sum())


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _sweep(
    indptr: np.ndarray,
    signs: np.ndarray,
    reverse: np.ndarray,
    votes: np.ndarray,
    messages: np.ndarray,
    beliefs: np.ndarray,
    known: np.ndarray,
    proportions: np.ndarray,
    strength: float,
    offset: float,
    rows: np.ndarray,
    columns: np.ndarray,
    entries: np.ndarray,
) -> tuple[float, float, float, float]:
    """Return the mean change of belief, the Bethe log-likelihood and two derivatives.

    The likelihood is relative to signs drawn by a fair coin. Its slope and its
    negated curvature in ``strength`` count each edge from both ends.
    """
    n_nodes, n_clusters = beliefs.shape
    logs, belief = np.empty(n_clusters), np.empty(n_clusters)
    message, vote = np.empty(n_clusters), np.empty(n_clusters)
    coupling = 2 * strength
    change = likelihood = slope = curvature = 0.0
    for node in range(n_nodes):
        start, stop = indptr[node], indptr[node + 1]
        for k in range(n_clusters):
            logs[k] = np.log(proportions[k])
            if known[node] >= 0 and known[node] != k:
                logs[k] = -1e30
                continue
            for chunk in range(start, stop, 64):  # 64 factors cannot underflow
                product = 1.0
                for edge in range(chunk, min(chunk + 64, stop)):
                    product *= 1 + coupling * votes[edge, k]
                logs[k] += np.log(product)
        peak, total = logs.max(), 0.0
        for k in range(n_clusters):
            belief[k] = np.exp(max(logs[k] - peak, -60.0))
            total += belief[k]
        likelihood += peak + np.log(total)
        for k in range(n_clusters):
            belief[k] /= total
            change += abs(belief[k] - beliefs[node, k])
            beliefs[node, k] = belief[k]

        for chunk in range(start, stop, 64):
            product = 1.0
            for edge in range(chunk, min(chunk + 64, stop)):
                # The message to a neighbour is the belief without that neighbour.
                total = score = 0.0
                for k in range(n_clusters):
                    message[k] = belief[k] / (1 + coupling * votes[edge, k])
                    total += message[k]
                    score += 2 * message[k] * votes[edge, k]
                    vote[k] = 0.0
                product *= total
                slope += score
                curvature += score * score
                for i in range(len(entries)):
                    vote[columns[i]] += entries[i] * message[rows[i]]
                if len(messages):
                    for k in range(n_clusters):
                        messages[edge, k] = message[k] / total
                scale = signs[edge] / total
                for k in range(n_clusters):
                    votes[reverse[edge], k] = signs[edge] * offset + scale * vote[k]
            likelihood += 0.5 * np.log(product)
    return change / n_nodes, likelihood, slope, curvature
