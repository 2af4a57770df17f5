"""The chapter's protocol, and the findings that its text rests on."""

import numpy as np
import pytest

from thesislib.graph.angular import wrap
from thesislib.study import Study
from thesislib.study.chapters.synchronization import grids, methods, quoted, selections
from thesislib.study.chapters.synchronization.selections import lead


@pytest.fixture(scope="module")
def study():
    return Study("synchronization")


def test_both_orientations_hold_the_same_measurements():
    problem = grids.Grid().graph("RGGO", 0.05, 2, 0.3, "gamma", 0)[0].load()
    thesis, fair = (graph.adjacency.toarray() for graph in problem[:2])
    assert abs(wrap(thesis - thesis.T - fair + fair.T)).max() < 1e-12
    assert np.mean(fair[thesis > 0] > 0) == pytest.approx(0.5, abs=0.05)


def test_only_the_plain_mean_fails_at_the_seam():
    problem = grids.localization("pacm", 0, "gamma", 0)
    angles = problem.truth.to_numpy() + np.resize([0.001, -0.001], 426)
    for circular, sign in [(True, 1), (False, -1)]:
        found = methods.recovered_map(problem, angles, circular=circular)
        np.testing.assert_allclose(found, sign * problem.points, atol=0.02)


def test_robust_sync_survives_outliers_and_separates_two_groups(study):
    numbers = quoted.numbers(study)
    assert numbers["sync_dense_ours"] <= 0.01
    assert numbers["sync_sparse_ours"] <= 0.25
    assert numbers["sync_two_ours"] <= numbers["sync_two_best"] / 2


def test_robust_sync_loses_nothing_under_gaussian_noise(study):
    errors = study.table("gaussian").pivot_table("MSE", ["model", "jitter"], "method")
    assert (errors["RobustSync"] <= 1.01 * errors["Spectral_RN"]).all()


@pytest.mark.parametrize("experiment", ["single", "several", "uniform"])
def test_robust_sync_has_the_lowest_mean_error_in_every_family(study, experiment):
    errors = selections.synthetic(study, experiment).pivot_table(
        "MSE", "method", ["k", "model"]
    )
    assert (errors.idxmin() == "RobustSync").all()


def test_gnnsyncs_lead_needs_bunched_angles_and_no_training(study):
    bunched, uniform = (
        selections.synthetic(study, name).query("k == 1")
        for name in ["single", "uniform"]
    )
    assert lead(bunched, "GNNSync, fair", "Spectral_RN").positive
    assert abs(lead(bunched, "GNNSync, fair", "Trivial, refined").mean) < 0.01
    for network in ["GNNSync, fair", "GNNSync-Adam, fair"]:
        assert lead(uniform, network, "Spectral_RN").negative


def test_the_corrected_baselines_beat_gnnsync_on_the_maps(study):
    errors = selections.maps(study).pivot_table("MSE", ["map", "eta"], "method")
    assert (errors[["TranSync", "CEMP_GCW"]].max(axis=1) < errors["GNNSync"]).all()
