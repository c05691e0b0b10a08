"""Values on disk. Only this process writes and reads these files, in a private folder."""

import mmap
import pickle
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from fenlei.core.arrays import CACHE_LINE, aligned_zeros

# A mapping saves a copy, but keeps its file open, and macOS allows a process only 256. Past this many, files are read.
MAX_MAPPINGS = 64
_mappings: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


class Spilled:
    def __init__(self, value: Any, folder: str) -> None:
        buffers: list[pickle.PickleBuffer] = []
        frame = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        self._spans = []
        self._mapping: Callable[[], mmap.mmap | None] = lambda: None
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            self._path = Path(file.name)
            weakref.finalize(self, _remove, self._path)
            for content in [memoryview(frame), *(buffer.raw() for buffer in buffers)]:
                self._spans.append(slice(file.tell(), file.tell() + len(content)))
                file.write(content)
                file.write(bytes(-len(content) % CACHE_LINE))
            self._size = file.tell()

    def _content(self) -> memoryview:
        """Those who use it at the same time share one mapping."""
        if (mapping := self._mapping()) is not None:
            return memoryview(mapping)
        with self._path.open("rb") as file:
            if len(_mappings) < MAX_MAPPINGS:
                mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
                _mappings.add(mapping)
                self._mapping = weakref.ref(mapping)
                return memoryview(mapping)
            content = aligned_zeros(self._size // 4).data.cast("B")
            file.readinto(content)
            return content

    def get(self) -> Any:
        content = self._content()
        frame, *buffers = (content[span] for span in self._spans)
        return pickle.loads(frame, buffers=buffers)


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows cannot delete a file that is still mapped. It goes later, with its folder.
        path.unlink()
