"""Stored objects in one safetensors file: named arrays, and a JSON manifest that points to them. No pickle."""

import json
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fenlei.core.arrays import Array
from fenlei.core.errors import InputError, cause_of, require
from fenlei.core.messages import Message
from fenlei.core.stored import Stored
from fenlei.store.atomic import AnyPath, replacing

FORMAT_VERSION = 2  # it only adds fields and tags to format 1, whose files are read as they are
# A module is imported only when a file holds its part.
MODULES = {
    "linear": "fenlei.methods.linear",
    "bayes": "fenlei.methods.bayes",
    "centroids": "fenlei.methods.centroids",
    "knn": "fenlei.methods.knn",
    "table-knn": "fenlei.methods.table_knn",
    "cascade": "fenlei.methods.dense.cascade",
    "dense-index": "fenlei.search.dense",
}

_NEWER_FORMAT = Message("{path} has format {version}, and this fenlei reads up to {known}. Upgrade fenlei.")


def to_bytes(root: Stored) -> bytes:
    arrays: dict[str, Array] = {}
    manifest = json.dumps(_encode(root, arrays), allow_nan=False)
    arrays["manifest"] = np.frombuffer(manifest.encode(), np.uint8)
    # One key, because safetensors writes several in a random order and equal models should be equal files.
    return save(arrays, {"fenlei": f"{FORMAT_VERSION} {root.tag} {_checksum(arrays)}"})


def write(root: Stored, path: AnyPath) -> None:
    with replacing(path) as draft:
        draft.write_bytes(to_bytes(root))


def kind_of(path: AnyPath) -> str:
    """The tag of the object in a file."""
    return _open(path, contents=False)[0]


def read(path: AnyPath) -> Any:
    """The object in a file. The modules that define its parts must have been imported."""
    _, checksum, arrays = _open(path, contents=True)
    try:
        require(checksum == _checksum(arrays), Message("its checksum does not match"))
        return _decode(json.loads(arrays["manifest"].tobytes()), arrays)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        reason = error.message if isinstance(error, InputError) else Message("its parts do not fit together")
        raise InputError(
            Message("{path} is damaged: {reason}. Copy it again, or train it again.", path=path, reason=reason)
        ) from None


def _open(path: AnyPath, contents: bool) -> tuple[str, str, dict[str, Array]]:
    require(
        Path(path).is_file(),
        Message("{path}: no such model or index file. Make one with `fenlei train` or `fenlei index`.", path=path),
    )
    try:
        with safe_open(Path(path), "np") as file:
            version, kind, checksum = file.metadata()["fenlei"].split(" ", 2)
            newer = int(version) > FORMAT_VERSION
            names = file.keys() if contents and not newer else []
            arrays = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            Message("{path} is damaged, or is not a fenlei file. Copy it again, or train it again.", path=path)
        ) from None
    except OSError as error:
        raise InputError(Message("Cannot read {path}: {cause}.", path=path, cause=cause_of(error))) from None
    require(not newer, _NEWER_FORMAT(path=path, version=version, known=FORMAT_VERSION))
    return kind, checksum, arrays


def _checksum(arrays: dict[str, Array]) -> str:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, Stored):
        return {"is": value.tag, "with": {name: _encode(part, arrays) for name, part in value.state().items()}}
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.ascontiguousarray(value)  # safetensors would save any other layout wrongly
        return {"array": name}
    if isinstance(value, dict):
        return {"json": value}
    if isinstance(value, list | tuple):
        return [_encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, list):
        return tuple(item if type(item) is str else _decode(item, arrays) for item in value)
    if not isinstance(value, dict):
        if isinstance(value, int) and value.bit_length() > 64:  # no kernel could take it
            raise OverflowError
        return value
    if "array" in value:
        return arrays[value["array"]]
    if "json" in value:
        return value["json"]
    if value["is"] in MODULES:
        import_module(MODULES[value["is"]])
    elif value["is"] not in Stored.by_tag:
        import_module("fenlei.methods.registry").import_methods()
    kind = Stored.by_tag[value["is"]]
    restored = kind.restore(**{name: _decode(part, arrays) for name, part in value["with"].items()})
    restored.check_types()
    restored.check()
    return restored
