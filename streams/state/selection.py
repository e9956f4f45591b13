"""Which past performances a user means: by number, by a range of numbers, or by day."""

import datetime
import re
from collections.abc import Iterable

from listener.errors import InputError
from streams.state import recordings
from streams.state.journal import Journal, Performance

DAYS_AGO = {"today": 0, "yesterday": 1}


def selected(journal: Journal, names: Iterable[str], with_strays: bool = False) -> list[Performance]:
    """In the order given, and each once. A stray note is left out of a range or a day, unless it is asked for."""
    among = [past for past in journal.performances() if with_strays or not recordings.is_stray(past)]
    found: list[Performance] = []
    for name in re.findall(r"[^,\s]+", " ".join(names).lower()):
        group = _group(name, among)
        if group == []:
            raise InputError(f"there is no performance in {name!r}; `listener export` lists them")
        found += group or [recordings.find(journal, name)]
    if not found:
        raise InputError("say which performance, by its number or as last; `listener export` lists them")
    return list(dict.fromkeys(found))


def _group(name: str, among: list[Performance]) -> list[Performance] | None:
    """None if the name is neither a range nor a day."""
    if numbers := re.fullmatch(r"(\d{1,18})-(\d{1,18})", name):
        first, last = sorted(map(int, numbers.groups()))
        return [past for past in among if first <= past.id <= last]
    if day := _day(name):
        return [past for past in among if datetime.date.fromtimestamp(past.began) == day]
    return None


def _day(name: str) -> datetime.date | None:
    """By this machine's clock, as the list shows it."""
    if name in DAYS_AGO:
        return datetime.date.today() - datetime.timedelta(DAYS_AGO[name])
    if not re.fullmatch(r"\d+([-/.]\d+){2}", name):
        return None
    try:
        return datetime.datetime.strptime(re.sub("[/.]", "-", name), "%Y-%m-%d").date()
    except ValueError:
        raise InputError(f"{name!r} is not a day; write one as YYYY-MM-DD") from None
