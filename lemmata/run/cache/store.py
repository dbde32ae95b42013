"""The cache's file: an SQLite table of texts. Whatever goes wrong with it, the audit goes on."""

from __future__ import annotations

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

MAX_BYTES = 128 * 2**20
_FILE = "results.sqlite"
_VARIANTS = 4
"""Entries for one key, so that to undo an edit or to change branch costs nothing."""
_DAY = 86_400
_BUSY_SECONDS = 2
_FAILURES = 5
_SCHEMA = """
PRAGMA trusted_schema = OFF;
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB, checksum BLOB, used REAL, entry BLOB);
CREATE UNIQUE INDEX IF NOT EXISTS by_key ON entries (key, checksum);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
"""
_LOCKED_OUT = (
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PERM, sqlite3.SQLITE_PROTOCOL,
)  # fmt: skip


class Store:
    def __init__(self, folder: Path, context: bytes, max_bytes: int = MAX_BYTES) -> None:
        """Only entries of the same `context` are found."""
        self._folder, self._context, self._max_bytes = folder, context, max_bytes
        self._connection: sqlite3.Connection | None = None
        self._failures = 0

    def entries(self, name: str) -> Iterator[str]:
        """The newest first, without those that are damaged."""
        key = _digest(self._context, ascii(name).encode())
        query = "SELECT checksum, used, entry FROM entries WHERE key = ? ORDER BY used DESC"
        for checksum, used, entry in self._execute(query, key):
            if type(entry) is bytes and type(used) is float and checksum == _digest(key, entry):
                if used < time.time() - _DAY:
                    renewal = "UPDATE entries SET used = ? WHERE key = ? AND checksum = ?"
                    self._execute(renewal, time.time(), key, checksum)
                with suppress(zlib.error, UnicodeError):
                    yield zlib.decompress(entry).decode()

    def add(self, name: str, text: str, variants: int = _VARIANTS) -> None:
        key, entry = _digest(self._context, ascii(name).encode()), zlib.compress(text.encode(), 1)
        row = (key, _digest(key, entry), time.time(), entry)
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", *row)
        self._delete("WHERE key = ? ORDER BY used DESC LIMIT -1 OFFSET ?", key, variants)
        size = "SELECT (page_count - freelist_count) * page_size"
        size += " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        if any(used > self._max_bytes for (used,) in self._execute(size)):
            self._delete("ORDER BY used LIMIT 1 + (SELECT count(*) FROM entries) / 4")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _delete(self, choice: str, *values: object) -> None:
        query = f"DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries {choice})"
        self._execute(query, *values)

    def _execute(self, query: str, *values: object) -> list[Any]:
        """No rows if it fails. A damaged file is removed, and the next call starts a new one."""
        if self._failures >= _FAILURES:
            return []
        try:
            if self._connection is None:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                file = self._folder / _FILE
                self._connection = sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None)
                self._connection.executescript(_SCHEMA)
            return self._connection.execute(query, values).fetchall()
        except (OSError, sqlite3.Error, UnicodeError) as error:
            self._failures += 1
            self.close()
            is_locked_out = getattr(error, "sqlite_errorcode", 0) % 256 in _LOCKED_OUT
            is_damaged = not (is_locked_out or isinstance(error, OSError))
            for ending in ("", "-wal", "-shm") if is_damaged else ():
                with suppress(OSError):
                    (self._folder / f"{_FILE}{ending}").unlink()
            return []


def _digest(key: bytes, data: bytes) -> bytes:
    return blake2b(data, key=key, digest_size=16).digest()
