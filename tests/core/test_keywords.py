from dataclasses import fields

from fenlei.core.keywords import TrainKeywords
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions


def test_every_option_is_a_keyword():
    options = {field.name for kind in (ReadOptions, RunOptions, TrainOptions) for field in fields(kind)}
    assert set(TrainKeywords.__annotations__) == options
