"""The section on the confusion matrix."""

from collections.abc import Iterator

from fenlei.core.messages import tr
from fenlei.metrics.confusion import Matrix
from fenlei.report.blocks import Block, HeatMap, Section, Text
from fenlei.report.views import MethodView
from fenlei.report.wording import Words

MAX_CLASSES = 16  # with two further columns, these fit on A4


def heat_map(view: MethodView) -> Iterator[Section]:
    w, (title, matrix) = view.w, view.confusion()
    if matrix is None:
        return
    classes = shown = sorted({*matrix, *(answer for own in matrix.values() for answer in own)} - {""})
    blocks: list[Block] = []
    if len(classes) > MAX_CLASSES:
        shown = _most_confused(matrix, classes)
        which = tr(
            "These are the {shown} of {classes:,} classes that are most confused with each other.",
            shown=MAX_CLASSES,
            classes=len(classes),
        )
        blocks.append(Text(which))
    how = tr(
        "Each row is a true class and each column an answer. "
        "Green is right and red is wrong; the darker a cell, the larger its share of the row."
    )
    blocks += [Text(how, "aside"), _grid(matrix, shown, w)]
    yield Section(title, blocks, brief=len(classes) <= MAX_CLASSES)


def _most_confused(matrix: Matrix, classes: list[str]) -> list[str]:
    cells = sorted((-size, truth, answer) for truth, own in matrix.items() for answer, size in own.items())
    confused = (name for _, truth, answer in cells if answer not in (truth, "") for name in (truth, answer))
    return list(dict.fromkeys([*confused, *classes]))[:MAX_CLASSES]


def _grid(matrix: Matrix, classes: list[str], w: Words) -> HeatMap:
    truths = [name for name in classes if name in matrix]
    only_answers = [name for name in classes if name not in matrix]
    columns = [(name, [matrix[truth].get(name, 0) for truth in truths]) for name in truths + only_answers]
    shown = {"", *classes}
    others = [sum(size for answer, size in matrix[truth].items() if answer not in shown) for truth in truths]
    unanswered = [matrix[truth].get("", 0) for truth in truths]
    columns += [(w.name(key), sizes) for key, sizes in [("others", others), ("no answer", unanswered)] if any(sizes)]
    return HeatMap(
        corner=tr("truth \\ answer"),
        truths=list(map(w.label, truths)),
        answers=[w.label(name) for name, _ in columns],
        cells=list(zip(*([round(size, 1) for size in sizes] for _, sizes in columns), strict=True)),
    )
