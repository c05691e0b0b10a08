"""What the commands that go on running as a server share."""

import gc

from fenlei.cli.terminal import say
from fenlei.core import progress


def prepare_for_long_run() -> None:
    gc.set_threshold(2000)  # the command line puts off collecting, which suits only a short run


def announce(line: str) -> None:
    """Once the server is ready, its work draws no progress bars."""
    progress.listener = progress.Listener()
    say(line)
