"""A web page's title and main text.

Each line is worth its length if it reads as prose, and counts against that if it is links. The main text is the
element whose lines are worth most, once the parts that the markup itself marks as boilerplate are gone.
"""

import re
from functools import cache
from itertools import groupby
from typing import Any

from resiliparse.parse.html import HTMLTree

from fenlei.core.errors import InputError
from fenlei.core.notes.problems import PAGE_TOO_DEEP

MAX_NESTING = 2000
HEAD_BYTES = 8192

# Lengths are in UTF-8 bytes, by which a Han character weighs about as much as the letters that would translate it.
SENTENCE = 24  # a punctuated line this long is prose
PARAGRAPH = 150  # and so is any line this long
TEASER = 450  # a shorter line that trails off, or that follows a linked headline, speaks of another page
ARTICLE = 120  # a page with less prose is a list or a note, and is kept whole
LINK_COST = 0.6
NEARLY_ALL = 0.93  # an element worth this share of its parent takes its place
MENU_LINES = 3  # this many lines of links in a row are a menu, even inside the main text


def _named(words: str) -> str:
    """A selector of the elements with one of the words in their class or id. Most fail its first, cheap test."""
    tests = {name: ",".join(f"[{name}*={word} i]" for word in words.split()) for name in ("class", "id")}
    return ",".join(f"[{name}]:is(div,section,ul,p):is({test})" for name, test in tests.items())


NEVER_TEXT = "script,style,template,svg,canvas,iframe,audio,video,select,button,textarea,rt,rp,title"
BOILERPLATE = (
    "nav,aside,footer,dialog,noscript,[hidden],[aria-hidden=true],"
    "[style]:is([style*='display:none' i],[style*='display: none' i]),"
    "[role]:is([role=navigation],[role=banner],[role=complementary],[role=contentinfo],[role=dialog]),"
) + _named("sidebar footer navbar breadcrumb copyright related recommend share login cookie popup")
COMMENTS = _named("comment")
MAIN_CONTENT = "h1,main,[itemprop=articleBody]"
CARDS = "a[href]:has(div,p,li,br,h1,h2,h3,h4,h5,h6)"

# Links are bracketed in the source with two non-characters, so that a node's text shows them without a walk.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_LINK_START = re.compile(rb"<[aA] (?=href|[^<>]*(?:href|HREF))")
_LINK_END = re.compile(rb"</[aA]>")
_LINK = re.compile(f"{_OPEN}[^{_OPEN}{_CLOSE}]{{0,300}}{_CLOSE}")
_PUNCTUATION = re.compile(r"[，。；！？、]|[,.;!?](?![0-9A-Za-z])")
_DECLARATION = re.compile(rb"<(?:meta\b[^<>]*charset|\?xml)[^<>]*>", re.IGNORECASE)
_TRAILING_OFF = ("...", "…", "[…]", "[...]")


def trimmed(data: bytes) -> bytes:
    """A page before it is decoded, without the scripts, styles and indentation that are most of its bytes.

    What it says of its own encoding goes too: that is often false, and a detector would believe it.
    """
    if b"\0" in data[:64]:  # UTF-16, in which a byte is not a character
        return data
    for start, end in (b"<script", b"</script>"), (b"<style", b"</style>"):
        *pieces, rest = data.split(end)
        cuts = (piece.rpartition(start) for piece in pieces)
        kept = (before if found else after for before, found, after in cuts)  # an end with no start cuts nothing
        data = end.join([*kept, rest])
    data = b" ".join(data.split())
    return _DECLARATION.sub(b"", data[:HEAD_BYTES]) + data[HEAD_BYTES:]


