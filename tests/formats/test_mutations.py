"""A file with a few wrong bytes gives rows or an InputError, whose words can be said in either language."""

import random

import pytest
from tables import batches

from fenlei.core.errors import InputError
from fenlei.core.language import using_language

ODD_BYTES = [*(bytes([byte]) for byte in b"\"',;\t\r\n \0\x1b\x1e\xff\\{}[]<>%#?09"), "²".encode(), b""]
SAMPLES = [
    "stray-quotes/new.csv",
    "label-space-text/a.train",
    "fasttext-comma/glued.txt",
    "orange-tab/table.tab",
    "tagged-records/refworks.txt",
    "json-splits/rasa.json",
    "export.xls",
    "marc8-vietnamese.mrc",
    "empty-indicators.xml",
]


def mutated(content, generator):
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(content))
        content = content[:at] + generator.choice(ODD_BYTES) + content[at + generator.choice([0, 1, 8]) :]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mutated_file_is_read_or_refused(samples, save, name):
    sample, generator, files_read = samples / name, random.Random(0), 0
    for language in ["en", "zh"] * 30:
        try:
            found = batches(save(mutated(sample.read_bytes(), generator), sample.name))
            messages = [message for records in found for message in (*records.notes, *records.problems.values())]
            files_read += 1
        except InputError as error:
            messages = [error.message]
        with using_language(language):
            assert all(map(str, messages))
    assert files_read
