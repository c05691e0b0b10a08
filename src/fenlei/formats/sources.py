"""One input, or a stretch of one, as a small description that any process can read for itself."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Listed, Message
from fenlei.core.notes.places import IN_BYTES, IN_ROW_GROUPS
from fenlei.core.options import ReadOptions
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.batches import runs, without_long_cells
from fenlei.formats.layout import Sniffer
from fenlei.formats.registry import READERS, SEEKING, TABLES, module
from fenlei.formats.streams import MAX_ROW_BYTES, suffix_of

PART_BYTES = 16 << 20
ARCHIVES = (".tar", ".tgz", ".zip")
OTHER_ARCHIVES = (".rar", ".7z")

_UNKNOWN_KIND = Message("{path}: cannot read this kind of file. These can be read: {extensions}, and folders.")
_NO_ROWS = Message("{path} holds no rows. Check that it is the right file, and that it was saved whole.")


def reader_for(path: Path) -> str:
    """The module that reads this path. With no extension, as a pipe has none, it is text."""
    require(path.exists(), Message("{path}: no such file or folder.", path=path))
    if path.is_dir():
        return "documents.folder"
    suffix = suffix_of(path)
    if not suffix:
        return "delimited.reader"
    if suffix in ARCHIVES:
        return "documents.archive"
    require(suffix not in OTHER_ARCHIVES, Message("{path} is an archive. Unpack it, and give the folder.", path=path))
    if suffix not in READERS:
        raise InputError(_UNKNOWN_KIND(path=path, extensions=Listed([*READERS, *ARCHIVES])))
    is_compressed = suffix != path.suffix.lower()
    require(not (is_compressed and READERS[suffix] in SEEKING), Message("{path}: decompress it first.", path=path))
    return READERS[suffix]


@dataclass(frozen=True)
class Source:
    path: Path
    read_options: ReadOptions = field(repr=False)
    sniffer: Sniffer = field(repr=False)
    file_class: str | None = field(default=None, repr=False)  # of its rows, if they turn out to have no label
    notes: tuple[Message, ...] = field(default=(), repr=False)
    span: range | None = None  # of bytes in JSON Lines, or of row groups in Parquet

    def __iter__(self) -> Iterator[Records]:
        rows = 0
        try:
            for records in self._batches():
                rows += len(records)
                if self.span is not None:
                    records = replace(records, source=str(self.path), part=records.source)
                file_class, notes = records.file_class or self.file_class, self.notes + records.notes
                yield replace(without_long_cells(records), file_class=file_class, notes=notes)
        except OSError as error:
            raise InputError(
                Message("Cannot read {path}: {cause}.", path=error.filename or self.path, cause=cause_of(error))
            ) from None
        require(rows or self.span is not None, _NO_ROWS(path=self.path))

    def split(self) -> list[Iterable[Records]]:
        """As many parts as it can be cut into with certainty, without reading its rows."""
        whole, reader = replace(self, path=self.path.absolute()), reader_for(self.path)
        if reader == "documents.folder":
            return list(module("documents.folder").parts(whole.path, self.read_options, self.sniffer))
        require(
            self.path.is_file(),
            Message("{path} is not a file, so workers cannot read it. Save it as one.", path=self.path),
        )
        size, spans = self.path.stat().st_size, []
        if reader == "parquet":
            sizes = module("parquet").group_sizes(self.path)
            spans = [range(run[0], run[-1] + 1) for run in runs(range(len(sizes)), sizes.__getitem__, PART_BYTES)]
        elif self.path.suffix.lower() in (".jsonl", ".ndjson") and not _is_array(self.path):
            spans = [range(start, min(start + PART_BYTES, size)) for start in range(0, size, PART_BYTES)]
        return [replace(whole, span=span) for span in spans] if len(spans) > 1 else [whole]

    def _batches(self) -> Iterator[Records]:
        if self.span is None:
            return module(reader_for(self.path)).read(self.path, self.read_options, self.sniffer)
        start, stop = self.span.start, self.span.stop
        if reader_for(self.path) == "parquet":
            source = IN_ROW_GROUPS(source=str(self.path), first=start + 1, last=stop)
            return module("parquet").read_groups(self.path, self.span, source)
        source = IN_BYTES(source=str(self.path), start=start, stop=stop)
        return module("json.lines").read_lines(
            _lines_within(self.path, self.span), source, self.read_options, self.sniffer
        )

    @property
    def is_table(self) -> bool:
        return self.path.exists() and reader_for(self.path) in TABLES.values()


def _is_array(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")


def _lines_within(path: Path, span: range) -> Iterator[bytes]:
    """The lines that start in this range of bytes."""
    with path.open("rb") as file:
        if span.start:
            file.seek(span.start - 1)
            file.readline(MAX_ROW_BYTES)
        while (left := span.stop - file.tell()) > 0 and (piece := file.read(min(left, BATCH_BYTES))):
            rest = b"" if piece.endswith(b"\n") else file.readline(MAX_ROW_BYTES + 1)
            yield piece.removeprefix(codecs.BOM_UTF8) + rest
