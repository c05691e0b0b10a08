"""The command line. Each module in `commands` is one command, and imports the library only when it runs."""

import atexit
import ctypes
import errno
import gc
import os
import pkgutil
import signal
import sys
from contextlib import suppress
from importlib import import_module

import click

from fenlei import __version__
from fenlei.cli import commands, streams
from fenlei.cli.click_messages import translate_click
from fenlei.cli.help import Command, Option
from fenlei.cli.terminal import Terminal, say
from fenlei.core import progress
from fenlei.core.errors import InputError, cause_of
from fenlei.core.messages import Message
from fenlei.core.notes.places import PROBLEM_AT

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
MAX_HEAP_BLOCK_BYTES = 6_000_000  # above a batch, whose memory is reused; glibc would raise it to 32 MB
MAX_FREE_HEAP_BYTES = 8_000_000
BLAS_SPIN = "20"  # idle threads spin for 2 to this power of cycles; the usual 28 takes a core for a tenth of a second
CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # the second on Windows


translate_click()


class Commands(Command, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name) if known else None


@click.group(
    cls=Commands,
    help=Message("Sort documents and table records into classes. To see it work, run `fenlei demo`."),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="fenlei", cls=Option, help=Message("Show the version and exit."))
def fenlei() -> None:
    pass


def main() -> None:
    gc.set_threshold(200_000)  # the usual 700 spends a tenth of a short run on collecting during imports
    _share_heaps()
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", BLAS_SPIN)
    streams.prepare_for_people()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that half-written files are removed
    progress.listener = Terminal()
    succeeded = False
    # Registered first, so it runs last. Taking Python and LLVM apart would add a twentieth to a short run.
    atexit.register(lambda: succeeded and os._exit(0))
    try:
        _run_and_flush()
    except SystemExit as ending:
        succeeded = not ending.code
        raise
    except InputError as error:
        _complain(error.message)
        sys.exit(2)
    except OSError as error:
        _discard_output()
        if error.filename is not None or error.errno not in CLOSED_PIPE:
            cause = PROBLEM_AT(place=error.filename, problem=cause_of(error)) if error.filename else cause_of(error)
            _complain(Message("The command could not finish: {cause}.", cause=cause))
        sys.exit(1)
    finally:
        gc.freeze()


def _complain(message: Message | str) -> None:
    say(f"fenlei: {message}")


def _run_and_flush() -> None:
    """Left to Python's exit, a failure to write the last of the output could not be caught."""
    try:
        fenlei(prog_name="fenlei")
    finally:
        if sys.stdout:
            sys.stdout.flush()


def _discard_output() -> None:
    """So that Python does not try again, at exit, to write what is still buffered."""
    with suppress(AttributeError, OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _share_heaps() -> None:
    """With a heap for each thread and another for Arrow, freed memory is stranded: a fifth of training's peak."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    with suppress(AttributeError, OSError, TypeError):  # only glibc has these heaps
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, max(1, (os.cpu_count() or 1) // 2))
        mallopt(M_MMAP_THRESHOLD, MAX_HEAP_BLOCK_BYTES)
        mallopt(M_TRIM_THRESHOLD, MAX_FREE_HEAP_BYTES)
