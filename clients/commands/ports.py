import argparse

from listener.errors import InputError
from streams.midi.names import CLIENT
from streams.midi.system import MidiSystem


def run(options: argparse.Namespace) -> None:
    try:
        system = MidiSystem(options.midi_api)
    except InputError as error:
        print(f"No MIDI ports: {error}. OSC and the websocket work without them.")
        return
    for title, names in (("inputs", system.inputs()), ("outputs", system.outputs())):
        print(f"MIDI {title}, through {system.name}:")
        print("\n".join(f"  {name}" for name in names) or "  none")
    print(f"`listener serve` hears every input, and offers a port of its own, {CLIENT}. --midi NAME picks one.")
