import argparse
import asyncio
import contextlib
import sys

from clients import words
from clients.client import Client, Gap, Lost
from clients.options import service_url
from listener import frames
from listener.spelling import C_MAJOR, key_name, pitch_name
from listener.surprise import rarity

BAR_WIDTH, BAR_HALVINGS, WORTH_A_LINE = 24, 10.0, 0.97
HEADING = f"{'time':>8}  {'note':9} {'bits':>5} {'surprise':{BAR_WIDTH}}  expected"


def _bar(surprise: float) -> str:
    """Each halving of the share of more surprising events adds the same length, so that the top can be told apart."""
    length = min(round(BAR_WIDTH * rarity(surprise) / BAR_HALVINGS), BAR_WIDTH)
    return (("#" if surprise >= WORTH_A_LINE else "=") * length).ljust(BAR_WIDTH)


class Monitor:
    """One line for each thing that happens, so that it works over any connection and in a log."""

    def __init__(self) -> None:
        self._expected: dict[str | None, list[float]] = {}
        self._beat, self._several, self._key = "", False, C_MAJOR

    def line(self, item: frames.Frame | Gap | Lost) -> str | None:
        if isinstance(item, Lost):
            return f"Not connected ({item.cause}); trying again."
        if isinstance(item, Gap):
            return f"Missed {item.missed} {item.type} frames."
        if isinstance(item, frames.Hello):
            self._several = len(item.listeners) > 1
            states = "".join(f"\n{status.source}: {status.cause}" for status in item.statuses)
            return f"Watching {', '.join(item.listeners)}. Ctrl-C stops.{states}\n{HEADING}"
        text = self._describe(item)
        return text and f"{item.time:8.2f}  {text}{f'  [{item.listener}]' if self._several and item.listener else ''}"

    def _describe(self, frame: frames.Frame) -> str | None:
        if isinstance(frame, frames.Beat | frames.Chord):
            self._key = frame.key.number
        match frame:
            case frames.Expect(voice="melody"):
                self._expected[frame.listener] = frame.pitch
            case frames.Beat():
                self._beat = f", {frame.tempo:.0f} bpm, last DRE {frame.dre:.1f} ({frame.state})"
            case frames.Note(voice="melody"):
                expected = self._expected.get(frame.listener, [])
                guesses = sorted(range(len(expected)), key=expected.__getitem__, reverse=True)[:2]
                instead = ", ".join(f"{pitch_name(pitch, self._key)} {expected[pitch]:.0%}" for pitch in guesses)
                return f"{f'{pitch_name(frame.pitch, self._key)} ({frame.pitch})':9} {frame.ic:5.1f} {_bar(frame.surprise)}  {instead}"
            case frames.Moment() if frame.surprise >= WORTH_A_LINE:
                return f"{'MOMENT':9} {frame.ic:5.1f} {_bar(frame.surprise)}  {frame.why}"
            case frames.Chord():
                return f"{'chord':9} {frame.ic:5.1f} {frame.name}, {frame.roman} of {key_name(self._key)}{self._beat}"
            case frames.Hindsight():
                again = f"DRE {frame.dre:.1f}, now {frame.dre_now:.1f}"
                return f"{'hindsight':15} the surprise at {frame.since:.2f} was {words.outcome(frame)} ({again})"
            case frames.Silence():
                return f"{'silence':9} {frame.ic:5.1f}"
            case frames.Reset():
                self._key = C_MAJOR
                return f"new piece: {frame.cause}"
            case frames.Trigger():
                return f"trigger {frame.name} at {frame.value:.2f}"
            case frames.Status() | frames.Error():
                return f"{frame.source}{' refused' if isinstance(frame, frames.Error) else ''}: {frame.cause}"
        return None


async def _watch(options: argparse.Namespace) -> None:
    monitor = Monitor()
    async with Client(
        service_url(options), [name for name in frames.TYPES if name != "sound"], options.token
    ) as client:
        async for item in client:
            if line := monitor.line(item):
                # Names come from devices and strangers, and must not be able to send the terminal commands.
                print("".join(sign if sign.isprintable() or sign == "\n" else "?" for sign in line), flush=True)


def run(options: argparse.Namespace) -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # Not every terminal has sharps and flats.
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_watch(options))
