"""The fields beside an uploaded file that say how to read it."""

from typing import Annotated, Any

from fastapi import Depends, Form

from fenlei.server.openapi import for_docs


async def _read_form(
    text: Annotated[list[str] | None, Form(description=for_docs("The columns of text, if they are not found."))] = None,
    sheet: Annotated[list[str] | None, Form(description=for_docs("The sheets of a workbook."))] = None,
    encoding: Annotated[
        str | None, Form(description=for_docs("The file's encoding, if it is not detected rightly."))
    ] = None,
    separator: Annotated[
        str | None, Form(description=for_docs("What stands between columns; or first-space, or none."))
    ] = None,
    header: Annotated[bool | None, Form(description=for_docs("Whether a table's first row names its columns."))] = None,
    decimal: Annotated[str | None, Form(description=for_docs("The decimal mark: a point or a comma."))] = None,
    date_order: Annotated[
        str | None, Form(description=for_docs("The order of a date's parts: mdy, dmy or ymd."))
    ] = None,
) -> dict[str, Any]:
    return {
        "text": filled(text),
        "sheet": filled(sheet),
        "encoding": encoding,
        "separator": separator,
        "header": header,
        "decimal": decimal,
        "date_order": date_order,
    }


ReadForm = Annotated[dict[str, Any], Depends(_read_form)]  # keywords of `ReadOptions`


def filled(values: list[str] | None) -> list[str]:
    """A form sends its blank fields too."""
    return [value for value in values or () if value]
