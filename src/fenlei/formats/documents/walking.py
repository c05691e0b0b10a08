"""The files under a folder, in an order that is the same on every system."""

import os
import stat
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fenlei.core.errors import InputError
from fenlei.formats.decoding import encoding_of

SYSTEM_NAMES = frozenset(
    {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "$recycle.bin", "system volume information"}
    | {"lost+found", "@eadir", "__pycache__", "_success", "_metadata", "_common_metadata"}
)
RESOURCE_ENDS = ("_files", ".files")  # what a browser adds to a saved page's name for its pictures and frames


class File(NamedTuple):
    name: str  # the relative path, with forward slashes
    path: str  # absolute
    size: int
    problem: str | None = None


@dataclass
class Walk:
    files: list[File] = field(default_factory=list)
    passed: Counter[str] = field(default_factory=Counter)  # how many entries were passed over, by reason


def walk(root: Path) -> Walk:
    """Links are followed, but no folder is read twice, and none that leads back up."""
    found, top = Walk(), root.resolve()
    seen = set(map(str, top.parents))
    waiting = deque([("", str(top))])
    while waiting:
        prefix, folder = waiting.popleft()
        if folder in seen:
            found.passed["links to folders that are already read"] += 1
            continue
        seen.add(folder)
        for entry in _entries(folder, prefix, found):
            name = prefix + entry.name
            try:
                status = entry.stat()
            except OSError as error:
                found.files.append(File(name, entry.path, 0, f"it cannot be opened: {error.strerror}"))
                continue
            if stat.S_ISREG(status.st_mode):
                found.files.append(File(name, entry.path, status.st_size))
            elif not stat.S_ISDIR(status.st_mode):
                found.passed["pipes and devices"] += 1
            elif entry.is_symlink():  # last, so that a folder is read under its own name
                waiting.append((f"{name}/", os.path.realpath(entry.path)))
            else:
                waiting.appendleft((f"{name}/", entry.path))
    names = legible([file.name for file in found.files])
    found.files = sorted(
        file if name is file.name else file._replace(name=name) for file, name in zip(found.files, names, strict=True)
    )
    return found


def _entries(folder: str, prefix: str, found: Walk) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        if not prefix:
            raise
        found.files.append(File(prefix, folder, 0, f"the folder cannot be opened: {error.strerror}"))
        return []
    kept = []
    for name in sorted(entries):
        if name.startswith((".", "~$")) or name.endswith("~") or name.lower() in SYSTEM_NAMES:
            found.passed["hidden and system files"] += 1
        elif name.endswith(RESOURCE_ENDS) and any(name[:-6] + end in entries for end in (".html", ".htm")):
            found.passed["folders of a saved page's pictures"] += 1
        else:
            kept.append(entries[name])
    return kept


def legible(names: Sequence[str]) -> Sequence[str]:
    """Paths as text. Unpacking an archive from Windows leaves names in GBK or Big5, which are decoded together."""
    if _is_text("".join(names)):
        return names
    odd = sorted({part for name in names for part in name.split("/") if not _is_text(part)})
    data = os.fsencode("/".join(odd))
    try:
        text = data.decode(encoding_of(data, None, "a name"))
    except (InputError, UnicodeError):
        text = ""
    if text.count("/") != len(odd) - 1 or not text:
        text = data.decode(errors="backslashreplace")
    spelled = dict(zip(odd, text.split("/"), strict=True))
    return ["/".join(spelled.get(part, part) for part in name.split("/")) for name in names]


def _is_text(name: str) -> bool:
    return name.encode(errors="replace").decode() == name
