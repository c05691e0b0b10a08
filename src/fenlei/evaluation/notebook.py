"""A result that shows itself in a notebook."""

from typing import Any


class ShownResult(dict[str, Any]):
    """A dict of JSON values, which a notebook shows as its report."""

    def _repr_html_(self) -> str:
        from fenlei.report.writer import notebook_html

        return notebook_html(self)
