"""The schema step's answers to a reader's questions about a file's header, sheets, totals and name."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from fenlei import formats
from fenlei.core.errors import require
from fenlei.core.headings import ID_NAMES, LABEL_NAMES, TEXT_NAMES, heading
from fenlei.core.messages import Message
from fenlei.core.notes.reading import NO_HEADER_SEEN
from fenlei.core.options import ReadOptions
from fenlei.core.places import Place
from fenlei.core.records import FILE_NAME, Records
from fenlei.features.schema.file_names import file_class, hold_a_class_each, without_class_lists
from fenlei.features.schema.header import find_header, headed_layout
from fenlei.features.schema.headless import are_texts, headless_layout
from fenlei.features.schema.samples import filled_count
from fenlei.features.schema.spelling import label_key
from fenlei.formats.layout import MAX_COLUMNS, ChosenSheet, Layout, Rows, SheetSample, count_known

if TYPE_CHECKING:
    from fenlei.formats.documents.walking import File
    from fenlei.formats.sources import Source


@dataclass(frozen=True)
class Expected:
    """What a model, or a command such as `metrics`, looks for in a file. In training nothing is expected."""

    names: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()  # those of the names that it cannot do without
    classes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()  # that it was trained on


def read(data: formats.Data, read_options: ReadOptions, expected: Expected | Sequence[str] = ()) -> Iterator[Records]:
    """Batches of rows, in order. `expected` may be just the names of some columns."""
    return formats.read(data, read_options, TableSniffer.of(read_options, expected))


def parts(
    data: formats.Data, read_options: ReadOptions, expected: Expected | Sequence[str] = (), apart: bool = False
) -> Iterable[Iterable[Records]]:
    """The input as units of work. With `apart`, each is a small description that a worker reads for itself."""
    return formats.parts(data, read_options, TableSniffer.of(read_options, expected), apart=apart)


@dataclass(frozen=True)
class TableSniffer:
    """A `formats.layout.Sniffer`. What only some kinds of file need is imported when they come."""

    options: ReadOptions
    sought: Expected

    @classmethod
    def of(cls, options: ReadOptions, expected: Expected | Sequence[str]) -> "TableSniffer":
        return cls(options, expected if isinstance(expected, Expected) else Expected(tuple(expected), tuple(expected)))

    @property
    def expected(self) -> tuple[str, ...]:
        return self.sought.names

    @cached_property
    def known(self) -> set[str]:
        """A number stands for a column's place, and marks nothing."""
        names = {*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES, "predicted", *self._asked}
        return {name for name in names if not name.isdecimal()}

    @cached_property
    def _asked(self) -> set[str]:
        return set(map(heading, chain(*self.options.roles.values(), self.expected)))

    @cached_property
    def _classes(self) -> set[str]:
        return set(map(label_key, self.sought.classes))

    def layout(self, rows: Rows, where: Place, *, ragged: bool = False) -> Layout:
        if not any(map(filled_count, rows)):
            return Layout(["text"], len(rows))
        require(
            max(map(len, rows)) <= MAX_COLUMNS,
            Message("{place} has over {limit:,} columns, which is the limit.", place=where, limit=MAX_COLUMNS),
        )
        header = find_header(rows, self.known, self.options.header)
        if header.height:
            return headed_layout(rows, header, asked=self._asked, where=where)
        filled = [row for row in rows[header.first :] if filled_count(row)]
        layout = headless_layout(filled, ragged=ragged, asked=self._asked, classes=self._classes)
        if self.options.header is False or (width := len(layout.names)) <= 2:
            return layout
        note = NO_HEADER_SEEN(source=where, width=width)
        return replace(layout, notes=(note,))

    def is_table(self, rows: Rows, layout: Layout, *, separator: str, suffix: str) -> bool:
        options = self.options
        if options.header or len(layout.names) < 2 or count_known(layout.names, self._numbers):
            return True
        if layout.header and count_known(layout.names, self.known):
            return True
        separated = separator == "\t" or suffix == ".csv"
        if layout.header and separated and not any(cell.startswith(" ") for cell in layout.header):
            return True
        return not are_texts(rows[layout.start :], separator=separator, is_csv=suffix == ".csv", classes=self._classes)

    @cached_property
    def _numbers(self) -> set[str]:
        return {name for name in self._asked if name.isdecimal()}

    def starts_with_labels(self, lines: Sequence[str]) -> bool:
        from fenlei.features.schema.first_word import starts_with_labels

        return starts_with_labels(lines, self._classes)

    def sheets(self, sheets: Sequence[SheetSample], where: Place) -> list[ChosenSheet]:
        from fenlei.features.schema.sheets import Wanted, choose_sheets

        options = self.options
        inputs = self.sought.inputs or (*options.text, *options.feature, *options.number, *options.category)
        label = set(map(heading, options.label)) - {FILE_NAME}
        wanted = Wanted(
            set(map(heading, inputs)), label, sheets=set(map(heading, self.sought.sheets)), training=not self.expected
        )
        return choose_sheets(sheets, self.layout, named=options.sheet, wanted=wanted, where=where)

    def totals(self, records: Records) -> list[int]:
        from fenlei.features.schema.totals import find_totals

        return find_totals(records)

    def are_classes(self, files: Sequence["File"]) -> bool:
        return (not self.expected or FILE_NAME in self.expected) and hold_a_class_each(files)

    def sources(self, sources: list["Source"]) -> list["Source"]:
        asked = FILE_NAME in (*self.options.label, *self.expected)
        if not (asked or (len(sources) > 1 and not self.options.label)):
            return sources
        kept = sources if asked else without_class_lists(sources)
        return [replace(source, file_class=file_class(source.path)) if source.is_table else source for source in kept]
