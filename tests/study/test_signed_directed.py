"""The link protocol, the printed values, and the findings that the text rests on."""

import numpy as np
import pytest

from thesislib.generators import sdsbm, signed_meta_graph
from thesislib.study import Study
from thesislib.study.chapters.signed_directed import grids, judging, methods, quoted
from thesislib.study.comparison import published


@pytest.fixture(scope="module")
def study():
    return Study("signed_directed")


@pytest.fixture(scope="module")
def graph():
    return sdsbm(80, signed_meta_graph(3, 0.1), 0.3, random_state=0)[0]


def test_a_method_sees_no_test_label_and_no_test_edge(graph):
    def spy(trial):
        observed, _, test = trial.split
        assert not test.labels.any()
        assert not observed.adjacency[*test.pairs.T].any()
        positive = graph.adjacency[*test.pairs.T] > 0
        return np.column_stack([~positive, positive])

    scores = methods._evaluate(spy, graph, 0, "cpu", task="sign")
    assert scores == {"accuracy": 1, "macro_f1": 1, "auc": 1}


def test_the_majority_scores_its_share_and_chance(graph):
    scores = methods.METHODS["majority"].function(graph, 0, "cpu", task="direction")
    assert scores == pytest.approx({"accuracy": 0.5, "macro_f1": 1 / 3, "auc": 0.5})


def test_an_embedding_is_shared_by_a_splits_tasks_and_by_nothing_else(
    graph, monkeypatch
):
    calls = []

    def embed(observed, name, **options):
        calls.append(name)
        return np.eye(observed.n_nodes)

    monkeypatch.setattr(methods, "learn_embedding", embed)
    monkeypatch.setattr(methods, "_embeddings", {})
    sgcn = methods.METHODS["SGCN"].function
    for task in grids.TASKS:
        sgcn(graph, 0, "cpu", task=task)
    assert len(calls) == 1
    sgcn(graph, 0, "cpu", task="sign", connected=False)
    sgcn(graph, 1, "cpu", task="sign", connected=False)
    assert len(calls) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"4.1": "MSGNN", "C.2": "q=q0 (T,T)", "C.3": "q=q0", "C.8": "2 layers"},
        {"4.1": "MSGNN", "C.7": "normalised"},
        {"C.4": "MSGNN", "C.5": "q=q0 (T,T)", "C.6": "q=q0"},
        *(
            {f"C.{n}": "MSGNN", f"C.{n + 4}": "q=q0 (T,T)", f"C.{n + 8}": "q=q0"}
            for n in range(17, 21)
        ),
    ],
)
def test_a_run_printed_in_several_tables_was_transcribed_alike(columns):
    values = {}
    for number, method in columns.items():
        cells = published("he", f"Tab. {number}")
        cells = cells[(cells["method"] == method) & (cells["dataset"] != "FiLL (avg)")]
        for row in cells.itertuples():
            values.setdefault((row.dataset, row.metric), []).append(row.mean)
    assert max(map(len, values.values())) == len(columns)
    assert all(len(set(means)) == 1 for means in values.values())


def test_the_printed_sign_task_agrees_with_direction(study):
    text, code = (
        judging.compared(study, "Tab. 4.1", released=released)
        .query("metric == 'sign' and method != 'SigMaNet' and dataset != 'FiLL (avg)'")
        .eval("abs(mean - mean_reference)")
        for released in (False, True)
    )
    assert (code < text).all()
    assert code.median() < 2 < 20 < text.median()


def test_ours_is_five_points_above_the_printed_msgnn_on_4c(study):
    numbers = quoted.numbers(study)
    for name in "alpha", "otc":
        assert numbers[f"{name}_ours_4c"] >= numbers[f"{name}_printed_4c"] + 5
    assert numbers["ours_leads"] == numbers["link_rows"]
