"""Bytes to text."""

import chardet

from fenlei.core.errors import InputError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252")


def decode(data: bytes, encoding: str | None, where: str) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    name = (
        encoding
        or chardet.detect(
            data.replace(b"\0", b" "), include_encodings=ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None
        )["encoding"]
    )
    if name is None:
        raise InputError(f"{where}: cannot tell its encoding. Name it with --encoding, such as gb18030.")
    try:
        return data.decode(name), name.upper()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{where} is not {name} ({error}). Name its encoding with --encoding.") from None
