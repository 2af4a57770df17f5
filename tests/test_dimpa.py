import numpy as np
import torch
from scipy import sparse

from thesislib.models.dimpa import DIMPA


def test_dimpa_equals_its_dense_form_with_and_without_a_readout():
    torch.manual_seed(0)
    adjacency = sparse.random_array((9, 9), density=0.3, rng=0, format="csr")
    features = torch.randn(9, 4, dtype=torch.float64)
    model = DIMPA(adjacency, features, 3).double().eval()
    torch.nn.init.normal_(model.hop_weights)
    sides = []
    for side, matrix in enumerate([adjacency.toarray(), adjacency.toarray().T]):
        walk = torch.tensor(matrix + np.eye(9) / 2)
        walk /= walk.sum(1, keepdim=True)
        hidden = (features @ model.first.weight[side]).relu() @ model.second[side]
        weights = model.hop_weights[:, side]
        sides.append(sum(weights[a] * walk.matrix_power(a) @ hidden for a in range(3)))
    expected, readout = torch.cat(sides, 1), torch.randn(6, 2, dtype=torch.float64)
    torch.testing.assert_close(model(), expected)
    torch.testing.assert_close(model(readout), expected @ readout)
