import os
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import papermill
import pytest
from matplotlib import pyplot as plt

from thesislib.study import Study
from thesislib.study.chapters import CHAPTERS
from thesislib.study.page import Page

ROOT = Path(__file__).parents[1]


@pytest.fixture(params=CHAPTERS)
def path(request):
    return ROOT / "notebooks" / f"{request.param}.ipynb"


def test_a_notebook_equals_its_script(path):
    def cells(path):
        return [
            (c.cell_type, c.source, c.metadata.get("tags"), c.metadata.get("mystnb"))
            for c in jupytext.read(path).cells
        ]

    assert cells(path) == cells(path.with_suffix(".py")), "run `make notebooks`"


def test_the_first_code_cell_holds_the_parameters(path):
    first = next(c for c in jupytext.read(path).cells if c.cell_type == "code")
    assert "parameters" in first.metadata["tags"]
    assert {"profile", "device", "seed", "n_jobs"} <= set(
        papermill.inspect_notebook(path)
    )


def test_checked_cells_have_something_to_check(path):
    cells = jupytext.read(path).cells
    checked = [c for c in cells if "nbval-check-output" in c.metadata.get("tags", [])]
    assert checked
    assert all(c.execution_count and c.outputs for c in checked), "run `make outputs`"


def test_a_misspelt_parameter_is_an_error(path, tmp_path):
    with pytest.raises(
        papermill.PapermillExecutionError, match="did you mean 'profile'"
    ):
        papermill.execute_notebook(
            path, tmp_path / "out.ipynb", {"profil": "stored"}, progress_bar=False
        )


def test_nbval_fails_on_a_broken_library(tmp_path):
    library = shutil.copytree(ROOT / "thesislib", tmp_path / "thesislib")
    source = (library / "metrics.py").read_text(encoding="utf-8")
    broken = source.replace("(edges.data < 0)", "(edges.data > 0)")
    assert broken != source
    (library / "metrics.py").write_text(broken, encoding="utf-8")
    notebook = shutil.copy(ROOT / "notebooks/signed_clustering.ipynb", tmp_path)
    nbval = ["pytest", "-x", "--nbval-lax", "--nbval-current-env", notebook]
    result = subprocess.run(
        [sys.executable, "-m", *nbval],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "Cell outputs differ" in result.stdout


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_offline_the_quick_profile_finds_its_real_data_runs_in_storage(chapter):
    stored = Study(chapter)
    for name, runs in Study(chapter, profile="quick").experiments.items():
        if any("#" not in run.data.name for run in runs):
            assert {run.key for run in runs} <= set(stored.records(name))


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_offline_each_rendering_shows_one_figure(chapter, tmp_path, monkeypatch):
    monkeypatch.setenv("THESISLIB_DATA", str(tmp_path))
    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.append(len(plt.get_fignums())))
    with plt.rc_context():
        page = Page(Study(chapter))
        for name in page.study.module.RENDERINGS:
            page.rendering(name, seed=0, device="cpu")
            plt.close("all")
    assert shown == [1] * len(page.study.module.RENDERINGS)
