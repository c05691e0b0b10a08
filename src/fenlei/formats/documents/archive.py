"""A tar or zip archive, read as the folder that it holds."""

import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from fenlei.core.errors import InputError, require
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.formats.documents import folder
from fenlei.formats.streams import check_expansion

ENTRY_BYTES = 4096  # what even an empty file takes on disk
UTF8_NAME = 0x800


def read(path: Path, read_options: ReadOptions, expected: Sequence[str]) -> Iterator[Records]:
    with TemporaryDirectory(prefix="fenlei-") as scratch:
        root = Path(scratch)
        _unpack(path, root)
        tops = [entry for entry in root.iterdir() if not entry.name.startswith((".", "__MACOSX"))]
        if len(tops) == 1 and tops[0].is_dir():
            root = tops[0]

        def named(text: str) -> str:
            return text.replace(str(root), str(path))

        try:
            for records in folder.read(root, read_options, expected):
                yield replace(records, source=named(records.source), notes=tuple(map(named, records.notes)))
        except InputError as error:
            raise InputError(named(str(error))) from None


def _unpack(path: Path, root: Path) -> None:
    total, packed = 0, path.stat().st_size
    try:
        for name, size, content in _zip_files(path) if path.suffix.lower() == ".zip" else _tar_files(path):
            total += size + ENTRY_BYTES
            check_expansion(total, packed, where=str(path), remedy="unpack it first")
            steps = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
            require(steps and ".." not in steps, f"{path} holds {name!r}, which points outside it. Pack it again.")
            target = root.joinpath(*steps)
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise InputError(f"{path} is damaged or locked ({reason}). Unpack it, and give the folder.") from None


def _tar_files(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Links and devices are not documents."""
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, member.size, content


def _zip_files(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as content:
                    yield _zip_name(member), member.file_size, content


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Windows writes names in its own encoding. They keep their bytes, which the folder reader decodes."""
    if member.flag_bits & UTF8_NAME:
        return member.filename
    # From Python 3.12 on, `filename` may come from a second, Unicode field, which cp437 cannot hold.
    return os.fsdecode(member.orig_filename.partition("\0")[0].encode("cp437"))
