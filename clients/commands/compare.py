import argparse
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from clients import study_plots
from listener.errors import InputError, nearest
from streams import tables
from trained.corpora.melodies import read_melodies
from trained.studies import pearce_eerola


def _write(path: Path, header: Sequence[str], rows: Iterable[Iterable]) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        tables.write_rows(out, header, rows)


def _named_paths(arguments: Sequence[str]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for argument in arguments:
        name, equals, path = argument.partition("=")
        if not equals or Path(argument).exists():
            name, path = Path(argument).stem if Path(argument).stem not in named else argument, argument
        named.setdefault(name, []).append(path)
    if len(named) < 2:
        raise InputError("give at least two corpora to compare")
    return named


def _similarities(corpora: pearce_eerola.Corpora, folder: Path) -> None:
    rows, reference = pearce_eerola.similarities(corpora), next(iter(corpora))
    _write(folder / "similarity.csv", pearce_eerola.Similarity._fields, rows)
    study_plots.similarities(rows, reference).savefig(folder / "similarity.png")
    width = max(map(len, corpora))
    for measure in pearce_eerola.Similarity._fields[3:]:
        print(f"\n{measure.replace('_', ' ').capitalize()}, against {reference}")
        print(
            " " * width,
            *(f"{f'{feature} {n}':>10}" for feature in pearce_eerola.FEATURES for n in pearce_eerola.LENGTHS),
        )
        for name in list(corpora)[1:]:
            print(name.ljust(width), *(f"{getattr(row, measure):10.3f}" for row in rows if row.corpus == name))


def _map(corpora: pearce_eerola.Corpora, folder: Path) -> None:
    points = pearce_eerola.piece_map(corpora)
    if not points:
        print("\nNo map: it needs at least four different pieces.")
        return
    _write(folder / "map.csv", pearce_eerola.Point._fields, points)
    study_plots.piece_map(points).savefig(folder / "map.png")
    print("\nHow well each corpus clusters on the map (mean silhouette, -1 to 1)")
    for name in dict.fromkeys(point.corpus for point in points):
        print(f"{statistics.fmean(point.silhouette for point in points if point.corpus == name):6.2f}  {name}")


def _follow(path: str, listeners: pearce_eerola.Corpora, output: Path) -> None:
    melody = read_melodies([path], "voices", "krumhansl").items[0]
    if len(melody.tones) < 3:
        raise InputError(f"{path}: its top voice has fewer than three notes")
    pitches = [tone.cpitch for tone in melody.tones]
    heard = {name: pearce_eerola.note_by_note(melody, corpus) for name, corpus in listeners.items()}
    header = ["note", "pitch", *(f"{measure} {name}" for name in heard for measure in ("ic", "z"))]
    columns = [column.tolist() for pair in heard.values() for column in pair]
    _write(output.with_suffix(".csv"), header, zip(range(2, len(pitches) + 1), pitches[1:], *columns, strict=True))
    study_plots.note_by_note(Path(path).name, pitches, {name: pair[1] for name, pair in heard.items()}).savefig(
        output.with_suffix(".png")
    )
    print(
        f"\n{Path(path).name}, bits a note:", ", ".join(f"{name} {pair[0].mean():.2f}" for name, pair in heard.items())
    )


def run(options: argparse.Namespace) -> None:
    named, folder, corpora = _named_paths(options.corpora), Path(options.output), {}
    for name in options.listeners or ():
        if name not in named or len(set(options.listeners)) < 2:
            raise InputError(f"--listeners needs two different corpora, not {name!r}{nearest(name, named)}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, paths in named.items():
        read = read_melodies(paths, options.polyphony, "krumhansl")
        corpora[name] = read.items
        print(f"{name}: {read.summary()}")
    shares = {name: pearce_eerola.interval_shares(melodies) for name, melodies in corpora.items()}
    _write(folder / "intervals.csv", ["interval", *shares], zip(pearce_eerola.INTERVALS, *shares.values(), strict=True))
    study_plots.intervals(shares).savefig(folder / "intervals.png")
    _similarities(corpora, folder)
    _map(corpora, folder)
    listeners = {name: corpora[name] for name in options.listeners or list(corpora)[:2]}
    for number, path in enumerate(options.piece, 1):
        _follow(path, listeners, folder / f"notes-{number}")
    print(f"\nTables and plots are in {folder}")
