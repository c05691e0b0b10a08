"""Files as answers."""

from collections.abc import Callable, Mapping
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from fastapi import Response

from fenlei.server.answers import Json


def download(content: bytes, name: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(content, headers={**_attachment(name), **(headers or {})}, media_type="application/octet-stream")


def written_download(name: str, write: Callable[[Path], object]) -> Response:
    """The file that `write` makes at a temporary path, which has the name's extension."""
    with TemporaryDirectory(prefix="fenlei-") as folder:
        path = Path(folder, f"export{Path(name).suffix}")
        write(path)
        return download(path.read_bytes(), name)


def download_with_summary(content: bytes, name: str, summary: Any) -> Response:
    """A form of two parts, `summary` in JSON and `file`, which a browser takes apart by itself."""
    boundary = token_hex()
    start = f"--{boundary}\r\nContent-Disposition: form-data; name="
    parts = [
        f'{start}"summary"\r\nContent-Type: application/json\r\n\r\n'.encode(),
        Json(summary).body,
        f'\r\n{start}"file"; filename="file"\r\nContent-Type: application/octet-stream\r\n\r\n'.encode(),
        content,
        f"\r\n--{boundary}--\r\n".encode(),
    ]
    return Response(b"".join(parts), headers=_attachment(name), media_type=f"multipart/form-data; boundary={boundary}")


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
