"""What a chapter's notebook shows: figures, tables, numbers and their origin."""

import ast
import difflib
from collections.abc import Mapping
from typing import Any

import pandas as pd
from IPython.display import Markdown, display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from myst_nb import glue

from thesislib.datasets import DataUnavailableError
from thesislib.study import figures, storage
from thesislib.study.profiles import Study

_NOTICES = {
    "quick": "This copy was run on a **reduced grid**, with one seed, small graphs and "
    "short training. "
    "Its numbers show that the code works; the text describes the book's full grid, "
    "and `nan` marks a number that the reduced grid lacks.",
    "full": "This copy computed its own runs. The numbers in the text are its own, "
    "but the wording describes the book's runs.",
}


def check_parameters(namespace: Mapping[str, Any]) -> None:
    """Raise if papermill was given a name that the notebook does not declare.

    Pass ``globals()``, in a notebook whose first code cell holds the parameters.
    """
    cells = namespace.get("In", [])[1:]
    for cell in cells[1:]:
        if not cell.startswith("# Parameters\n"):  # how papermill heads its own cell
            continue
        declared = _assigned(cells[0])
        for name in sorted(_assigned(cell) - declared):
            close = difflib.get_close_matches(name, declared, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"use {sorted(declared)}"
            raise ValueError(f"unknown parameter {name!r}; {hint}")


def _assigned(source: str) -> set[str]:
    names = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


class Page:
    """Shows a study's results, each with a word on where its runs came from."""

    def __init__(self, study: Study) -> None:
        self.study = study
        plt.figure()  # starts the inline backend, which would overwrite the style
        plt.close()
        plt.rcParams.update(figures.STYLE)
        if study.profile in _NOTICES:
            display(Markdown(_NOTICES[study.profile]))

    def _source(self, experiment: str | None) -> str:
        return (
            self.study.source(experiment) if experiment else "Computed in this build."
        )

    def figure(self, figure: Figure, experiment: str | None = None) -> None:
        """Show a figure of an experiment or, without one, of a worked example."""
        _show(figure, self._source(experiment))

    def rendering(self, name: str, *, seed: int, device: str) -> None:
        """Draw a figure that needs raw data or, failing that, show its picture."""
        try:
            self.figure(self.study.module.RENDERINGS[name](seed=seed, device=device))
        except DataUnavailableError:
            plt.close("all")  # or a figure that was begun would be shown too
            picture = plt.imread(figures.rendering_path(self.study.chapter, name))
            height = figures.WIDTH * picture.shape[0] / picture.shape[1]
            figure = plt.figure(figsize=(figures.WIDTH, height), layout="none")
            axes = figure.add_axes((0, 0, 1, 1))
            axes.imshow(picture)
            axes.set_axis_off()
            _show(
                figure,
                "Stored rendering: the data files were not at hand. To redraw it, "
                "build with a network connection or set THESISLIB_DATA.",
            )

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str,
        experiment: str | None = None,
    ) -> None:
        """Show a numbered table, which the text can cite by ``name``."""
        body = frame.fillna("").to_markdown(disable_numparse=True)
        caption = f"{caption} *{self._source(experiment)}*"
        display(Markdown(f":::{{table}} {caption}\n:name: {name}\n\n{body}\n:::"))

    def numbers(self, **values: Any) -> None:
        """Make values available to the text, through the ``glue:text`` role."""
        for name, value in values.items():
            glue(name, value if isinstance(value, str) else float(value), display=False)

    def provenance(self) -> None:
        """Show how each experiment's runs were made, and how this page was."""
        rows = {}
        for name in self.study.experiments:
            runs = self.study.table(name).drop_duplicates(storage.KEY_COLUMNS)
            rows[name] = {
                "Runs": len(runs),
                "Core-minutes": f"{runs['seconds'].sum() / 60:.1f}",
                "Device": ", ".join(runs["device"].unique()),
                "Origin": self.study.source(name),
            }
        now = storage.provenance()
        display(
            Markdown(
                f"{pd.DataFrame(rows).T.rename_axis('Experiment').to_markdown()}\n\n"
                f"This page was built with the `{self.study.profile}` profile at "
                f"commit `{now['commit']}`, with `{now['packages']}`."
            )
        )


def _show(figure: Figure, note: str) -> None:
    figure.text(1, 0, note, ha="right", va="top", fontsize=7.5, color="0.35")
    plt.show()
