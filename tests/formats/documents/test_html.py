import random
import re
import tarfile
from collections import Counter

import pytest
from documents import STORY, lay_out, rows_of

from fenlei.core.errors import InputError
from fenlei.formats.documents.html import page_text as text_of_html
from fenlei.formats.documents.html import trimmed

ARTICLE = "".join(f"<p>{paragraph}</p>" for paragraph in STORY)
LINKS = "".join(f'<li><a href="/{number}">别处的第{number}条新闻，与本文没有关系</a></li>' for number in range(12))
CHATTER = "这是别人留下的闲话，说的是另一回事，不应当算作正文。"


def page_text(html):
    return text_of_html(trimmed(html.encode()).decode())


@pytest.mark.parametrize(
    "body",
    [
        f"<ul>{LINKS}</ul><div><div>{ARTICLE}</div><ul>{LINKS}</ul></div>",
        f"<table><tr><td><ul>{LINKS}</ul><td>{'<br>'.join(STORY)}</table>",
        f"<div>{ARTICLE}</div><div id=commentList>{f'<p>{CHATTER}</p>' * 12}</div>",
        f"<div class='layout with-sidebar'>{ARTICLE}<aside>{CHATTER}</aside></div><footer>{CHATTER}</footer>",
        f"<form><div style='display:none'>{ARTICLE}</div><select><option>{CHATTER}</select></form>",
        f"<div>{ARTICLE}<script>s = '<a href=x>{CHATTER}'</script><!-- {CHATTER} --><p hidden>{CHATTER}</div>",
        f"<div>{ARTICLE}</div>" + f"<A HREF=x>\n<div><h3>别处</h3><p>{CHATTER}</p></div></A>" * 9,
        f"<div>{ARTICLE}</div><div>" + f"<h3><a href=x>别处的一条新闻标题</a></h3><p>{CHATTER}...</p>" * 9,
        f"<div><a href=x><img src=y>{ARTICLE}</div>",
    ],
)
def test_title_and_main_text(body):
    assert page_text(f"<title> 新馆\n开放 </title>{body}").split("\n") == ["新馆 开放", *STORY]


def test_inline_markup_parts_no_word():
    assert page_text("<p>图<b>书</b><a href=x>馆</a> &amp; <i>read</i>ing\nroom</p>") == "图书馆 & reading room"


def test_an_english_article_keeps_its_headings_and_lists():
    sentence = "The library opens next month, and readers may borrow at once."
    body = f"<h2>Hours</h2><p>{sentence}<ul><li>Monday<li>Friday</ul><p>{sentence}<p>{sentence}"
    lines = page_text(f"<ul>{LINKS}</ul><div>{body}</div>").split("\n")
    assert lines == ["Hours", sentence, "Monday", "Friday", sentence, sentence]


def test_a_page_of_links_keeps_them():
    assert page_text(f"<nav>首页</nav><ul>{LINKS}</ul>").split("\n") == re.findall('">(.*?)</a>', LINKS)


@pytest.mark.parametrize("html", ["<p></p>", "", "<script>x = 1</script>", "<frameset><frame src=a></frameset>"])
def test_a_page_without_text(html):
    assert page_text(html) == ""


def test_any_markup_leaves_only_the_pages_own_characters():
    pieces = ["<p>", "</p>", "<a href=x>", "</a>", "<div class=share>", "</div>", "<td>", "<table>", "<b>", *STORY]
    for seed in range(200):
        chosen = random.Random(seed).choices(pieces, k=20)
        assert not Counter(page_text("".join(chosen)).replace("\n", "").replace(" ", "")) - Counter("".join(chosen))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_the_declared_encoding_is_not_believed(tmp_path, encoding):
    lay_out(tmp_path, {"a.html": f"<meta charset=big5><div>{ARTICLE}</div>".encode(encoding)})
    assert [row["text"] for row in rows_of(tmp_path / "a.html")] == ["\n".join(STORY)]


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_summary_cut_in_the_middle_of_a_character_garbles_nothing(tmp_path, encoding, given):
    aside = b"<aside>%s...</aside>" % CHATTER.encode(encoding)[:13]
    lay_out(tmp_path, {"a.html": aside + f"<div>{ARTICLE}</div>".encode(encoding)})
    assert rows_of(tmp_path / "a.html", encoding=encoding if given else None)[0]["text"] == "\n".join(STORY)


def test_a_wrong_encoding_is_reported(tmp_path):
    lay_out(tmp_path, {"a.html": ARTICLE.encode("gbk")})
    assert "not UTF-8" in rows_of(tmp_path / "a.html", encoding="utf-8")[0]["problem"]
    with pytest.raises(InputError, match="no encoding"):
        rows_of(tmp_path / "a.html", encoding="gbx")


def bigrams(text):
    text = "".join(text.split())
    return Counter(text[at : at + 2] for at in range(len(text) - 1))


def test_saved_pages(shared, tmp_path):
    with tarfile.open(shared / "pages.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    texts = {row["name"]: row["text"] for row in rows_of(tmp_path, ["text"]) if row["name"].endswith(".html")}
    assert len(texts) == 22
    assert all(re.search("[的の，]", text) and "\ufffd" not in text for text in texts.values())
    kept, precision = [], []
    for marked in tmp_path.rglob("*.expected.txt"):
        ours = bigrams(texts[marked.relative_to(tmp_path).as_posix().replace(".expected.txt", ".html")])
        theirs = bigrams(marked.read_text("utf-8"))
        kept.append((ours & theirs).total() / theirs.total())
        precision.append((ours & theirs).total() / ours.total())
    assert len(kept) == 15 and min(kept) > 0.5 and sum(kept) / 15 >= 0.95 and sum(precision) / 15 >= 0.8