def page_text(html: str) -> str:
    tree = HTMLTree.parse_from_bytes(_marked(html.encode()))
    title, body = _plain(tree.title or ""), tree.body
    if body is None:
        return title
    if (
        len(body.query_selector_all("*")) >= MAX_NESTING
        and body.query_selector(">".join("*" * MAX_NESTING)) is not None
    ):
        raise InputError(PAGE_TOO_DEEP(depth=MAX_NESTING))
    for node in _select(body, NEVER_TEXT):
        node.remove()
    for card in _select(body, CARDS):  # a link must lie on one line; one that was left open is not a link
        if _CLOSE in card.text or (card.next and _CLOSE in card.next.text[:1]):
            card.text = card.inner_text.replace("\n", " ")
    return "\n".join(filter(None, [title, *map(_plain, _Page(body).main_lines())]))


def _marked(html: bytes) -> bytes:
    """The source on one line, with its links bracketed."""
    opened = _LINK_START.sub(f"{_OPEN}<a ".encode(), html.replace(b"\n", b" ").replace(b"\r", b" "))
    return _LINK_END.sub(f"</a>{_CLOSE}".encode(), opened)


class _Page:
    def __init__(self, body: Any) -> None:
        self.body, self.score = body, cache(_line_score)

    def main_lines(self) -> list[str]:
        self.remove(BOILERPLATE, max_share=0.5)
        self.remove(COMMENTS, max_share=0.85)  # readers often write more than the author did
        main, prose = self.best()
        if prose < ARTICLE:
            return self.body.inner_text.split("\n")
        kept: list[str] = []
        lines = filter(self.score, main.inner_text.split("\n"))
        for are_links, group in groupby(lines, lambda line: self.score(line) < 0):
            run = list(group)
            if not are_links or len(run) < MENU_LINES:
                kept += run
        return kept

    def measure(self, node: Any) -> tuple[float, float]:
        """A node's prose, and that less the cost of its links."""
        prose = links = before = 0.0
        for value in filter(None, map(self.score, node.inner_text.split("\n"))):
            if value < 0:
                links += value
            elif before > -SENTENCE or value > TEASER:
                prose += value
            before = value
        return prose, prose + links

    def remove(self, selector: str, max_share: float) -> None:
        """Names mislead, as in `<div class="with-sidebar">`, so whatever holds over `max_share` of the prose stays."""
        large = []
        for node in _select(self.body, selector):
            prose = self.measure(node)[0] if 3 * len(node.text) > ARTICLE else 0
            if prose > ARTICLE:
                large.append((node, prose))
            elif node.query_selector(MAIN_CONTENT) is None:
                node.remove()
        limit = max_share * self.measure(self.body)[0] if large else 0
        for node, prose in large:
            if prose <= limit and node.query_selector(MAIN_CONTENT) is None:
                node.remove()

    def best(self) -> tuple[Any, float]:
        """The main element and its prose. None is worth more than its prose, so most of the tree is not visited."""
        best, (its_prose, top_score) = self.body, self.measure(self.body)
        waiting = [(self.body.first_element_child, its_prose)]  # an element, and the prose left for it and its siblings
        while waiting:
            child, left = waiting.pop()
            while child is not None and left >= (threshold := max(top_score * NEARLY_ALL, ARTICLE / 2)):
                prose, net = self.measure(child)
                left -= prose
                if net >= threshold and child.tag != "p" and (net > top_score or best.contains(child)):
                    best, its_prose, top_score = child, prose, max(net, top_score)
                if prose >= threshold:
                    waiting.append((child.first_element_child, prose))
                child = child.next_element_sibling
        return best, its_prose


def _line_score(line: str) -> float:
    """Zero only for a blank line."""
    line = line.strip()
    own = _LINK.sub("", line) if _OPEN in line else line
    size = len(own.encode())
    linked = len(line.encode()) - size
    if linked > 2 * size:
        return -LINK_COST * linked
    if size < TEASER and own.rstrip().endswith(_TRAILING_OFF):
        return 1
    is_prose = size >= PARAGRAPH or (size >= SENTENCE and _PUNCTUATION.search(own))
    return size if is_prose else size / 10


def _select(node: Any, selector: str) -> list[Any]:
    return list(node.query_selector_all(selector).values())  # iterating the collection itself repeats the query


def _plain(line: str) -> str:
    return " ".join(line.replace(_OPEN, "").replace(_CLOSE, "").split())
