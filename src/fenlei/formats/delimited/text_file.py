"""A text file as whole lines of UTF-8."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions
from fenlei.formats.decoding import Utf8Stream
from fenlei.formats.streams import chunks, file_blocks, newline_of

SAMPLE_BYTES = 1 << 18

_DECLARED = re.compile(rb'"?sep=([^\r\n"])"?(\r\n|\r|\n)')  # Excel's way to name the separator
_FENCED = re.compile(rb"```\w* *(?:\r\n?|\n)(.*[\r\n])``` *[\r\n]", re.DOTALL)  # as copied from a chat or a README

_NOT_TEXT = Message("{path} is not text, or is UTF-16 with no byte-order mark. For that, give --encoding utf-16-le.")


class TextFile:
    """A file's lines in UTF-8: a sample of the first ones, and then all of them, once, in blocks."""

    def __init__(self, path: Path, read_options: ReadOptions) -> None:
        self.source = str(path)
        self.separator = read_options.separator  # as given, or as the file declares it
        self._stream = Utf8Stream(chunks(path, growth=2), encoding=read_options.encoding, where=self.source, ahead=3)
        pieces = filter(None, self._stream)
        head = next(pieces, b"")
        if declared := _DECLARED.match(head):
            head = head[declared.end() :]
            self.separator = self.separator or declared[1].decode()
        self.newline = newline_of(head[:SAMPLE_BYTES])
        blocks = file_blocks(chain([head], pieces), self.source, self.newline.encode())
        head = next(blocks, b"")
        if fenced := _FENCED.fullmatch(head):
            head = fenced[1]
        self.blocks: Iterator[bytes] = chain([head], blocks)
        sample_end = head.find(self.newline.encode(), SAMPLE_BYTES) + 1
        self.sample = head[: sample_end or None].decode()
        opening = self.sample[:2000]
        require(opening.count("\0") <= len(opening) // 4, _NOT_TEXT(path=path))

    def first_lines(self, count: int) -> list[str]:
        """Without blank ones, and without the spaces at their ends."""
        return list(islice(filter(None, map(str.rstrip, self.sample.split(self.newline))), count))

    @property
    def encoding(self) -> str:
        """It may change from UTF-8 while all that has been read is ASCII."""
        return self._stream.name
