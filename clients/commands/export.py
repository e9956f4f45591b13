import argparse
import contextlib
import io
import sys
import time
from pathlib import Path
from typing import BinaryIO

import msgspec

from clients.options import config_of
from listener import frames
from listener.errors import InputError
from streams import tables
from streams.files.midi_writer import write_midi
from streams.state import recordings, state_folder
from streams.state.journal import Performance, opened

FORMATS = {".mid": "midi", ".midi": "midi", ".csv": "csv", ".jsonl": "jsonl", ".html": "html", ".htm": "html"}
EXPORTED = (frames.Note, frames.Beat, frames.Chord, frames.Silence, frames.Trigger, frames.Reset)


def _title(performance: Performance) -> str:
    minutes, seconds = divmod(round(performance.end - performance.start), 60)
    return f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(performance.began))}, {minutes}:{seconds:02} long, {performance.notes:,} notes"


def _write(out: BinaryIO, form: str, recording: recordings.Recording) -> None:
    if form == "midi":
        write_midi(out, recordings.key_presses(recording))
    elif form == "csv":
        text = io.TextIOWrapper(out, "utf-8", newline="")
        tables.write_frames(text, (frame for frame in recording.frames if type(frame) in EXPORTED), EXPORTED)
        text.detach()
    elif form == "jsonl":
        out.write(msgspec.json.Encoder().encode_lines(recording.frames))
    else:
        from clients.report import report

        out.write(report(_title(recording.performance), recording).encode())


def run(options: argparse.Namespace) -> None:
    folder = state_folder(config_of(options).state)
    with opened(folder) as journal:
        performances = {str(performance.id): performance for performance in journal.performances()}
        if options.performance is None:
            for number, performance in performances.items():
                print(f"{number:>5}  {_title(performance)}")
            print(
                "Export one with `listener export NUMBER -o FILE.mid`, or .csv or .html."
                if performances
                else f"Nothing has been recorded in {folder}."
            )
            return
        chosen = performances.get(
            next(reversed(performances), "") if options.performance.lower() == "last" else options.performance
        )
        if chosen is None:
            raise InputError(f"there is no performance {options.performance!r}; `listener export` lists them")
        if options.delete:
            journal.delete(chosen.id)
            print(f"Deleted performance {chosen.id}. What was learnt from it is kept.")
            return
        form = options.format or (FORMATS.get(Path(options.output).suffix.lower()) if options.output else "csv")
        if form is None:
            raise InputError(f"{options.output}: end the name in .mid, .csv, .jsonl or .html, or give --format")
        recording = recordings.read(journal, chosen)
    with open(options.output, "wb") if options.output else contextlib.nullcontext(sys.stdout.buffer) as out:
        _write(out, form, recording)
