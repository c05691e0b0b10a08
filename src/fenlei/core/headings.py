"""Column names that need no option, most telling first."""

import unicodedata

TEXT_NAMES = (
    *(
        "text",
        "title",
        "headline",
        "subject",
        "abstract",
        "content",
        "body",
        "sentence",
        "review",
        "comment",
        "message",
    ),
    *(
        "文本",
        "标题",
        "题名",
        "书名",
        "摘要",
        "内容",
        "正文",
        "新闻内容",
        "投诉内容",
        "留言内容",
        "留言详情",
        "评论",
        "评论内容",
    ),
    *("问题描述", "描述", "標題", "內容", "評論"),
)
LABEL_NAMES = (
    *("label", "labels", "class", "category", "target"),
    *("类别", "分类", "标签", "类标号", "分类号", "中图分类号", "类目", "类型", "類別", "分類", "標籤"),
)
ID_NAMES = ("id", "_id", "编号", "工单号", "工单编号", "序号", "編號")


def heading(name: str) -> str:
    """A column's name as it is matched: without case, width or the spaces around it."""
    return unicodedata.normalize("NFKC", name).strip().lower()
