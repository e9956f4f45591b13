import argparse

from listener.errors import InputError
from streams.audio.card import SoundSystem
from streams.midi.names import CLIENT
from streams.midi.system import MidiSystem


def _list(title: str, names: list[str]) -> None:
    print(f"{title}:")
    print("\n".join(f"  {name}" for name in names) or "  none")


def _list_midi(api: str | None) -> None:
    try:
        system = MidiSystem(api)
    except InputError as error:
        print(f"No MIDI ports: {error}. OSC and the websocket work without them.")
        return
    _list(f"MIDI inputs, through {system.name}", system.inputs())
    _list(f"MIDI outputs, through {system.name}", system.outputs())
    print(f"`listener serve` hears every input, and offers a port of its own, {CLIENT}. --midi NAME picks one.")


def _list_audio() -> None:
    try:
        devices = SoundSystem().inputs()
    except InputError as error:
        print(f"No audio inputs: {error}. Sound files and the page's microphone work without it.")
        return
    default = {device.name for device in devices if device.is_default}
    names = dict.fromkeys(device.name for device in devices)
    _list("Audio inputs", [f"{name} (the default)" if name in default else name for name in names])
    print("`listener serve --audio` hears the default input, and --audio NAME another.")


def run(options: argparse.Namespace) -> None:
    _list_midi(options.midi_api)
    _list_audio()
