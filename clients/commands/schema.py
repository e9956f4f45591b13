import argparse
import json

from listener import frames


def run(options: argparse.Namespace) -> None:
    print(json.dumps(frames.schema(), indent=2))
