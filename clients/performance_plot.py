"""A performance as a figure: the notes, and under them the page's four curves."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from clients import words
from clients.plots import COLOURS, figure
from listener import frames
from listener.spelling import C_MAJOR, pitch_name
from listener.surprise import rarity

FULL_RARITY = 11
ODDS = (10, 100, 1000)
SHADES = LinearSegmentedColormap.from_list("surprise", [COLOURS[5], COLOURS[0], COLOURS[4], COLOURS[1], "#8a2b00"])
WHITE = (1.0, 1.0, 1.0, 1.0)
SHADE = Normalize(0, FULL_RARITY, clip=True)
TICK_STEPS_S, MOST_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800), 12
REASONS, REASON_ROWS, LETTERS_ACROSS = 8, 3, 125
HINDSIGHT_MARKS = {"passing": ("o", "passing"), "modulation": ("D", "new key"), "new meter": ("s", "new bar line")}

Kind = TypeVar("Kind")


def of_kind(said: Sequence[frames.Frame], kind: type[Kind]) -> list[Kind]:
    return [frame for frame in said if isinstance(frame, kind)]


def melodies_of(said: Sequence[frames.Frame]) -> dict[str | None, list[frames.Note]]:
    """By listener."""
    melodies: dict[str | None, list[frames.Note]] = {}
    for note in of_kind(said, frames.Note):
        if note.voice == "melody":
            melodies.setdefault(note.listener, []).append(note)
    return melodies


def hindsights_of(said: Sequence[frames.Frame]) -> list[frames.Hindsight]:
    """The first listener's that has any."""
    hindsights = of_kind(said, frames.Hindsight)
    return [each for each in hindsights if each.listener == hindsights[0].listener]


def heights(events: Sequence[frames.Moment] | Sequence[frames.Note]) -> np.ndarray:
    return np.minimum([rarity(event.surprise) for event in events], FULL_RARITY)


def scale_surprise(axes: Axes, signs: Sequence[int] = (1,)) -> None:
    ticks = {sign * math.log2(odds): words.one_in(1 / odds) for odds in ODDS for sign in signs}
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set_ylabel(words.SURPRISE.title)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)


def scale_time(axes: Axes, start: float, end: float) -> None:
    step = next((step for step in TICK_STEPS_S if end - start <= MOST_TICKS * step), None)
    axes.xaxis.set_major_locator(MultipleLocator(step or 3600 * math.ceil((end - start) / 3600 / MOST_TICKS)))
    axes.xaxis.set_major_formatter(lambda seconds, _: words.clock(seconds))
    axes.set(xlabel="Time in the piece", xlim=(start - 0.5, end + 0.5))


def _bars(sounds: list[frames.Sound]) -> np.ndarray:
    """Rows of pitch, start and end."""
    held: dict[tuple[int, int], float] = {}
    bars = []
    for sound in (sound for sound in sounds if not sound.drum):
        if (start := held.pop((sound.pitch, sound.channel), None)) is not None:
            bars.append((sound.pitch, start, sound.time))
        if sound.velocity:
            held[sound.pitch, sound.channel] = sound.time
    bars += [(pitch, start, start + 0.3) for (pitch, _), start in held.items()]
    return np.array(bars).reshape(-1, 3)


def _roll(axes: Axes, sounds: list[frames.Sound], melody: list[frames.Note]) -> None:
    bars = _bars(sounds)
    axes.hlines(*bars.T, color="#cccccc", linewidth=1.5, rasterized=len(bars) > 5000)
    # Before notes had a confidence, `surprise` was a rank, and bits are nearer to what the colours now mean.
    levels = heights(melody) if melody and melody[0].confidence is not None else [note.ic for note in melody]
    rims = SHADES(SHADE(np.array(levels, float)))
    faces = [WHITE if words.is_doubtful(note) else tuple(rim) for note, rim in zip(melody, rims, strict=True)]
    size = np.clip(3000 / max(len(melody), 1), 3, 22)
    times, pitches = [note.time for note in melody], [note.pitch for note in melody]
    axes.scatter(times, pitches, size, facecolors=faces, edgecolors=rims, linewidths=0.6, zorder=3)
    keys = {"expected": (SHADES(0.1),) * 2, "surprising": (SHADES(0.7),) * 2}
    if any(map(words.is_doubtful, melody)):
        keys["may not be the melody"] = WHITE, SHADES(0.1)
    for label, (face, rim) in keys.items():
        axes.scatter([], [], 22, facecolors=[face], edgecolors=[rim], label=label)
    low, high = axes.get_ylim()
    octaves = range(12 * math.ceil(max(low, 0) / 12), int(high) + 1, 12)
    if len(octaves) < 2:
        octaves = range(12 * math.floor(max(low, 0) / 12), int(high) + 12, 12)
    axes.set_yticks(octaves, [pitch_name(pitch, C_MAJOR) for pitch in octaves])
    axes.set_ylabel("Notes")


