import numpy as np
import pytest

from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.corpus.reading import read_corpus
from fenlei.engine.local import LocalEngine


@pytest.mark.parametrize("value", [7, -32768, 32768, 0.5, 0.1, 2**24 + 1, 1e300, np.nan])
def test_a_number_reaches_the_shards_unchanged(value):
    table = {"size": np.array([1, 2, value], float), "label": ["a", "b", "a"]}
    corpus = read_corpus(table, LocalEngine(), read_options=ReadOptions(number=("size",)), train_options=TrainOptions())
    (numbers,) = corpus.counts.shards.each(lambda features: features.numbers[:, 0])
    np.testing.assert_array_equal(numbers, table["size"][corpus.counts.positions])
