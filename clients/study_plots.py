"""Figures for the corpus studies."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from clients.plots import COLOURS, figure
from trained.studies.pearce_eerola import FEATURES, INTERVALS, LENGTHS, Point, Similarity

MARKERS = "os^vDPX*"


def _style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def intervals(shares: Mapping[str, Sequence[float]]) -> Figure:
    drawing = figure(6.5, 0.8 + 0.9 * len(shares))
    panels = drawing.subplots(len(shares), sharex=True, sharey=True)
    for index, (axes, (name, values)) in enumerate(zip(panels, shares.items(), strict=True)):
        axes.bar(INTERVALS, values, color=COLOURS[index % len(COLOURS)])
        axes.text(0.01, 0.7, name, transform=axes.transAxes)
    panels[-1].set(xlabel="Interval, semitones", xticks=range(-12, 13, 2))
    drawing.supylabel("Share of intervals", fontsize=9)
    return drawing


def similarities(rows: Sequence[Similarity], reference: str) -> Figure:
    drawing = figure(8, 4.2)
    panels = drawing.subplots(2, 2, sharex=True, sharey="row")
    for column, feature in enumerate(FEATURES):
        for index, name in enumerate(dict.fromkeys(row.corpus for row in rows), 1):
            own = [row for row in rows if (row.corpus, row.feature) == (name, feature)]
            style = _style(index)
            panels[0, column].plot(LENGTHS, [row.similarity for row in own], label=None if column else name, **style)
            panels[1, column].plot(LENGTHS, [row.jensen_shannon for row in own], **style)
        panels[0, column].set_title(f"{feature.capitalize()}, against {reference}")
        panels[1, column].set(xlabel="n-gram length", xticks=LENGTHS)
    panels[0, 0].set_ylabel("Similarity, I / H")
    panels[1, 0].set_ylabel("Jensen-Shannon, bits")
    drawing.legend(loc="outside right center")
    return drawing


def piece_map(points: Sequence[Point]) -> Figure:
    drawing = figure(8, 5.5)
    axes = drawing.subplots()
    for index, name in enumerate(dict.fromkeys(point.corpus for point in points)):
        places = np.array([(point.x, point.y) for point in points if point.corpus == name])
        style = _style(index)
        axes.scatter(places[:, 0], places[:, 1], s=12, alpha=0.6, linewidths=0, **style)
        axes.scatter(places[:, 0].mean(), places[:, 1].mean(), s=130, edgecolors="white", label=name, zorder=3, **style)
    axes.set(
        xlabel="Dimension 1",
        ylabel="Dimension 2",
        xticks=[],
        yticks=[],
        title="Pieces by their interval trigrams; large marks are centres",
    )
    drawing.legend(loc="outside right center")
    return drawing


def note_by_note(
    title: str, pitches: Sequence[int], predictability: Mapping[str, np.ndarray], shown: int = 48
) -> Figure:
    drawing = figure(8, 3.8)
    tune, bars = drawing.subplots(2, sharex=True, height_ratios=[1, 2])
    tune.plot(range(1, len(pitches[:shown]) + 1), pitches[:shown], "o-", color="black", markersize=3, linewidth=0.5)
    tune.set(title=title, ylabel="Pitch")
    for offset, (name, scores) in zip((-0.2, 0.2), predictability.items(), strict=True):
        bars.bar(np.arange(len(scores[: shown - 1])) + 2 + offset, scores[: shown - 1], 0.4, label=name)
    bars.set(xlabel="Note", ylabel="Predictability, z")
    drawing.legend(loc="outside lower center", ncols=2)
    return drawing