def _marks(axes: Axes, said: Sequence[frames.Frame]) -> None:
    for kind, marker, colour, level in ((frames.Silence, "|", "black", 0.03), (frames.Trigger, "v", COLOURS[1], 0.98)):
        if times := [frame.time for frame in said if isinstance(frame, kind)]:
            where, label = axes.get_xaxis_transform(), kind.__name__.lower()
            axes.plot(times, [level] * len(times), marker, color=colour, transform=where, label=label)


def _moments(axes: Axes, moments: list[frames.Moment]) -> None:
    levels = heights(moments)
    axes.vlines([moment.time for moment in moments], 0, levels, colors=SHADES(SHADE(levels)), linewidth=0.9)
    scale_surprise(axes)
    axes.set_ylim(0, FULL_RARITY + 1.8 * REASON_ROWS + 0.5)
    axes.spines.left.set_bounds(0, FULL_RARITY)
    _reasons(axes, words.notable(moments)[:REASONS])


def _reasons(axes: Axes, best: list[frames.Moment]) -> None:
    """Each is written in the first row that has room for it."""
    start, end = axes.get_xlim()
    rows: list[list[tuple[float, float]]] = [[] for _ in range(REASON_ROWS)]
    for moment, level in zip(best, heights(best), strict=True):
        width = (len(moment.why or "") + 2) * (end - start) / LETTERS_ACROSS
        left = moment.time if moment.time + width < end else moment.time - width
        free = [row for row in rows if all(left + width < first or last < left for first, last in row)]
        if free:
            height = FULL_RARITY + 1 + 1.8 * rows.index(free[0])
            free[0].append((left, left + width))
            axes.vlines(moment.time, level, height + 0.6, color="#999999", linewidth=0.4)
            side = "left" if left == moment.time else "right"
            axes.text(moment.time, height, f" {moment.why} ", fontsize=7.5, ha=side, va="center")


def _steps(axes: Axes, series: Sequence[frames.Frame], value: Callable, colour: str) -> None:
    axes.step([frame.time for frame in series], list(map(value, series)), where="post", color=colour, linewidth=0.7)


def _hindsight(axes: Axes, hindsights: list[frames.Hindsight]) -> None:
    for reading, (marker, label) in HINDSIGHT_MARKS.items():
        if marked := [(each.since, each.dre) for each in hindsights if each.reading == reading]:
            face = "none" if reading == "passing" else COLOURS[1]
            times, dres = np.transpose(marked)
            axes.scatter(times, dres, s=14, marker=marker, fc=face, ec=COLOURS[1], label=label, zorder=3)


def _opinions(panels: Sequence[Axes], said: Sequence[frames.Frame]) -> None:
    ic, entropy, dre = panels
    melodies, beats = melodies_of(said), of_kind(said, frames.Beat)
    names = list(dict.fromkeys(frame.listener for frame in said if frame.listener))
    for index, name in enumerate(names):
        notes, colour, alone = melodies.get(name, []), COLOURS[index % len(COLOURS)], len(names) == 1
        times, bits = [note.time for note in notes], [note.ic for note in notes]
        ic.vlines(times, 0, bits, color=colour, linewidth=0.6, alpha=0.7 if alone else 0.25)
        ic.plot(times, bits, ".", color=colour, markersize=2.5, label=None if alone else name)
        _steps(entropy, notes, lambda note: note.entropy, colour)
        _steps(dre, [beat for beat in beats if beat.listener == name], lambda beat: beat.dre, colour)
    _hindsight(dre, hindsights_of(said))
    for axes, curve in zip(panels, (words.IC, words.ENTROPY, words.DRE), strict=True):
        axes.set(ylabel=curve.unit, ylim=(0, None))
        axes.set_title(curve.title, loc="left", fontsize=9, pad=2)


def performance(title: str, said: Sequence[frames.Frame]) -> Figure:
    """A recording that is older than moments has no curve of surprise."""
    sounds, moments = of_kind(said, frames.Sound), of_kind(said, frames.Moment)
    ratios = [3, *([2.4] if moments else []), 1, 1, 1]
    drawing = figure(9, 0.9 * sum(ratios))
    panels = drawing.subplots(len(ratios), sharex=True, height_ratios=ratios)
    times = [frame.time for frame in (*sounds, *moments)]
    scale_time(panels[-1], min(times, default=0), max(times, default=1))
    _roll(panels[0], sounds, next(iter(melodies_of(said).values()), []))
    _marks(panels[0], said)
    if moments:
        _moments(panels[1], moments)
    _opinions(panels[-3:], said)
    panels[0].set_title(title, loc="left")
    drawing.legend(loc="outside lower center", ncols=6)
    return drawing
