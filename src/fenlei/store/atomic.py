"""Write, then rename: a failed or interrupted run leaves an existing file as it was."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message

AnyPath = str | os.PathLike[str]
RENAME_PAUSES = (0.05, 0.2, 0.5, 0)  # the seconds after each try

_IS_AN_INPUT = Message("{path} is also an input, and would be overwritten. Choose another name for the output.")
_IN_INPUT_FOLDER = Message("{path} is in the input folder {source}, and would be overwritten. Write it elsewhere.")
_IN_USE = Message("Cannot replace {target}. If it is open in another program, close it. Nothing was changed.")


def check_output(output: AnyPath, inputs: Iterable[AnyPath | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    path = Path(output)
    require(
        path.resolve().parent.is_dir(),
        Message("{path}: the folder {parent} does not exist. Create it first.", path=path, parent=path.parent),
    )
    for source in (Path(source) for source in inputs if source and Path(source).exists()):
        same = path.exists() and path.samefile(source)
        require(not same, _IS_AN_INPUT(path=path))
        inside = source.is_dir() and path.exists() and is_inside(path, source)
        require(not inside, _IN_INPUT_FOLDER(path=path, source=source))


def is_inside(path: Path, folder: Path) -> bool:
    """Whether a path is a folder or lies in it. Names cannot tell, since macOS and Windows ignore their case."""
    resolved = path.resolve()
    return folder.exists() and any(part.exists() and part.samefile(folder) for part in (resolved, *resolved.parents))


@contextmanager
def replacing(output: AnyPath) -> Iterator[Path]:
    """A temporary path to write, which takes the output's place if the block succeeds."""
    target = Path(output).resolve()
    if Path(output).exists() and not Path(output).is_file() and not target.is_dir():
        yield Path(output)  # a device or a pipe must not be renamed over
        return
    temporary = target.with_name(f".{os.urandom(6).hex()}.{target.name[-60:]}")
    try:
        temporary.touch(exist_ok=False)
        if target.is_file():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        _rename(temporary, target)
    except OSError as error:
        raise InputError(
            Message("Cannot write {output}: {cause}. Nothing was changed.", output=output, cause=cause_of(error))
        ) from None
    finally:
        with suppress(OSError):  # it is gone if all went well, and otherwise the first error is the one to tell
            temporary.unlink()


def _rename(temporary: Path, target: Path) -> None:
    """Windows refuses while either file is open: for a moment in a virus scanner or a server, or for long in Excel."""
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(pause)
    raise InputError(_IN_USE(target=target))
