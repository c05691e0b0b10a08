"""Catalogue records as they lie in a file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.places import Place
from fenlei.core.records import MAX_DOCUMENT_BYTES

_NO_RECORD_END = Message("{source}: no record ends within {megabytes} MB. Check that it is a MARC export.")


@dataclass(frozen=True)
class Entry:
    raw: bytes  # with whatever separates it from its neighbours, so that the entries add up to the file
    encoding: str | None
    xml_head: bytes | None = None  # what precedes the records of its file, if that is MARCXML
    record: Any = None  # pymarc's, unless it is damaged
    problem: Message | None = None

    @property
    def is_xml(self) -> bool:
        return self.xml_head is not None


class Change(NamedTuple):
    entry: Entry
    added: Sequence[Any]  # pymarc's fields
    place: Callable[[], Message]  # for an error


def split_records(blocks: Iterator[bytes], boundary: re.Pattern[bytes], source: Place) -> Iterator[list[bytes]]:
    """The file in batches of pieces, each up to a match of `boundary`. The last piece may lack one.

    pymarc's readers stop for good at a wrong length or tag, and keep no bytes of XML. So it gets one record at a time.
    """
    rest, block = b"", next(blocks, b"")
    while block:
        data, block = rest + block, next(blocks, b"")
        stops = [0, *(match.end() for match in boundary.finditer(data) if 0 < match.end() < len(data))]
        if not block:
            stops.append(len(data))
        rest = data[stops[-1] :]
        require(len(rest) <= MAX_DOCUMENT_BYTES, _NO_RECORD_END(source=source, megabytes=MAX_DOCUMENT_BYTES >> 20))
        if len(stops) > 1:
            yield [data[start:stop] for start, stop in pairwise(stops)]
