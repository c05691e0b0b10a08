"""Trees as SVG or DOT: tests in rectangles, leaves in ellipses. Text stays text, so the viewer's fonts draw it."""

import re
from collections.abc import Callable, Iterator
from html import escape

from wcwidth import wcswidth

from fenlei.cli.terminal import printable
from fenlei.cli.tree_text import Node, answer
from fenlei.core.json_values import Json

FONTS = "Helvetica, Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
INK, TEST_FILL = "#333", "#eef2f7"
CLASS_FILLS = ("#d9ecd0", "#fde0c5", "#d5e5f6", "#f6d5e0", "#fbf3c0", "#e3d9f2", "#cdeeea", "#e6e0d6")
FONT_SIZE, CELL = 14, 8  # pixels; a Chinese character takes two cells
LEVEL, HALF_HEIGHT, GAP, MARGIN = 96, 16, 14, 16

Tree = Json


def svg(trees: list[Tree]) -> str:
    """Several trees go one under another."""
    fills = _fills(trees)
    shapes: list[str] = []
    right, top = 0.0, MARGIN
    for tree in trees:
        outline = tree["outline"]
        if tree["label"] is not None:
            heading = f'<text x="{MARGIN}" y="{top + FONT_SIZE}" text-anchor="start" font-weight="bold">'
            shapes.append(f"{heading}{_markup(tree['label'])}</text>")
            right, top = max(right, MARGIN + _width(tree["label"])), top + 2 * FONT_SIZE
        centres, width = _layout(outline)
        for node, x in zip(outline, centres, strict=True):
            y = top + HALF_HEIGHT + node["depth"] * LEVEL
            if node["depth"]:
                shapes += _branch(node["test"], parent_x=centres[node["parent"]], x=x, y=y)
            shapes += _shape(node, fills, x=x, y=y)
        right = max(right, MARGIN + width)
        top += max(node["depth"] for node in outline) * LEVEL + 2 * HALF_HEIGHT + MARGIN
    size = f'width="{right + MARGIN:.0f}" height="{top}" viewBox="0 0 {right + MARGIN:.0f} {top}"'
    style = f'font-family="{FONTS}" font-size="{FONT_SIZE}" text-anchor="middle" style="background: white"'
    opening = f'<?xml version="1.0" encoding="UTF-8"?>\n<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>'
    return "\n".join([opening, *shapes, "</svg>\n"])


def dot(trees: list[Tree]) -> str:
    fills, font = _fills(trees), 'fontname="sans-serif"'
    lines = ["digraph tree {", "  graph [ordering=out];", f"  node [style=filled, {font}];", f"  edge [{font}];"]
    for number, tree in enumerate(trees):
        if tree["label"] is not None:
            lines.append(f'  t{number} [label={_quoted(tree["label"])}, shape=plaintext, style=""];')
            lines.append(f"  t{number} -> t{number}n0;")
        for at, node in enumerate(tree["outline"]):
            shape, fill = ("ellipse", fills[node["class"]]) if node["attribute"] is None else ("box", TEST_FILL)
            lines.append(f'  t{number}n{at} [label={_quoted(_caption(node))}, shape={shape}, fillcolor="{fill}"];')
            if node["depth"]:
                lines.append(f"  t{number}n{node['parent']} -> t{number}n{at} [label={_quoted(node['test'])}];")
    return "\n".join([*lines, "}\n"])


DRAWINGS: dict[str, Callable[[list[Tree]], str]] = {".svg": svg, ".dot": dot, ".gv": dot}


def _layout(outline: list[Node]) -> tuple[list[float], float]:
    """Each node's centre, and the tree's width. Every subtree has a strip of its own, so nothing overlaps."""
    strips, below = [0.0] * len(outline), [0.0] * len(outline)
    for at, node in reversed(list(enumerate(outline))):
        strips[at] = max(below[at], 2 * _half_width(node) + GAP, _width(node.get("test", "")) + GAP)
        if node["depth"]:
            below[node["parent"]] += strips[at]
    centres = []
    free: list[float] = []  # where each node's next child begins
    for at, node in enumerate(outline):
        left = free[node["parent"]] if node["depth"] else float(MARGIN)
        if node["depth"]:
            free[node["parent"]] += strips[at]
        centres.append(left + strips[at] / 2)
        free.append(left + (strips[at] - below[at]) / 2)
    return centres, strips[0]


def _branch(test: str, *, parent_x: float, x: float, y: float) -> Iterator[str]:
    """Down from the parent, across, and down to the child, with a break for the words."""
    start, words = y - LEVEL + HALF_HEIGHT, y - HALF_HEIGHT - FONT_SIZE
    line = f"M{parent_x:.0f} {start}v16H{x:.0f}V{words - FONT_SIZE}M{x:.0f} {words + 5}V{y - HALF_HEIGHT}"
    yield f'<path d="{line}" fill="none" stroke="{INK}"/>'
    yield f'<text x="{x:.0f}" y="{words}">{_markup(test)}</text>'


def _shape(node: Node, fills: dict[str, str], *, x: float, y: float) -> Iterator[str]:
    half = _half_width(node)
    if node["attribute"] is None:
        place = f'cx="{x:.0f}" cy="{y}" rx="{half:.0f}" ry="{HALF_HEIGHT}"'
        yield f'<ellipse {place} fill="{fills[node["class"]]}" stroke="{INK}"/>'
    else:
        place = f'x="{x - half:.0f}" y="{y - HALF_HEIGHT}" width="{2 * half:.0f}" height="{2 * HALF_HEIGHT}"'
        yield f'<rect {place} fill="{TEST_FILL}" stroke="{INK}"/>'
    yield f'<text x="{x:.0f}" y="{y + 5}">{_markup(_caption(node))}</text>'


def _fills(trees: list[Tree]) -> dict[str, str]:
    classes = sorted({node["class"] for tree in trees for node in tree["outline"]})
    return {name: CLASS_FILLS[at % len(CLASS_FILLS)] for at, name in enumerate(classes)}


def _caption(node: Node) -> str:
    return answer(node) if node["attribute"] is None else node["attribute"]


def _half_width(node: Node) -> float:
    return _width(_caption(node)) * (0.55 if node["attribute"] is None else 0.5) + CELL


def _width(text: str) -> float:
    wide_letters = sum(letter.isupper() or letter in "mw@%" for letter in text)
    return CELL * (wcswidth(printable(text)) + 0.35 * wide_letters)


def _legible(text: str) -> str:
    """Without the characters that XML forbids, into which DOT is often turned too."""
    return re.sub("[\ufffe\uffff]", " ", printable(text))


def _markup(text: str) -> str:
    return escape(_legible(text), quote=False)


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities even in a quoted label."""
    return '"' + _legible(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
