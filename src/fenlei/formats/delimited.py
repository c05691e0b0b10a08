"""Tables with commas or tabs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from fenlei.core.errors import InputError
from fenlei.core.options import Reading
from fenlei.core.records import BATCH_BYTES, Records
from fenlei.formats.decoding import decode
from fenlei.formats.streams import opened, suffix_of


def read(path: Path, reading: Reading, expected: Sequence[str]) -> Iterator[Records]:
    text, encoding = decode(opened(path).read(), reading.encoding, str(path))
    separator = reading.separator or ("," if suffix_of(path) == ".csv" else "\t")
    names = [name.strip() for name in text.partition("\n")[0].split(separator)]
    first = 1
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(block_size=BATCH_BYTES, column_names=names, skip_rows=1),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char='"' if separator != "\t" else False, newlines_in_values=True
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ):
            yield Records(pa.Table.from_batches([batch]), str(path), first, encodings=(encoding,))
            first += len(batch)
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: {error}") from None
