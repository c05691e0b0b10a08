"""The part of the pool that the model learns from."""

import json

from fenlei.labelling.database import Database

# More rows than these would slow every round of training, and hardly change what is learned or which rows are chosen.
MAX_ROWS = 20_000
MAX_CHARACTERS = 10_000_000


def read_sample(database: Database, max_rows: int) -> dict[int, str]:
    """The texts at the start of the shuffled pool, by row."""
    lengths = database.run("SELECT number, length(text) FROM rows WHERE draw NOT NULL ORDER BY draw LIMIT ?", max_rows)
    rows, characters = [], 0
    for row, length in lengths:
        if characters > MAX_CHARACTERS:
            break
        rows.append(row)
        characters += length
    return read_texts(database, rows)


def read_texts(database: Database, rows: list[int]) -> dict[int, str]:
    found = database.run("SELECT number, text FROM json_each(?) JOIN rows ON number = value", json.dumps(rows))
    texts = dict(found)
    return {row: texts[row] for row in rows}
