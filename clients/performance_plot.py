"""A performance as a figure: the notes, and under them each listener's surprise, uncertainty and DRE."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from clients.plots import COLOURS, figure
from listener import frames
from listener.theory import note_name

TOP_BITS = 12
SHADES = LinearSegmentedColormap.from_list("surprise", [COLOURS[5], COLOURS[4], COLOURS[1], "#5a1a00"])


def _roll(axes: Axes, said: Sequence[frames.Frame], melody: list[frames.Note]) -> None:
    held: dict[tuple[int, int], float] = {}
    bars = []
    for sound in (frame for frame in said if isinstance(frame, frames.Sound) and not frame.drum):
        if (start := held.pop((sound.pitch, sound.channel), None)) is not None:
            bars.append((sound.pitch, start, sound.time))
        if sound.velocity:
            held[sound.pitch, sound.channel] = sound.time
    bars += [(pitch, start, start + 0.3) for (pitch, _), start in held.items()]
    pitches, starts, ends = np.array(bars).reshape(-1, 3).T
    axes.hlines(pitches, starts, ends, color="#cccccc", linewidth=1.5, rasterized=len(bars) > 5000)
    times, bits = [note.time for note in melody], [note.ic for note in melody]
    dots = axes.scatter(
        times,
        [note.pitch for note in melody],
        np.clip(4000 / max(len(melody), 1), 5, 28),
        bits,
        cmap=SHADES,
        vmin=0,
        vmax=TOP_BITS,
        linewidths=0,
        zorder=3,
    )
    axes.figure.colorbar(dots, axes.inset_axes((1.01, 0, 0.012, 1)), label="IC, bits", extend="max")
    low, high = axes.get_ylim()
    octaves = range(12 * int(np.ceil(max(low, 0) / 12)), int(high) + 1, 12)
    if len(octaves) > 1:
        axes.set_yticks(octaves, map(note_name, octaves))
    axes.set_ylabel("Pitch")


def performance(title: str, said: Sequence[frames.Frame]) -> Figure:
    drawing = figure(9, 5.6)
    roll, surprise, entropy, dre = panels = drawing.subplots(4, sharex=True, height_ratios=[3.2, 1.3, 1, 1])
    names = list(dict.fromkeys(frame.listener for frame in said if frame.listener))
    melodies = [
        [f for f in said if isinstance(f, frames.Note) and (f.listener, f.voice) == (name, "melody")] for name in names
    ]
    _roll(roll, said, melodies[0] if melodies else [])
    for index, (name, notes) in enumerate(zip(names, melodies, strict=True)):
        beats = [frame for frame in said if isinstance(frame, frames.Beat) and frame.listener == name]
        colour, times = COLOURS[index % len(COLOURS)], [note.time for note in notes]
        surprise.vlines(
            times, 0, [note.ic for note in notes], color=colour, linewidth=0.6, alpha=0.7 if len(names) == 1 else 0.25
        )
        surprise.plot(
            times,
            [note.ic for note in notes],
            ".",
            color=colour,
            markersize=2.5,
            label=name if len(names) > 1 else None,
        )
        entropy.step(times, [note.entropy for note in notes], where="post", color=colour, linewidth=0.7)
        dre.step([beat.time for beat in beats], [beat.dre for beat in beats], where="post", color=colour, linewidth=0.7)
    for kind, marker, colour, level in ((frames.Silence, "|", "black", 0.03), (frames.Trigger, "v", COLOURS[1], 0.98)):
        if times := [frame.time for frame in said if isinstance(frame, kind)]:
            roll.plot(
                times,
                [level] * len(times),
                marker,
                color=colour,
                transform=roll.get_xaxis_transform(),
                label=kind.__name__.lower(),
            )
    for axes, label in zip(panels[1:], ("IC, bits", "Entropy, bits", "DRE"), strict=True):
        axes.set(ylabel=label, ylim=(0, None))
    roll.set_title(title, loc="left")
    dre.set(
        xlabel="Time, s",
        xlim=(min((frame.time for frame in said if isinstance(frame, frames.Sound)), default=0) - 0.5, None),
    )
    drawing.align_ylabels()
    if any(axes.get_legend_handles_labels()[0] for axes in panels):
        drawing.legend(loc="outside lower center", ncols=6)
    return drawing
