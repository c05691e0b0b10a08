"""Models and indexes over HTTP, with a web page. It needs the `server` extra."""

from fenlei.core.errors import optional

for _library in "fastapi", "fastapi_offline", "uvicorn", "python_multipart":
    optional(_library, "server")

from fenlei.server.app import create_app  # noqa: E402
from fenlei.server.running import serve  # noqa: E402

__all__ = ["create_app", "serve"]
