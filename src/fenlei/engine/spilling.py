"""Values on disk, read back without a copy. Only this process writes and reads these files, in a private folder."""

import mmap
import pickle
import tempfile
import weakref
from pathlib import Path
from typing import Any

from fenlei.core.arrays import CACHE_LINE


class Spilled:
    def __init__(self, value: Any, folder: str) -> None:
        buffers: list[pickle.PickleBuffer] = []
        frame = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        self._spans = []
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            self._path = Path(file.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            for content in [memoryview(frame), *(buffer.raw() for buffer in buffers)]:
                self._spans.append(slice(file.tell(), file.tell() + len(content)))
                file.write(content)
                file.write(bytes(-len(content) % CACHE_LINE))

    def get(self) -> Any:
        with self._path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        frame, *buffers = (content[span] for span in self._spans)
        return pickle.loads(frame, buffers=buffers)
