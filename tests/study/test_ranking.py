"""The ranking protocol, and the findings that the text rests on."""

import numpy as np
import pandas as pd
import pytest

from thesislib import Graph
from thesislib.generators import ero_comparisons
from thesislib.graph import match_table
from thesislib.ranking import SpringRank
from thesislib.study import Study
from thesislib.study.chapters.ranking import cells, methods, quoted, variants
from thesislib.study.comparison import published


@pytest.fixture(scope="module")
def study():
    return Study("ranking")


@pytest.fixture(scope="module")
def families(study):
    return cells.by_graph(cells.averaged(cells.real_cells(study)))


def test_the_grid_has_the_variants_that_the_thesis_counts():
    assert len({str(sorted(v.items())) for v in variants.WHOLE_GRID}) == 174
    assert all(
        v in variants.WHOLE_GRID for v in variants.SHORT_PROXIMAL + variants.HELD_OUT
    )


def test_the_protocol_reverses_an_order_and_shifts_negative_scores():
    task = methods.Task(Graph([[0, 1], [0, 0]]), 1, 2, pd.Series([2.0, 1.0]))
    found = methods.thesis_scores(task, pd.Series([-0.5, 0.5]))
    assert found == pytest.approx({"simple": 0, "naive": 0, "tau": 1, "ratio": 0.25})


def test_held_out_coin_flips_cannot_be_predicted():
    task = methods.Task(ero_comparisons(300, p=0.1, noise=1, random_state=0)[0], 2, 4)
    found = methods.METHODS["MVR"].function(task, 0, "cpu", held_out=True)
    assert found["train"] < 0.35 and found["test"] == pytest.approx(0.5, abs=0.05)


def test_a_forecast_sees_only_the_years_before_and_scores_only_known_winners():
    rows = [
        (2015, "b", "a", 9, 0),  # too long ago
        (2019, "a", "b", 1, 0),
        (2020, "b", "a", 1, 0),
        (2020, "b", "a", 3, 0),
        (2020, "a", "b", 2, 1),
        (2020, "a", "b", 1, 1),
        (2020, "a", "new", 1, 0),
    ]
    games = pd.DataFrame(rows, columns=["year", "home", "away", "score1", "score2"])
    matches = match_table(games).assign(year=games["year"].array)
    found = methods._forecast(
        lambda task: SpringRank().fit(task.graph), matches, 2020, "wins"
    )
    assert found == pytest.approx({"train": 0, "test": 2 / 3})


def test_tau_is_taken_from_the_variant_with_the_fewest_upsets():
    runs = pd.DataFrame(
        {
            "parameters": [*"aabb"],
            "naive": [0.1, 0.5, 0.2, 0.2],
            "tau": [0.9, 0.9, 0.4, 0.6],
        }
    )
    found = cells.best_cells(runs.assign(dataset="d", method="m"), ["tau"])
    np.testing.assert_allclose(found[["mean", "std"]], [[0.5, 0.1]])


def test_springrank_has_its_printed_values(families):
    printed = cells.by_graph(published("he", "Tab. 5.2"))["SpringRank"]
    np.testing.assert_allclose(families["SpringRank"], printed, atol=0.005)


def test_the_search_has_far_fewer_upsets_than_any_network(families):
    limits = {"Animal": 0.18, "Faculty: Business": 0.26, "Faculty: CS": 0.17}
    limits |= {"Faculty: History": 0.16, "HeadToHead": 0.59}
    limits |= {"Basketball (avg)": 0.42, "Football (avg)": 0.60}
    assert (families["MinimumUpsets"][[*limits]] <= [*limits.values()]).all()
    networks = families.filter(like="GNNRank").min(axis=1)
    assert (families["MinimumUpsets"] < families["MVR"]).all()
    assert (families["MVR"] < networks).all()


def test_the_advice_follows_the_held_out_results(study):
    means = cells.held_out(study).pivot_table("test", "label", "family").mean(axis=1)
    assert means.idxmin() == "BTL, shrunk"
    assert means["SpringRank"] < means.filter(regex="GNNRank|MinimumUpsets").min()
    assert quoted.numbers(study)["rank_equal"] == 7
