"""File names as text."""

import re
import sys
from collections.abc import Sequence

from fenlei.formats.decoding import encoding_of

_FORBIDDEN_ON_WINDOWS = re.compile(r'[\0-\x1f<>:"|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d) *\.)', re.IGNORECASE)


def decoded_names(names: Sequence[str]) -> Sequence[str]:
    """Unpacking an archive from Windows leaves names in GBK or Big5, which are decoded together."""
    if _is_text("".join(names)):
        return names
    undecoded = sorted({part for name in names for part in name.split("/") if not _is_text(part)})
    raws = [_bytes_of(part) for part in undecoded]
    codec = encoding_of(b"/".join(raws), None) or "utf-8"
    decoded = {part: raw.decode(codec, "backslashreplace") for part, raw in zip(undecoded, raws, strict=True)}
    return ["/".join(decoded.get(part, part) for part in name.split("/")) for name in names]


def allowed_name(name: str) -> str:
    """As near to this name as a file can have here. Its extension stays."""
    if sys.platform == "win32":
        name = _FORBIDDEN_ON_WINDOWS.sub("_", name)
    return name.encode()[-255:].decode(errors="ignore")


def _bytes_of(name: str) -> bytes:
    try:
        return name.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # Windows allows half of a surrogate pair in a name
        return name.encode(errors="backslashreplace")


def _is_text(name: str) -> bool:
    return name.encode(errors="replace").decode() == name
