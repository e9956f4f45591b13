"""The `listener` command. Each subcommand's code is imported only when it runs, so that --help is instant."""

import argparse
import importlib
import importlib.metadata
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from listener.errors import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def ranged(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return kind(text)

    return number


def on_off(text: str) -> bool:
    if text.lower() not in ("on", "off"):
        raise argparse.ArgumentTypeError(f"choose on or off, not {text!r}")
    return text.lower() == "on"


PORT, CHANNEL = ranged(int, 0, 65535), ranged(int, 1, 16)


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="settings in TOML; options given here override them")


def add_state(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "--state", metavar="DIR", help="the folder of recordings and checkpoints (default: your data folder)"
    )


def add_listening(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("listening").add_argument
    add(
        "--model",
        action="append",
        dest="models",
        metavar="NAME|PATH",
        help="a listener; repeat for several (default: default)",
    )
    add("--texture", choices=["auto", "mono", "poly"], help="mono: every note is melody; poly: wait 40 ms for chords")
    add("--beat", choices=["auto", "track"], help="auto: use a clock, /beat or a file's bars if there are any")
    add(
        "--learn",
        type=on_off,
        metavar="on|off",
        help="whether long-term memory learns (default: on, but not if historical)",
    )
    add("--key", metavar="'F# minor'", help="a fixed key (default: follow the music)")
    add("--melody-channel", type=CHANNEL, metavar="N", help="the MIDI channel that has the melody")
    add("--drum-channels", type=CHANNEL, nargs="*", metavar="N", help="channels that only mark the beat (default: 10)")
    add("--pedal", type=on_off, metavar="on|off", help="whether pedals hold notes (default: on)")
    add("--mpe", action="store_true", default=None, help="treat all channels as one instrument")
    add("--meter-bias", type=int, choices=[2, 3, 4], help="the meter that the Jordan net expects at first")
    add_state(parser)
    add("--new-piece-after", type=float, metavar="SECONDS", help="silence that starts a new piece (default: 10)")


def add_site(parser: argparse.ArgumentParser) -> Callable[..., Any]:
    add = parser.add_argument_group("connections").add_argument
    add("--host", help="the address to listen on (default: localhost, this machine only)")
    add("--port", type=PORT, help="for the page and the websocket (default: 8765)")
    add("--allow-origin", action="append", dest="allow_origins", metavar="URL", help="admit pages from your own site")
    add("--mqtt", dest="mqtt_url", metavar="URL", help="a broker, such as mqtt://localhost:1883")
    add("--mqtt-prefix", metavar="TOPIC", help="the start of every topic (default: listener)")
    return add


def add_service(parser: argparse.ArgumentParser) -> None:
    add = add_site(parser)
    add("--osc-port", type=PORT, metavar="PORT", help="for OSC over UDP (default: 9000)")
    add(
        "--midi",
        action="append",
        metavar="NAME",
        help="a MIDI input, or part of its name; repeatable; 'none' for no MIDI (default: all)",
    )
    add(
        "--osc-sender",
        action="append",
        dest="osc_senders",
        metavar="ADDRESS",
        help="take OSC from this address or network too",
    )
    add(
        "--osc-preset",
        action="append",
        dest="osc_presets",
        choices=["tidal", "ableton", "osmid", "notochord"],
        help="understand that program's addresses",
    )
    add("--monitor", action="store_true", default=None, help="log every OSC message")
    add("--midi-api", metavar="NAME", help="the MIDI system, such as alsa or jack (default: the first that works)")
    add_listening(parser)


def add_system(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("counting models").add_argument
    add(
        "--viewpoints",
        action="append",
        metavar="A,B:C",
        help="source viewpoints; a colon links them, as in cpitch,cpint:ioi",
    )
    add("--configuration", type=str.lower, choices=["stm", "ltm", "ltm+", "both", "both+"], help="default: both+")
    add("--order", type=int, metavar="N", help="the order bound of both memories (default: none, PPM*)")
    add("--forgetting", type=float, metavar="RATE", help="each note multiplies earlier counts by exp(-RATE)")
    add(
        "--ltm",
        metavar="NAME=VALUE,...",
        help="order_bound, fixed_order, escape, update_exclusion, exclusion, mixtures, forgetting",
    )
    add("--stm", metavar="NAME=VALUE,...", help="the same for short-term memory, as in escape=c,update_exclusion=false")
    add("--viewpoint-bias", type=float, metavar="B", help="entropy weighting among viewpoints (default: 2)")
    add("--ltm-stm-bias", type=float, metavar="B", help="entropy weighting between the memories (default: 7)")


def build() -> Parser:
    parser = Parser(prog="listener", description="Listens to music as it is played. Try: listener demo")
    parser.add_argument("--version", action="version", version=importlib.metadata.version("music-listener"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, about: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=about[0].upper() + about[1:] + ".")

    demo = command("demo", "play real music to a listener, and open its page")
    demo.add_argument("--no-browser", action="store_true", help="do not open the page")
    add_service(demo)

    serve = command("serve", "listen to MIDI, OSC and websockets, and broadcast frames")
    add_service(serve)
    memory = serve.add_argument_group("remembering")
    start = memory.add_mutually_exclusive_group()
    start.add_argument("--fresh", action="store_true", help="start a new memory, and keep the old one")
    start.add_argument("--checkpoint", metavar="NAME", help="return to a saved memory, and keep the old one")
    start.add_argument(
        "--no-record", dest="record", action="store_false", default=None, help="store nothing, and resume nothing"
    )
    memory.add_argument("--disk-limit-gb", type=float, metavar="GB", help="recording stops at this size (default: 20)")

    play = command("play", "send a file to a running service in real time")
    play.add_argument("file", metavar="FILE")
    play.add_argument("--speed", type=ranged(float, 0.01, 1000), default=1.0, help="2 plays twice as fast")
    add_address(play)

    analyze = command("analyze", "print the frames that a file would give live")
    analyze.add_argument("files", nargs="+", metavar="FILE", help="MIDI, MusicXML, kern or ABC")
    analyze.add_argument("--format", choices=["jsonl", "csv"], help="default: jsonl")
    analyze.add_argument("--plot", metavar="FILE", help="draw a figure, as PNG, SVG or PDF")
    analyze.add_argument("--types", default="", metavar="note,beat", help="print only these frames")
    add_listening(analyze)

    train = command("train", "make a listener from files, folders or music21 collections")
    train.add_argument("paths", nargs="+", metavar="PATH")
    train.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    train.add_argument(
        "--polyphony",
        choices=["heard", "voices", "skyline"],
        default="heard",
        help="learn the melody as it is heard live (default), every voice, or the top line",
    )
    train.add_argument(
        "--learn", type=on_off, default=True, metavar="on|off", help="whether it goes on learning as it listens"
    )
    train.add_argument("--counts-only", action="store_true", help="build no network; any option below implies this")
    add_system(train)

    evaluate = command("evaluate", "cross-validate the counting models, as IDyOM does")
    evaluate.add_argument(
        "paths", nargs="+", metavar="PATH", help="files, folders, music21 collections or .jsonl melody sets"
    )
    evaluate.add_argument(
        "--target", choices=["cpitch", "onset", "dur", "bioi", "sonority"], help="what to predict (default: cpitch)"
    )
    evaluate.add_argument("-k", "--folds", type=int, default=10, metavar="K", help="number of folds (default: 10)")
    evaluate.add_argument("--select", action="store_true", help="choose among the viewpoints, stepwise")
    evaluate.add_argument(
        "--polyphony", choices=["voices", "skyline", "sonorities"], default="voices", help="default: voices"
    )
    evaluate.add_argument(
        "--key", choices=["score", "krumhansl"], default="score", help="the tonic for scale degrees (default: score)"
    )
    evaluate.add_argument("--csv", metavar="FILE", help="write a row for each note")
    add_system(evaluate)

    compare = command("compare", "run Pearce and Eerola's corpus studies")
    compare.add_argument(
        "corpora", nargs="+", metavar="[NAME=]PATH", help="the first is the reference; paths with one name are pooled"
    )
    compare.add_argument(
        "-o", "--output", default="comparison", metavar="FOLDER", help="for tables and plots (default: comparison)"
    )
    compare.add_argument(
        "--piece", action="append", default=[], metavar="FILE", help="follow its top voice note by note; repeatable"
    )
    compare.add_argument(
        "--listeners", nargs=2, metavar="NAME", help="the two corpora that follow it (default: the first two)"
    )
    compare.add_argument("--polyphony", choices=["voices", "skyline"], default="voices", help="default: voices")

    models = command("models", "list listeners and their cards")
    models.add_argument("names", nargs="*", metavar="NAME|PATH", help="only these, with all their settings")

    add_address(command("watch", "follow a running service in the terminal"))

    export = command("export", "list past performances, or save one")
    export.add_argument("performance", nargs="?", metavar="NUMBER|last")
    export.add_argument(
        "-o", "--output", metavar="FILE", help="a .mid, .csv, .jsonl or .html file (default: CSV on standard output)"
    )
    export.add_argument("--format", choices=["midi", "csv", "jsonl", "html"], help="default: by the file's name")
    export.add_argument("--delete", action="store_true", help="delete this performance's recording")
    add_state(export)

    checkpoint = command("checkpoint", "list memories and checkpoints, or save the memory under a name")
    checkpoint.add_argument("name", nargs="?", metavar="NAME")
    checkpoint.add_argument("--memory", type=int, metavar="NUMBER", help="an earlier memory (default: the one in use)")
    checkpoint.add_argument("--replace", action="store_true", help="overwrite a checkpoint of that name")
    add_state(checkpoint)

    relay = command("relay", "serve a service's frames from a broker to a large audience")
    add_config(relay)
    add_site(relay)

    command("schema", "print the JSON Schema of the frames")

    ports = command("ports", "list MIDI ports")
    ports.add_argument("--midi-api", metavar="NAME", help="the MIDI system, such as alsa or jack")
    return parser


def add_address(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="localhost", help="where the service runs (default: localhost)")
    parser.add_argument("--port", type=PORT, default=8765, help="its port (default: 8765)")
    parser.add_argument("--url", help="its websocket, such as wss://example.org/ws, in place of host and port")
    parser.add_argument(
        "--token",
        default=os.environ.get("LISTENER_TOKEN"),
        help="if it is open to a network (default: $LISTENER_TOKEN)",
    )


def service_url(options: argparse.Namespace) -> str:
    host = f"[{options.host}]" if ":" in options.host else options.host
    return options.url or f"ws://{host}:{options.port}/ws"


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build()
    options = parser.parse_args(arguments)
    if options.command is None:
        parser.print_help()
        return 0
    # Nothing here gains from BLAS threads, and they cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return importlib.import_module(f"clients.commands.{options.command}").run(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130


def complain(problem: object) -> None:
    print("listener:", " ".join(str(problem).splitlines()), file=sys.stderr)
