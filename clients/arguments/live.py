"""The commands that listen, serve or talk to a service."""

import os
from argparse import ArgumentParser, _ArgumentGroup

from clients.arguments.settings import Options, field_of, parsing, ranged
from streams.config import Config, Mqtt


def _add_config(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="settings in TOML; options given here override them")


def _add_state(parser: ArgumentParser) -> None:
    _add_config(parser)
    about = "the folder of recordings and checkpoints (default: your data folder)"
    Options(parser, Config).add("state", about, metavar="DIR")


def add_instrument(parser: ArgumentParser | _ArgumentGroup) -> None:
    about = "what sound is heard as; solo is any one-line instrument (default: piano)"
    Options(parser, Config).add("instrument", about)


def _add_listening(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("listening")
    options = Options(group, Config)
    options.add("models", "a listener; repeat for several", "--model", metavar="NAME|PATH")
    add_instrument(group)
    options.add("texture", "mono: every note is melody; poly: wait 40 ms for chords")
    options.add("beat", "auto: use a clock, /beat or a file's bars if there are any")
    options.add("learn", "whether long-term memory learns (default: on, but not if historical)")
    options.add("key", "a fixed key (default: follow the music)", metavar="'F# minor'")
    options.add("melody_channel", "the MIDI channel that has the melody", metavar="N")
    options.add("drum_channels", "channels that only mark the beat", metavar="N", action="store", nargs="*")
    options.add("pedal", "whether pedals hold notes")
    options.switch("mpe", "treat all channels as one instrument")
    options.add("meter_bias", "the meter that the Jordan net expects at first")
    options.add("hindsight", "whether the Jordan net re-reads its context after a surprise")
    options.add("new_piece_after", "silence that starts a new piece", metavar="SECONDS")
    _add_state(parser)


def _add_site(parser: ArgumentParser) -> tuple[Options, Options]:
    group = parser.add_argument_group("connections")
    options, broker = Options(group, Config), Options(group, Mqtt)
    options.add("host", "the address to listen on; localhost is this machine only")
    options.add("port", "for the page and the websocket")
    options.add(
        "allow_origins", "admit pages from your own site; playing then needs the token", "--allow-origin", metavar="URL"
    )
    broker.add("url", "a broker, such as mqtt://localhost:1883", "--mqtt", dest="mqtt_url", metavar="URL")
    broker.add("prefix", "the start of every topic", "--mqtt-prefix", dest="mqtt_prefix", metavar="TOPIC")
    return options, broker


def _add_midi_api(options: Options) -> None:
    options.add("midi_api", "the MIDI system, such as alsa or jack (default: the first that works)", metavar="NAME")


def _add_service(parser: ArgumentParser) -> None:
    options, broker = _add_site(parser)
    about = "whether anyone at the broker may play (default: on, unless there is a token)"
    broker.add("input", about, "--mqtt-input", dest="mqtt_input")
    options.add("osc_port", "for OSC over UDP", metavar="PORT")
    options.add("osc_senders", "take OSC from this address or network too", "--osc-sender", metavar="ADDRESS")
    options.add("osc_presets", "understand that program's addresses", "--osc-preset")
    options.switch("monitor", "log every OSC message")
    about = "a MIDI input, or part of its name; repeatable; 'none' for no MIDI (default: all)"
    options.add("midi", about, metavar="NAME")
    _add_midi_api(options)
    about = "listen to a sound card: the default input, or one that `listener ports` lists, by part of its name"
    options.add("audio", about, metavar="DEVICE", nargs="?", const="default")
    _add_listening(parser)


def _add_address(parser: ArgumentParser) -> None:
    for name, about in (("host", "where the service runs"), ("port", "its port")):
        field = field_of(Config, name)
        parser.add_argument(
            f"--{name}", default=field.default, help=f"{about} (default: %(default)s)", **parsing(field.type)
        )
    parser.add_argument("--url", help="its websocket, such as wss://example.org/ws, in place of host and port")
    parser.add_argument(
        "--token",
        default=os.environ.get("LISTENER_TOKEN"),
        help="if the service has one (default: $LISTENER_TOKEN)",
    )


def demo(parser: ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    _add_service(parser)


def serve(parser: ArgumentParser) -> None:
    _add_service(parser)
    memory = parser.add_argument_group("remembering")
    start = memory.add_mutually_exclusive_group()
    start.add_argument("--fresh", action="store_true", help="start a new memory, and keep the old one")
    start.add_argument("--checkpoint", metavar="NAME", help="return to a saved memory, and keep the old one")
    Options(memory, Config).switch("record", "store nothing, and resume nothing", "--no-record")
    Options(memory, Config).add("disk_limit_gb", "recording stops at this size", metavar="GB")


def play(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--speed", type=ranged(float, 0.01, 1000), default=1.0, help="2 plays twice as fast")
    add_instrument(parser)
    _add_address(parser)


def analyze(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="PATH",
        help="MIDI, MusicXML, kern, ABC, .jsonl melodies, WAV, FLAC, Ogg, MP3 or folders",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv or .jsonl file (default: standard output)")
    parser.add_argument("--format", choices=["jsonl", "csv"], help="default: by the file's name, or else jsonl")
    parser.add_argument(
        "--rate", type=ranged(float, 0.01, 10_000), metavar="HZ", help="write evenly sampled regressors, as CSV"
    )
    parser.add_argument("--plot", metavar="FILE", help="draw a figure, as PNG, SVG or PDF")
    parser.add_argument("--types", default="", metavar="note,beat", help="print only these frames")
    _add_listening(parser)


def watch(parser: ArgumentParser) -> None:
    _add_address(parser)


def export(parser: ArgumentParser) -> None:
    parser.add_argument(
        "performances", nargs="*", metavar="WHICH", help="numbers, a range such as 3-7, last, today, or a YYYY-MM-DD"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a .mid, .csv, .jsonl or .html file (default: CSV on standard output)"
    )
    parser.add_argument("--format", choices=["midi", "csv", "jsonl", "html"], help="default: by the file's name")
    parser.add_argument(
        "--beside", metavar="NUMBER", help="in the report, set it beside another, such as its rehearsal"
    )
    parser.add_argument("--sounds", action="store_true", help="in CSV or JSON Lines, add every note's sound frames")
    parser.add_argument("--delete", action="store_true", help="delete its recording, after saving it if asked to")
    parser.add_argument("--forget", action="store_true", help="delete it, and all that was learnt from it")
    parser.add_argument("--all", action="store_true", help="include the recordings of a stray note or two")
    _add_state(parser)


def checkpoint(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument("--memory", type=int, metavar="NUMBER", help="an earlier memory (default: the one in use)")
    parser.add_argument("--replace", action="store_true", help="overwrite a checkpoint of that name")
    _add_state(parser)


def relay(parser: ArgumentParser) -> None:
    _add_config(parser)
    _add_site(parser)


def schema(parser: ArgumentParser) -> None:
    """It has no options."""


def ports(parser: ArgumentParser) -> None:
    _add_midi_api(Options(parser, Config))
