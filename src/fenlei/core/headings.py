"""Column names that need no option, most telling first."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

TEXT_NAMES = (
    *("text", "title", "headline", "subject", "abstract", "content", "body", "sentence", "review", "comment"),
    *("message", "文本", "标题", "新闻标题", "题名", "书名", "留言主题", "摘要", "内容", "正文", "新闻内容"),
    *("文本内容", "投诉内容", "工单内容", "诉求内容", "留言内容", "留言详情", "评论", "评论内容", "评价内容"),
    *("问题描述", "描述", "標題", "題名", "書名", "內容", "內文", "評論"),
)
# These often have a body beside them.
TITLE_NAMES = ("title", "headline", "subject", "标题", "新闻标题", "留言主题", "標題")
GENERIC_LABEL_NAMES = ("label", "labels")  # also what fenlei calls labels that have no heading
LABEL_NAMES = (
    *(*GENERIC_LABEL_NAMES, "class", "category", "target"),
    *("类别", "分类", "标签", "类标号", "分类号", "中图分类号", "类目", "类型", "類別", "分類", "標籤", "類型"),
)
ID_NAMES = ("id", "_id", "编号", "工单号", "工单编号", "留言编号", "序号", "編號", "序號")


def heading(name: str) -> str:
    """A column's name as it is matched: without case, width, invisible characters or the spaces around it."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).replace("\u200b", "").replace("\ufeff", "")
    return name.strip().lower()


def unique(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with .1, .2 and so on after those that repeat one another or one that is taken."""
    seen, repeats, result = set(taken), Counter[str](), []
    for name in names:
        spelled = name
        while spelled in seen:
            repeats[name] += 1
            spelled = f"{name}.{repeats[name]}"
        seen.add(spelled)
        result.append(spelled)
    return result
