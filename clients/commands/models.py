import argparse
import json

from trained.store import catalogue


def run(options: argparse.Namespace) -> None:
    for name in options.names or catalogue.names():
        card = catalogue.card_of(name)
        print(f"{name}: {card.about}")
        print(f"  corpus    {card.corpus}")
        print(
            f"  size      {card.pieces:,} pieces, {card.notes:,} notes"
            if card.pieces
            else "  size      not built yet; it is built on first use"
        )
        print(f"  licence   {card.licence}")
        print(f"  learning  {'goes on learning' if card.learns else 'stays as it is, unless --learn on'}")
        for part, settings in card.settings.items():
            if options.names:
                print(f"  {part:9} {json.dumps(settings)}")
            elif "sources" in settings:
                print(f"  {part:9} {settings['configuration'].upper()} over {', '.join(settings['sources'])}")
        print(f"  format    {card.format}\n")
