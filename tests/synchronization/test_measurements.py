"""The outlier models, the patches and the scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

from thesislib.datasets import load_points
from thesislib.generators import noisy_patches, outlier_model
from thesislib.metrics import align_angles, angular_mse, normalized_error
from thesislib.synchronization import SpectralSync, patch_offsets, stitch
from thesislib.synchronization.base import read_offsets

POINTS = np.random.default_rng(0).random((60, 2))


@pytest.mark.parametrize(
    ("model", "n_edges"),
    # Two points of the unit square lie within r with chance πr² − 8r³/3 + r⁴/2.
    [("ERO", 0.1 * 79_800), ("BAO", 20 * 380), ("RGGO", 0.1051 * 79_800)],
)
def test_a_model_has_its_density_and_its_shares_of_each_kind_of_edge(model, n_edges):
    settings = {"model": model, "noise": 0.4, "n_groups": 2, "random_state": 0}
    graph, truth = outlier_model(400, 0.1, **settings)
    offsets = read_offsets(graph)[1]
    assert graph.n_edges == pytest.approx(n_edges, rel=0.05)
    assert not graph.adjacency.multiply(graph.adjacency.T).nnz
    exact = abs(offsets.residuals(truth.to_numpy().T)) < 1e-9
    assert exact.mean(axis=1) == pytest.approx([0.3, 0.3], abs=0.02)
    outliers = offsets.angle[~exact.any(axis=0)]
    assert stats.kstest(outliers, "uniform", (0, 2 * np.pi)).pvalue > 0.01


def test_attachment_is_preferential():
    graph, _ = outlier_model(2000, 0.002, model="BAO", random_state=0)
    assert read_offsets(graph)[1].degrees().max() > 50


def test_the_angle_options_have_their_laws():
    def draw(option):
        return outlier_model(6000, 1e-4, angles=option, random_state=1)[1].to_numpy()

    # The score of equal angles is 4 less 4 times the characteristic function at 1.
    lengths = {"gamma": (1 + 4 * np.pi**2) ** -0.25, "normal": np.exp(-0.5)}
    for option, length in (lengths | {"uniform": 0}).items():
        score = angular_mse(draw(option), np.zeros(6000))
        assert score == pytest.approx(4 - 4 * length, abs=0.1)
    assert np.ptp(draw("correlated").reshape(6, -1).std(axis=1)) < 0.05
    assert np.ptp(draw("blocks").reshape(6, -1).std(axis=1)) > 0.3


@pytest.mark.parametrize("leak", [True, False])
def test_only_the_thesiss_orientation_reveals_the_angles(leak):
    graph, truth = outlier_model(360, 0.15, noise=0.3, leak=leak, random_state=0)
    edges = graph.adjacency > 0
    correlation = stats.spearmanr(edges.sum(1) - edges.sum(0), truth).statistic
    assert correlation > 0.8 if leak else abs(correlation) < 0.15


@pytest.mark.parametrize("bad", [{"model": "ER"}, {"angles": "x"}, {"noise": 2}])
def test_bad_generator_options_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        outlier_model(10, 0.5, **bad)


def test_the_mse_is_the_thesiss_formula_with_singular_values():
    truth, found = np.random.default_rng(0).normal(size=(2, 50))
    cosine, sine = np.cos(found - truth).mean(), np.sin(found - truth).mean()
    expected = 4 - 2 * linalg.svdvals([[cosine, -sine], [sine, cosine]]).sum()
    assert angular_mse(truth, found) == pytest.approx(expected)


def test_the_mse_ignores_rotations_and_orders_but_not_a_mirror_image():
    truth = pd.DataFrame(np.random.default_rng(0).uniform(0, 6, (50, 3)))
    assert angular_mse(truth, (truth + np.arange(3)).iloc[::-1, ::-1]) < 1e-12
    assert angular_mse(truth, -truth) > 2
    with pytest.raises(ValueError, match="shape"):
        angular_mse(truth, truth[0])


def test_alignment_works_across_the_cut():
    np.testing.assert_allclose(align_angles([1, 2], [1.1, 1.9]), [1.1, 1.9])
    np.testing.assert_allclose(align_angles([1, 2], [6, 7 - 2 * np.pi]), [1, 2])


@pytest.mark.parametrize("reflections", [False, True])
def test_patch_offsets_equal_procrustes_by_the_svd(reflections):
    patches, _ = noisy_patches(POINTS, noise=0.4, size=15, random_state=0)
    seen = patches.toarray()
    found = patch_offsets(patches, reflections=reflections).adjacency.tocoo()
    assert found.nnz == np.triu((seen != 0) * 1 @ (seen != 0).T >= 6, 1).sum()
    n_mirrored = 0
    for i, j, offset in zip(*found.coords, found.data, strict=True):
        shared = seen[[i, j]][:, (seen[i] != 0) & (seen[j] != 0)]
        x, y = (np.c_[z.real, z.imag] for z in shared - shared.mean(1, keepdims=True))
        left, _, right = linalg.svd(x.T @ y)
        sign = np.sign(linalg.det(left @ right))
        n_mirrored += sign < 0
        best = left * [1, 1 if reflections else sign] @ right
        assert np.exp(1j * offset) == pytest.approx(best[1, 1] + 1j * best[1, 0])
    assert n_mirrored > 0


def test_exact_patches_give_back_the_map():
    patches, truth = noisy_patches(POINTS, size=15, random_state=0)
    angles = align_angles(truth, SpectralSync().fit_predict(patch_offsets(patches)))
    np.testing.assert_allclose(stitch(patches, angles), POINTS, atol=1e-9)
    assert normalized_error(POINTS, 0 * POINTS + POINTS.mean(0)) == pytest.approx(1)
    with pytest.raises(ValueError, match="no two patches"):
        patch_offsets(patches, overlap=16)


def test_the_maps_have_the_thesiss_sizes():
    assert [load_points(n).shape for n in ("uscities", "pacm")] == [(1097, 2), (426, 2)]
