"""The commands that train, evaluate and describe listeners."""

from argparse import ArgumentParser
from typing import get_args

from clients.arguments.live import add_instrument
from clients.arguments.settings import Options, field_of, on_off, parsing
from listener.ppm.system import Smoothing, System
from trained.corpora.melodies import KeySource, Polyphony


def _add_system(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("counting models")
    system, add = Options(group, System), group.add_argument
    add(
        "--viewpoints",
        action="append",
        metavar="A,B:C",
        help="source viewpoints; a colon links them, as in cpitch,cpint:ioi",
    )
    system.add("configuration", "which memories predict; + lets the long-term one learn")
    add("--order", type=int, metavar="N", help="the order bound of both memories (default: none, PPM*)")
    Options(group, Smoothing).add("forgetting", "each note multiplies earlier counts by exp(-RATE)", metavar="RATE")
    add("--ltm", metavar="NAME=VALUE,...", help=", ".join(Smoothing.__struct_fields__))
    add("--stm", metavar="NAME=VALUE,...", help="the same for short-term memory, as in escape=c,update_exclusion=false")
    system.add("viewpoint_bias", "entropy weighting among viewpoints", metavar="B")
    system.add("ltm_stm_bias", "entropy weighting between the memories", metavar="B")


def train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH")
    add("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    add("--from", dest="from_model", metavar="MODEL", help="learn the corpus that this model holds, and any PATH too")
    add(
        "--polyphony",
        choices=["heard", "voices", "skyline"],
        default="heard",
        help="learn the melody as it is heard live (default), every voice, or the top line",
    )
    add_instrument(parser)
    add("--learn", type=on_off, default=True, metavar="on|off", help="whether it goes on learning as it listens")
    add("--counts-only", action="store_true", help="build no network; any option below implies this")
    _add_system(parser)


def evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="files, folders, music21 collections or .jsonl melody sets")
    # Chords come from hearing, and no melody set has them.
    targets = [name for name in parsing(field_of(System, "target").type)["choices"] if name != "chord"]
    Options(parser, System).add("target", "what to predict", choices=targets)
    add("--pretrain", nargs="+", action="extend", default=[], metavar="PATH", help="music that every fold learns first")
    add(
        "-k",
        "--folds",
        type=int,
        default=10,
        metavar="K",
        help="number of folds; 1 trains on --pretrain alone (default: %(default)s)",
    )
    add("--select", action="store_true", help="choose among the viewpoints, stepwise")
    add("--polyphony", choices=get_args(Polyphony), default="voices", help="default: %(default)s")
    add(
        "--key", choices=get_args(KeySource), default="score", help="the tonic for scale degrees (default: %(default)s)"
    )
    add("--csv", metavar="FILE", help="write a row for each note")
    _add_system(parser)


def compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("corpora", nargs="+", metavar="[NAME=]PATH", help="the first is the reference; paths with one name are pooled")
    add("-o", "--output", default="comparison", metavar="FOLDER", help="for tables and plots (default: %(default)s)")
    add("--piece", action="append", default=[], metavar="FILE", help="follow its top voice note by note; repeatable")
    add("--listeners", nargs=2, metavar="NAME", help="the two corpora that follow it (default: the first two)")
    add("--polyphony", choices=["voices", "skyline"], default="voices", help="default: %(default)s")


def models(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME|PATH", help="only these, with all their settings")
