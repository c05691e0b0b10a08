"""A web page's title and main text.

Each line is worth its length if it reads as prose, and counts against that if it is links. The main text is the
element whose lines are worth most, once the parts that the markup itself calls furniture are gone.
"""

import re
from functools import cache
from itertools import groupby
from typing import Any

from resiliparse.parse.html import HTMLTree

from fenlei.core.errors import require

MOST_NESTING = 2000

# Lengths are in UTF-8 bytes, by which a Han character weighs about as much as the letters that would translate it.
SENTENCE = 24  # a punctuated line this long is prose
PARAGRAPH = 150  # and so is any line this long
ARTICLE = 120  # a page with less prose is a list or a note, and is kept whole
LINK_COST = 0.6
NEARLY_ALL = 0.93  # an element worth this share of its parent takes its place
MENU_LINES = 3  # this many lines of links in a row are a menu, even inside the main text


def _named(words: str) -> str:
    return ",".join(f"[{attribute}*={word} i]" for word in words.split() for attribute in ("class", "id"))


NEVER_TEXT = "script,style,template,svg,canvas,iframe,audio,video,select,button,textarea,rt,rp,title"
FURNITURE = (
    "nav,aside,footer,dialog,noscript,[hidden],[aria-hidden=true],[style*='display:none' i],[style*='display: none' i],"
    "[role=navigation],[role=banner],[role=complementary],[role=contentinfo],[role=dialog],"
) + _named("sidebar footer navbar breadcrumb copyright related recommend share login cookie popup")
COMMENTS = _named("comment")
HEART = "h1,main,[itemprop=articleBody]"

# Links are bracketed in the source with two non-characters, so that a node's text shows them without a walk.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_LINK_START = re.compile(r"<[aA]\s(?=[^<>]*(?:href|HREF))")
_LINK = re.compile(f"{_OPEN}[^{_OPEN}{_CLOSE}]{{0,300}}{_CLOSE}")
_PUNCTUATION = re.compile(r"[，。；！？、]|[,.;!?](?![0-9A-Za-z])")
_TEASER_ENDS = ("...", "…", "[…]", "[...]")


def page_text(html: str) -> str:
    flat = html.replace("\n", " ").replace("\r", " ")
    tree = HTMLTree.parse(
        _LINK_START.sub(f"{_OPEN}<a ", flat).replace("</a>", f"</a>{_CLOSE}").replace("</A>", f"</a>{_CLOSE}")
    )
    title, body = _plain(tree.title or ""), tree.body
    if body is None:
        return title
    require(
        flat.count("<") < MOST_NESTING // 2 or body.query_selector(">".join("*" * MOST_NESTING)) is None,
        f"its elements are nested more than {MOST_NESTING:,} deep",
    )
    for node in _select(body, NEVER_TEXT):
        node.remove()
    for card in _select(body, "a[href]:has(div,p,li,br,h1,h2,h3,h4,h5,h6)"):
        if len(text := " ".join(card.inner_text.split())) < 300:
            card.text = text
    return "\n".join(filter(None, [title, *_Page(body).main_lines()]))


class _Page:
    def __init__(self, body: Any) -> None:
        self.body, self.worth = body, cache(_worth)

    def main_lines(self) -> list[str]:
        self.remove(FURNITURE, most=0.5)
        self.remove(COMMENTS, most=0.85)  # readers often write more than the author did
        main = self.best()
        if self.weigh(main)[0] < ARTICLE:
            return [_plain(line) for line in _lines(self.body)]
        return [_plain(line) for line in _without_menus(_lines(main))]

    def weigh(self, node: Any) -> tuple[float, float]:
        """A node's prose, and that less the cost of its links."""
        values = list(map(self.worth, node.inner_text.split("\n")))
        net = sum(values)
        return (net + sum(map(abs, values))) / 2, net

    def remove(self, selector: str, most: float) -> None:
        """Names mislead, as in `<div class="with-sidebar">`, so whatever holds over `most` of the prose stays."""
        if nodes := _select(self.body, selector):
            limit = max(most * self.weigh(self.body)[0], ARTICLE)
            for node in nodes:
                if node.query_selector(HEART) is None and (3 * len(node.text) < limit or self.weigh(node)[0] <= limit):
                    node.remove()

    def best(self) -> Any:
        """No element is worth more than its prose, so most of the tree need not be visited."""
        best, record = self.body, self.weigh(self.body)[1]
        waiting = [self.body]
        while waiting:
            for child in waiting.pop().children.values():
                bar = max(record * NEARLY_ALL, 1)
                if 3 * len(child.text) < bar:
                    continue
                prose, net = self.weigh(child)
                if net >= bar and (net > record or best.contains(child)) and child.tag != "p":
                    best, record = child, max(net, record)
                if prose >= bar:
                    waiting.append(child)
        return best


def _worth(line: str) -> float:
    line = " ".join(line.split())
    own = _LINK.sub("", line) if _OPEN in line else line
    size = len(own.encode())
    linked = len(line.encode()) - size
    if linked > 2 * size or (size < PARAGRAPH * 3 and own.rstrip().endswith(_TEASER_ENDS)):
        return -LINK_COST * linked
    if size >= PARAGRAPH or (size >= SENTENCE and _PUNCTUATION.search(own)):
        return size
    return size / 10


def _without_menus(lines: list[str]) -> list[str]:
    kept: list[str] = []
    for linked, group in groupby(lines, lambda line: _OPEN in line and _worth(line) < 0):
        run = list(group)
        kept += run if not linked or len(run) < MENU_LINES else []
    return kept


def _select(node: Any, selector: str) -> list[Any]:
    return list(node.query_selector_all(selector).values())  # iterating the collection itself repeats the query


def _lines(node: Any) -> list[str]:
    return [line for line in node.inner_text.split("\n") if _plain(line)]


def _plain(line: str) -> str:
    return " ".join(line.replace(_OPEN, "").replace(_CLOSE, "").split())
