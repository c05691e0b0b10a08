"""The page of `fenlei label`, and the calls behind it."""

from fenlei.server.labelling.app import create_app, serve

__all__ = ["create_app", "serve"]
