"""What the tests of search, of the server and of its page share."""

import os
import subprocess
import sys
from contextlib import contextmanager

# Model-written. Pages 1 to 6 are on the company, and 7 to 12 on the fruit.
APPLES = [
    "苹果发布新款Mac电脑，搭载自研芯片，运行速度更快。",
    "苹果iPhone手机销量增长，新款手机的芯片和屏幕都有升级。",
    "苹果公司今天公布了财报，iPhone手机和Mac电脑的收入都超过市场预期，股价随后上涨。",
    "库克表示，苹果将继续投入芯片研发，并且为电脑和手机推出新的操作系统和软件。",
    "开发者大会上，苹果展示了Mac笔记本的新功能，笔记本电脑可以直接运行iPhone软件。",
    "不少用户反映苹果手机升级系统以后耗电变快，公司称会尽快发布软件更新。",
    "烟台苹果丰收，果园里的苹果又大又甜。",
    "苹果富含维生素，每天吃苹果有益健康。",
    "红富士苹果上市，苹果价格比去年便宜。",
    "果农给苹果树剪枝施肥，果园的苹果产量提高。",
    "苹果和香蕉都是常见的水果，苹果更耐储存。",
    "用苹果榨果汁，苹果去皮以后口感更甜。",
]


def address_of(server):
    """Waits until the process says that it is ready."""
    said = ""
    while "Ready at " not in said:
        line = server.stderr.readline()
        assert line, said
        said += line
    return said.split()[-1]


@contextmanager
def serving(*files, **environment):
    """Gives the server's address. It must stop without having printed a traceback."""
    command = [sys.executable, "-m", "fenlei", "serve", *map(str, files), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=os.environ | environment) as server:
        try:
            yield address_of(server)
        finally:
            server.terminate()
            rest = server.communicate(timeout=20)[1]
    assert "Traceback" not in rest, rest
