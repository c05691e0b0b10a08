"""Give freed memory back between the stages of training."""

import ctypes
from contextlib import suppress

import pyarrow as pa


def release_freed() -> None:
    """Each thread's allocator keeps what it freed, where the next stage's large arrays cannot use it."""
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has it, or needs it
        ctypes.CDLL(None).malloc_trim(0)
