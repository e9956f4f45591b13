"""The journal's SQLite file: its tables, their migrations, and the ways into it when the disk is full or read-only."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from streams.state import NewerFormat, reserve

NAME = "journal.sqlite3"
# Each step makes the format of its number from the one before. A new journal takes them all.
MIGRATIONS = {
    1: [
        "CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT, began REAL NOT NULL, origin TEXT NOT NULL, model TEXT NOT NULL)",
        "CREATE TABLE lessons (id INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL, data BLOB NOT NULL)",
        "CREATE INDEX lessons_by_memory ON lessons (memory)",
        """CREATE TABLE performances (
            id INTEGER PRIMARY KEY AUTOINCREMENT, began REAL NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
            notes INTEGER NOT NULL, hello BLOB NOT NULL)""",
        "CREATE TABLE chunks (id INTEGER PRIMARY KEY, performance INTEGER NOT NULL, data BLOB NOT NULL)",
        "CREATE INDEX chunks_by_performance ON chunks (performance)",
    ],
    2: ["ALTER TABLE performances ADD COLUMN title TEXT", "ALTER TABLE performances ADD COLUMN traces BLOB"],
}
FORMAT = max(MIGRATIONS)
LOG_PAGES = 64
"""How far SQLite's log may run ahead of the journal. On a full disk, the reserve must have room for it."""
DAMAGE_CODES = (1, 11, 26)  # SQLITE_ERROR, as for a missing table; SQLITE_CORRUPT; SQLITE_NOTADB.


def is_damage(error: Exception) -> bool:
    """As against a disk that is full, read-only or busy, which may pass."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in DAMAGE_CODES


def format_of(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def for_writing(folder: Path) -> sqlite3.Connection:
    """Makes the journal if there is none, and brings an old one up to this format."""
    log = f"PRAGMA wal_autocheckpoint = {LOG_PAGES}; PRAGMA journal_size_limit = {reserve.BYTES};"
    with _closed_on_failure(_connect(folder, "mode=rwc")) as database:
        if format_of(database) == 0:
            database.execute("PRAGMA auto_vacuum = FULL")  # What is deleted goes back to the disk.
        database.executescript(f"PRAGMA journal_mode = WAL; {log}")
        _migrate(database)
    return database


def for_reading(folder: Path) -> sqlite3.Connection:
    """Readers share a small file beside the journal. Where it cannot be made, no service is writing either."""
    try:
        return _connect(folder, "mode=rw")
    except sqlite3.OperationalError:
        log = folder / f"{NAME}-wal"
        if log.exists() and log.stat().st_size:  # A crash has left the last commits there.
            return _connect(folder, f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none", alone=True)
        return _connect(folder, "immutable=1")


def in_place(folder: Path) -> sqlite3.Connection:
    """A last resort, for deleting with no room at all. A power cut could damage the journal, and no service may be running."""
    with _closed_on_failure(_connect(folder, "mode=rw", alone=True)) as database:
        database.execute("PRAGMA journal_mode = MEMORY")
        _migrate(database)
    return database


def _connect(folder: Path, query: str, alone: bool = False) -> sqlite3.Connection:
    address = f"{(folder / NAME).absolute().as_uri()}?{query}"
    with _closed_on_failure(sqlite3.connect(address, uri=True)) as database:
        if alone:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if (found := format_of(database)) > FORMAT:
            raise NewerFormat(folder / NAME, found, FORMAT)
        database.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")
    return database


def _migrate(database: sqlite3.Connection) -> None:
    if format_of(database) == FORMAT:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for version in range(max(format_of(database), 0) + 1, FORMAT + 1):
            for statement in [*MIGRATIONS[version], f"PRAGMA user_version = {version}"]:
                database.execute(statement)


@contextlib.contextmanager
def _closed_on_failure(database: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    try:
        yield database
    except BaseException:
        database.close()
        raise
