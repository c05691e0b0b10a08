"""File names as text."""

import os
from collections.abc import Sequence

from fenlei.core.errors import InputError
from fenlei.formats.decoding import encoding_of


def decoded_names(names: Sequence[str]) -> Sequence[str]:
    """Unpacking an archive from Windows leaves names in GBK or Big5, which are decoded together."""
    if _is_text("".join(names)):
        return names
    undecoded = sorted({part for name in names for part in name.split("/") if not _is_text(part)})
    raws = [os.fsencode(part) for part in undecoded]
    try:
        codec = encoding_of(b"/".join(raws), None, "a name")
    except InputError:
        codec = "utf-8"
    decoded = {part: raw.decode(codec, "backslashreplace") for part, raw in zip(undecoded, raws, strict=True)}
    return ["/".join(decoded.get(part, part) for part in name.split("/")) for name in names]


def _is_text(name: str) -> bool:
    return name.encode(errors="replace").decode() == name
