"""A tar or zip archive, read as the folder that it holds.

A member's name may be one that no file can have, or differ from another only in case. So the members' bytes are put
end to end in one temporary file, where they can be read in any order.
"""

import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from posixpath import dirname, join
from tempfile import TemporaryDirectory
from typing import IO

from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.core.places import renamed
from fenlei.core.records import Records
from fenlei.formats.documents import folder
from fenlei.formats.documents.names import decoded_names
from fenlei.formats.documents.walking import File, Listing, is_hidden, reason_to_skip
from fenlei.formats.layout import Sniffer
from fenlei.formats.streams import check_expansion

ENTRY_BYTES = 4096  # what even an empty member counts for
UTF8_NAME = 0x800
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)


def read(path: Path, read_options: ReadOptions, sniffer: Sniffer) -> Iterator[Records]:
    with TemporaryDirectory(prefix="fenlei-", ignore_cleanup_errors=True) as scratch:
        listing = _listing(path, _members(path, Path(scratch, "members")))
        folders = {str(file.offset): dirname(file.name) for file in listing.files}
        copy_folder = re.compile(rf"{re.escape(scratch)}[\\/](\d+)[\\/]")

        def named(text: str) -> str:
            """A table is read from a copy, and messages name its place in the archive."""
            return copy_folder.sub(lambda match: join(listing.origin, folders[match[1]], ""), text)

        try:
            for records in folder.read_listing(listing, read_options, sniffer):
                notes = tuple(renamed(note, named) for note in records.notes)
                yield replace(records, source=renamed(records.source, named), notes=notes)
        except InputError as error:
            raise type(error)(renamed(error.message, named), error.question) from None


def _members(path: Path, spool_path: Path) -> list[File]:
    members, total, packed = [], 0, path.stat().st_size
    try:
        with spool_path.open("wb") as spool:
            for name, size, content in _zip_files(path) if path.suffix.lower() == ".zip" else _tar_files(path):
                total += size + ENTRY_BYTES
                check_expansion(total, packed, where=str(path), remedy=Message("unpack it first"))
                start = spool.tell()
                shutil.copyfileobj(content, spool)
                members.append(File(name, str(spool_path), size=spool.tell() - start, offset=start))
                spool.write(b"\n")  # so that even an empty member has an offset of its own
    except _DAMAGE:
        raise InputError(Message("{path} is damaged or locked. Unpack it, and give the folder.", path=path)) from None
    return members


def _listing(path: Path, members: list[File]) -> Listing:
    """Of two members with the very same name, the later is the newer."""
    listing = Listing(path.resolve(), origin=decoded_names([str(path)])[0])
    names = decoded_names([member.name for member in members])
    by_steps = {_steps(name, path): member for name, member in zip(names, members, strict=True)}
    by_steps = _within_lone_folder(by_steps)
    entries: dict[tuple[str, ...], set[str]] = {}
    for steps in by_steps:
        for depth, step in enumerate(steps):
            entries.setdefault(steps[:depth], set()).add(step)
    skipped = {}
    for steps, member in by_steps.items():
        for depth, step in enumerate(steps):
            if reason := reason_to_skip(step, entries[steps[:depth]]):
                skipped[steps[: depth + 1]] = reason
                break
        else:
            listing.files.append(member._replace(name="/".join(steps)))
    listing.files.sort()
    listing.skipped.update(skipped.values())
    return listing


def _steps(name: str, path: Path) -> tuple[str, ...]:
    """Without a root or a drive. Backslashes are looked for only now: in GBK, one may be half of a character."""
    steps = tuple(step for step in re.split(r"^[A-Za-z]:[\\/]|[\\/]", name) if step not in ("", "."))
    require(
        steps and ".." not in steps,
        Message("{path} holds {name!r}, which points outside it. Pack it again.", path=path, name=name),
    )
    require(
        len(steps) <= 100, Message("{path} holds folders that are nested over 100 deep, which is the limit.", path=path)
    )
    return steps


def _within_lone_folder(by_steps: dict[tuple[str, ...], File]) -> dict[tuple[str, ...], File]:
    """A folder that holds everything is no class."""
    shown = {steps: member for steps, member in by_steps.items() if not is_hidden(steps[0])}
    if len({steps[0] for steps in shown}) != 1 or any(len(steps) == 1 for steps in shown):
        return by_steps
    return {steps[1:]: member for steps, member in shown.items()}


def _tar_files(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Links and devices are not documents."""
    with tarfile.open(path, encoding="utf-8") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, member.size, content


def _zip_files(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            is_folder = member.orig_filename.endswith(("/", "\\")) and not member.file_size
            if not is_folder:
                with archive.open(member) as content:
                    yield _zip_name(member), member.file_size, content


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Windows writes names in its own encoding. They keep their bytes until they are all decoded together."""
    # `filename` has its backslashes changed on Windows, and from Python 3.12 on it may come from a second field.
    name = member.orig_filename.partition("\0")[0]
    return name if member.flag_bits & UTF8_NAME else name.encode("cp437").decode(errors="surrogateescape")
