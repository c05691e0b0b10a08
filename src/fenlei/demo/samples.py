"""Samples to try fenlei on.

buys-computer.csv is the table in Han and Kamber's "Data Mining". The others are model-written and model-labelled, and
the scores and customers are simulated. They show how the commands work, not how accurate they are.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from fenlei.core.errors import InputError, cause_of
from fenlei.core.messages import Message
from fenlei.store.atomic import replacing

SAMPLES = Path(__file__).parent
UNUSABLE_FOLDER = Message("Cannot use {folder} as a folder: {cause}. Name another: fenlei demo DIR")


def sample_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(SAMPLES.glob("*.csv"))}


def write_missing(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Write the files that the folder lacks. Returns the names under which it holds something else."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        kept = []
        for name, content in files.items():
            path = folder / name
            if not os.path.lexists(path):
                with replacing(path) as temporary:
                    temporary.write_bytes(content)
            elif not (path.is_file() and path.read_bytes() == content):
                kept.append(name)
    except OSError as error:
        raise InputError(UNUSABLE_FOLDER(folder=folder, cause=cause_of(error))) from None
    return kept
