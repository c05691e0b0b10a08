"""Vectors that were already computed, in an SQLite file of bounded size. It holds hashes of passages, never text."""

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from math import isfinite
from pathlib import Path
from threading import Lock

from fenlei.core.errors import InputError, optional
from fenlei.core.messages import Message

DEFAULT_GIGABYTES = 2.0
IN_MEMORY_BYTES = 250_000_000  # where there is no file, the folds of one run still share their vectors


class VectorCache:
    """Threads and processes may share it. It never fails: what it cannot keep is computed again."""

    def __init__(self, file: Path, max_bytes: int) -> None:
        self._lock = Lock()
        on_disk = _open_file(file) if max_bytes else None
        self._connection = on_disk or _connect(":memory:")
        self._max_bytes = max_bytes if on_disk else IN_MEMORY_BYTES

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with self._lock, suppress(sqlite3.Error), self._connection:
            self._connection.execute("BEGIN")
            for key in keys:
                found.update(self._connection.execute("SELECT key, value FROM vectors WHERE key = ?", [key]))
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """The oldest entries make room."""
        with self._lock, suppress(sqlite3.Error), self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", values.items())
            oldest = "SELECT rowid FROM vectors ORDER BY rowid LIMIT 64"
            while self._used_bytes() > self._max_bytes:
                if not self._connection.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})").rowcount:
                    break

    def _used_bytes(self) -> int:
        pages, free_pages, page_size = (
            self._connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free_pages) * page_size)


def shared_cache() -> VectorCache:
    """The cache in the folder FENLEI_CACHE, of at most FENLEI_CACHE_GB gigabytes."""
    folder = os.environ.get("FENLEI_CACHE") or optional("platformdirs", "encoder").user_cache_dir("fenlei")
    size = os.environ.get("FENLEI_CACHE_GB") or DEFAULT_GIGABYTES
    with suppress(ValueError):
        if isfinite(float(size)) and float(size) >= 0:
            return _cache_of_process(Path(folder) / "vectors.sqlite", int(float(size) * 1e9), os.getpid())
    raise InputError(
        Message("FENLEI_CACHE_GB must be a number of gigabytes, or 0 to keep nothing on disk, not {size!r}.", size=size)
    )


@lru_cache(maxsize=1)
def _cache_of_process(file: Path, max_bytes: int, process: int) -> VectorCache:
    """A connection must not cross a fork, so each process has its own."""
    return VectorCache(file, max_bytes)


def _open_file(file: Path) -> sqlite3.Connection | None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)  # a vector gives away much of its text
        return _connect(file)
    except (OSError, sqlite3.OperationalError):
        return None
    except sqlite3.DatabaseError:  # damaged, so the next run starts a new one
        with suppress(OSError):
            file.unlink()
        return None


def _connect(file: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, check_same_thread=False)
    connection.execute("PRAGMA auto_vacuum = FULL")  # the file shrinks when its limit is lowered
    connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, value BLOB)")
    return connection
