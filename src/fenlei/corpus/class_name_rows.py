"""A scheme's class names as training rows, so that a class can be answered before any record has it."""

from collections.abc import Iterator

import pyarrow as pa

from fenlei.core.cells import strings
from fenlei.core.notes.places import SCHEME_NAMES
from fenlei.core.records import Records
from fenlei.engine.threads import slices
from fenlei.taxonomy.taxonomy import Taxonomy

SOURCE = SCHEME_NAMES
ROWS_A_BATCH = 20_000


def class_name_rows(taxonomy: Taxonomy | None) -> Iterator[list[Records]]:
    described = list(taxonomy.descriptions()) if taxonomy else []
    for rows in slices(len(described), ROWS_A_BATCH) if described else ():
        codes, texts = zip(*described[rows], strict=True)
        table = pa.table({"text": strings(texts), "label": strings(codes)})
        yield [Records(table, SOURCE, names=codes)]
