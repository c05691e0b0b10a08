import ast
from pathlib import Path

import fenlei


def test_a_type_checker_sees_every_lazy_name():
    module = ast.parse(Path(fenlei.__file__).read_text("utf-8"))
    (block,) = (node for node in module.body if isinstance(node, ast.If))
    seen = {}
    exec(compile(ast.Module(block.body, []), fenlei.__file__, "exec"), seen)
    assert {name: seen.get(name) for name in fenlei.__all__} == {name: getattr(fenlei, name) for name in fenlei.__all__}
