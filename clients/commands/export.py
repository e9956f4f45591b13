import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from clients.options import config_of
from listener.errors import InputError, counted
from streams.disk import write_whole
from streams.state import exports, forgetting, recordings, state_folder
from streams.state.journal import Journal, Performance, opened
from streams.state.selection import selected

FORMATS = {".mid": "midi", ".midi": "midi", ".csv": "csv", ".jsonl": "jsonl", ".html": "html", ".htm": "html"}


def _summary(performance: Performance) -> str:
    began = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(performance.began))
    minutes, seconds = divmod(round(performance.end - performance.start), 60)
    notes = counted(performance.notes, "note")
    return f"{began}, {minutes}:{seconds:02} long, {notes}" + (f": {performance.title}" if performance.title else "")


def _list(folder: Path, with_strays: bool) -> None:
    performances = recordings.listed(folder, with_strays=True)
    shown = [performance for performance in performances if with_strays or not recordings.is_stray(performance)]
    for performance in shown:
        print(f"{performance.id:>5}  {_summary(performance)}")
    if shown:
        print("Export one with `listener export NUMBER -o FILE.mid`, or .csv or .html; several as in `3-7` or `today`.")
    if strays := len(performances) - len(shown):
        print(f"Recordings of a stray note or two are left out ({strays}); --all lists them.")
    if not performances:
        print(f"Nothing has been recorded in {folder}.")
    for damaged in sorted(folder.glob("damaged-*.sqlite3")):
        print(f"Earlier performances are in {damaged}, which is damaged; SQLite's .recover may save them.")


def _form(options: argparse.Namespace) -> str:
    usual = "html" if options.beside else "csv"
    form = options.format or (FORMATS.get(Path(options.output).suffix.lower()) if options.output else usual)
    if form is None:
        raise InputError(f"{options.output}: end the name in .mid, .csv, .jsonl or .html, or give --format")
    return form


def _told_apart(chosen: list[Performance]) -> list[Performance]:
    """A table's `piece` is the title, which two performances may share."""
    uses = Counter(past.title for past in chosen)
    return [
        past._replace(title=f"{past.title} (no. {past.id})") if past.title and uses[past.title] > 1 else past
        for past in chosen
    ]


def _exported(journal: Journal, chosen: list[Performance], options: argparse.Namespace) -> bytes:
    form, heard = _form(options), (recordings.read(journal, past) for past in _told_apart(chosen))
    if options.beside and (form != "html" or len(chosen) > 1):
        raise InputError("--beside sets one performance beside another, in an .html report")
    if form == "midi" and len(chosen) > 1:
        raise InputError(f"a MIDI file holds one performance, and {len(chosen)} were named")
    if form == "midi":
        return exports.as_midi(next(heard))
    if form != "html":
        return (exports.as_csv if form == "csv" else exports.as_json_lines)(heard, options.sounds)
    from clients.report import report, report_beside

    if options.beside:
        return report_beside(next(heard), recordings.read(journal, recordings.find(journal, options.beside))).encode()
    return report(heard, len(chosen)).encode()


def _save(data: bytes, output: str | None) -> None:
    """It returns only when the data is safe, since the recording may be deleted next."""
    if output is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    path = Path(output)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            path.write_bytes(data)
        else:
            write_whole(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}") from error


def _number_to_delete(folder: Path, name: str) -> int:
    with opened(folder) as journal:
        if recordings.was_deleted(journal, name):
            return int(name)
        chosen, latest = recordings.find(journal, name), journal.performances()[-1]
    if name.lower() == "last" and chosen != latest:
        raise InputError(f"give a number: the last performance is {chosen.id}, and the last stray note is {latest.id}")
    return chosen.id


def _delete(folder: Path, number: int) -> str:
    forgetting.delete(folder, number)
    return (
        f"Deleted performance {number}. What was learnt from it is kept: the pitches and times of its melody, bass and"
        f" chords. `listener export {number} --forget` removes those too."
    )


def _forget(folder: Path, number: int) -> str:
    from trained.store import checkpoints

    forgotten = forgetting.forget(folder, number)
    holders = [
        checkpoints.path_of(folder, name)
        for name in checkpoints.names(folder)
        if forgetting.among(checkpoints.lessons_of(folder, name), forgotten).any()
    ]
    lines = [f"Deleted performance {number}, and all that was learnt from it."]
    lines += [f"The checkpoint {path} is left as it was saved, and still holds it." for path in holders]
    lines += [f"The damaged journal {path} may still hold it." for path in sorted(folder.glob("damaged-*.sqlite3"))]
    return "\n".join(lines)


def run(options: argparse.Namespace) -> None:
    folder = state_folder(config_of(options).state)
    remove = _forget if options.forget else _delete if options.delete else None
    names = options.performances
    if not names and not (remove or options.output or options.beside):
        _list(folder, options.all)
    elif remove and not (len(names) == 1 and (names[0].isdigit() or names[0].lower() == "last")):
        raise InputError("say which performance, one at a time, by its number or as last; `listener export` lists them")
    elif remove and not (options.output or options.format):
        print(remove(folder, _number_to_delete(folder, names[0])))
    else:
        with opened(folder) as journal:
            chosen = selected(journal, names, options.all)
            data = _exported(journal, chosen, options)
        _save(data, options.output)
        if remove:  # Standard output may be the export itself.
            print(remove(folder, chosen[0].id), file=sys.stdout if options.output else sys.stderr)
