import argparse
import json
from collections.abc import Iterator

from listener.errors import counted
from trained.store import catalogue
from trained.store.model_file import Card


def _files_by_licence(card: Card) -> dict[str, list[str]]:
    """The shipped files that the model loads beside its own."""
    found: dict[str, list[str]] = {}
    for file in sorted(set(catalogue.borrowed(card).values())):
        found.setdefault(catalogue.shipped_card(file).licence, []).append(file)
    return found


def _rows(card: Card, in_full: bool) -> Iterator[tuple[str, object]]:
    yield "corpus", card.corpus
    built = f"{counted(card.pieces, 'piece')}, {card.notes:,} notes"
    yield "size", built if card.pieces else "not built yet; it is built on first use"
    yield "licence", card.licence
    for licence, files in _files_by_licence(card).items():
        yield "loads", f"{', '.join(files)}: {licence}"
    yield "learning", "goes on learning" if card.learns else "stays as it is, unless --learn on"
    for part, settings in card.settings.items():
        if in_full and settings:
            yield part, json.dumps(settings)
        elif "sources" in settings:
            yield part, f"{settings['configuration'].upper()} over {', '.join(settings['sources'])}"
    yield "format", card.format


def run(options: argparse.Namespace) -> None:
    for name in options.names or catalogue.names():
        card = catalogue.card_of(name)
        print(f"{name}: {card.about}")
        for label, value in _rows(card, in_full=bool(options.names)):
            print(f"  {label:9} {value}")
        print()
