from pathlib import Path
from typing import Any

import click

from fenlei.cli.flags import PATH, flags_of, json_flag
from fenlei.core.options import Reading
from fenlei.store.atomic import check_output


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", nargs=-1, type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", help="A file to write; its extension picks the format.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="How many candidates to list.")
@click.option("--explain", is_flag=True, help="Give the deciding terms, the neighbours or the path through the tree.")
@flags_of(Reading)
@json_flag
def predict(
    model: Path,
    data: tuple[Path, ...],
    output: Path | None,
    top: int | None,
    explain: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Classify files or folders or, with no DATA, one text a line from standard input."""
    from fenlei import formats
    from fenlei.core.writing import Writing
    from fenlei.loading import load_model

    results = load_model(model).stream(data or "-", Reading.only(options), top or 3, explain)
    if output:
        check_output(output, [model, *data])
        formats.write(results, output, Writing(candidates=top is not None))
        return
    for _, predictions in results:
        for answer in predictions:
            print(answer.to_json())
