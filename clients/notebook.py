"""A figure of a file, for notebooks and scripts."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from clients import performance_plot
from listener import frames
from listener.errors import InputError
from listener.settings import Settings
from trained.studies.analysis import Analysis


def plot(path: str | Path, model: str | Path = "default", settings: Settings | None = None, number: int = 1) -> Figure:
    """What `listener analyze --plot` draws. `number` chooses among the pieces of an ABC book or a melody set."""
    analysis = Analysis([model], settings or Settings())
    pieces = analysis.read(path)
    if not 1 <= number <= len(pieces):
        raise InputError(f"{path}: there is no piece {number}; it has {len(pieces)}")
    piece = pieces[number - 1]
    said = [frame for frame in analysis.hear(piece) if type(frame) is not frames.Expect]
    drawing = performance_plot.performance(Path(piece.name).name, said)
    # Jupyter knows how to show a figure only once pyplot has been used, unless the figure offers this.
    drawing._repr_png_ = lambda: _png(drawing)  # type: ignore[attr-defined]
    return drawing


def _png(drawing: Figure) -> bytes:
    out = io.BytesIO()
    drawing.savefig(out, format="png")
    return out.getvalue()
