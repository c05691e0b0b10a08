"""The files under a folder, in an order that is the same on every system."""

import os
import stat
from collections import Counter, deque
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple

from fenlei.core.errors import cause_of
from fenlei.core.messages import Message
from fenlei.core.notes.problems import FILE_NOT_OPENED, FOLDER_NOT_OPENED
from fenlei.core.notes.reading import HIDDEN_FILES, LINKS_ALREADY_READ, PICTURE_FOLDERS, PIPES_AND_DEVICES
from fenlei.core.records import BATCH_BYTES
from fenlei.formats.documents.names import allowed_name, decoded_names

SYSTEM_NAMES = frozenset(
    {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin", "system volume information"}
    | {"lost+found", "@eadir", "__pycache__", "_success", "_metadata", "_common_metadata"}
)
RESOURCE_ENDS = ("_files", ".files")  # what a browser adds to a saved page's name for its pictures and frames


class File(NamedTuple):
    name: str  # the relative path, with forward slashes
    path: str  # absolute
    size: int
    problem: Message | None = None
    offset: int | None = None  # for a member of an archive, where its bytes lie in `path`

    @property
    def suffix(self) -> str:
        """A number after a dot, as in `report.2024`, names no format."""
        suffix = splitext(self.name)[1].lower()
        return "" if suffix[1:].isdigit() else suffix

    def head(self, size: int) -> bytes:
        with Path(self.path).open("rb") as stream:
            stream.seek(self.offset or 0)
            return stream.read(min(size, self.size))

    def local_path(self) -> Path:
        """The readers of tables need a file, so a member is copied into a folder of its own."""
        if self.offset is None:
            return Path(self.path)
        copy = Path(self.path).with_name(str(self.offset)) / allowed_name(self.name.rpartition("/")[2])
        copy.parent.mkdir(exist_ok=True)
        with Path(self.path).open("rb") as members, copy.open("wb") as file:
            members.seek(self.offset)
            for start in range(0, self.size, BATCH_BYTES):
                file.write(members.read(min(BATCH_BYTES, self.size - start)))
        return copy


@dataclass
class Listing:
    root: Path  # absolute
    origin: str  # the folder as messages name it
    files: list[File] = field(default_factory=list)
    skipped: Counter[Message] = field(default_factory=Counter)  # how many entries were passed over, by reason


def walk(root: Path) -> Listing:
    """Links are followed, but no folder is read twice, and none that leads back up."""
    top = root.resolve()
    found = Listing(top, origin=decoded_names([str(root)])[0])
    seen = set(map(str, top.parents))
    waiting = deque([("", str(top))])
    while waiting:
        prefix, folder = waiting.popleft()
        if folder in seen:
            found.skipped[LINKS_ALREADY_READ] += 1
            continue
        seen.add(folder)
        for entry in _entries(folder, prefix, found):
            name = prefix + entry.name
            try:
                status = entry.stat()
            except OSError as error:
                found.files.append(File(name, entry.path, size=0, problem=FILE_NOT_OPENED(cause=cause_of(error))))
                continue
            if stat.S_ISREG(status.st_mode):
                found.files.append(File(name, entry.path, status.st_size))
            elif not stat.S_ISDIR(status.st_mode):
                found.skipped[PIPES_AND_DEVICES] += 1
            elif (target := os.path.realpath(entry.path)) != entry.path:  # a link, or a junction on Windows
                waiting.append((f"{name}/", target))  # last, so that a folder is read under its own name
            else:
                waiting.appendleft((f"{name}/", entry.path))
    names = decoded_names([file.name for file in found.files])
    found.files = sorted(
        file if name is file.name else file._replace(name=name) for file, name in zip(found.files, names, strict=True)
    )
    return found


def _entries(folder: str, prefix: str, found: Listing) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        if not prefix:
            raise
        found.files.append(File(prefix, folder, size=0, problem=FOLDER_NOT_OPENED(cause=cause_of(error))))
        return []
    kept = []
    for name in sorted(entries):
        if reason := reason_to_skip(name, entries):
            found.skipped[reason] += 1
        else:
            kept.append(entries[name])
    return kept


def reason_to_skip(name: str, neighbours: Container[str]) -> Message | None:
    """For a file or a folder, among the others in its folder."""
    if is_hidden(name):
        return HIDDEN_FILES
    if name.endswith(RESOURCE_ENDS) and any(name[:-6] + end in neighbours for end in (".html", ".htm")):
        return PICTURE_FOLDERS
    return None


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in SYSTEM_NAMES
