import ast
import inspect
from pathlib import Path

import pytest

import fenlei
from fenlei import metrics


def test_a_type_checker_sees_every_lazy_name():
    module = ast.parse(Path(fenlei.__file__).read_text("utf-8"))
    (block,) = (node for node in module.body if isinstance(node, ast.If))
    seen = {}
    exec(compile(ast.Module(block.body, []), fenlei.__file__, "exec"), seen)
    assert {name: seen.get(name) for name in fenlei.__all__} == {name: getattr(fenlei, name) for name in fenlei.__all__}


PUBLIC = [getattr(package, name) for package in (fenlei, metrics) for name in package.__all__]


@pytest.mark.parametrize("function", list(filter(inspect.isfunction, PUBLIC)), ids=lambda function: function.__name__)
def test_a_public_function_names_its_keywords_and_has_an_example(function):
    kinds = [parameter.kind for parameter in inspect.signature(function).parameters.values()]
    assert inspect.Parameter.VAR_KEYWORD not in kinds
    assert ">>> " in function.__doc__
