"""Category values that could name a person, which a model does not keep in clear."""

import re
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.cells import Texts
from fenlei.core.headings import heading
from fenlei.features.text.personal import hold_personal

HIDDEN = "(hidden)"
FEW_VALUES = 20  # a column with no more than these sorts people into groups
FEW_ROWS = 5  # a value that fewer rows share can point to them
MIN_NAMES = 8  # the values needed to tell a column of names without its heading

_ROLES = "customer|client|patient|passenger|user|member|employee|student|applicant|contact|owner|agent|author|caller"
_NAME_HEADING = re.compile(
    rf"((full|first|last|given|family|sur|nick|{_ROLES})[ _.-]?)?name|((home|street|{_ROLES})[ _.-]?)?address"
    r"|.*(姓名|名字|昵称|暱稱|用户名|用戶名|客户名称?|客戶名稱?|户名|住址|地址)"
)
_PERSON_HEADING = re.compile(rf".*({_ROLES}|person|assignee|[ _]by|人|员|員|者|客户|客戶|用户|用戶|主|坐席|经理)")
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆"
    "范汪廖石金韦贾夏付傅方邹熊白孟秦邱侯江尹薛闫阎段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常汤康易乔赖文施洪辛柯庄"
    "張劉陳楊黃趙吳孫馬羅鄭謝許韓鄧馮蕭蔣葉蘇呂盧鍾譚陸賈鄒龍賀顧萬錢嚴歐湯賴莊"
)
_CHINESE_NAME = re.compile(f"[{_SURNAMES}] ?[\u4e00-\u9fff]{{1,3}}")
_LATIN_NAME = re.compile(r"[^\W\d_a-z][\w'.-]*(,? [^\W\d_a-z][\w'.-]*){1,3}")


def personal_values(column: str, values: Sequence[str]) -> Bools:
    """All the values of a column of people; in any other, those with a long number or a mail address."""
    return np.ones(len(values), bool) if _lists_people(column, values) else hold_personal(Texts.of(values))


def anonymous_values(column: str, values: Sequence[str], rows: Ints) -> tuple[str, ...]:
    """`rows` is how many hold each value. One that only one row holds teaches nothing, and leaves not even a digest."""
    hidden = personal_values(column, values)
    if len(values) > FEW_VALUES and np.median(rows) < FEW_ROWS:
        hidden |= rows < FEW_ROWS
    kept = list(values)
    for code in np.flatnonzero(hidden).tolist():
        kept[code] = pseudonym(values[code]) if rows[code] > 1 else HIDDEN
    return tuple(kept)


def pseudonym(value: str) -> str:
    """A digest, by which a value is known again."""
    plain = heading(value).removesuffix(".0").encode(errors="replace")
    return f"(hidden {blake2b(plain, digest_size=4).hexdigest()})"


def is_hidden(value: str) -> bool:
    return value == HIDDEN or value.startswith("(hidden ")


def _lists_people(column: str, values: Sequence[str]) -> bool:
    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.fullmatch(value)) for value in values) / max(len(values), 1)

    if _NAME_HEADING.fullmatch(heading(column)):
        return True
    if _PERSON_HEADING.fullmatch(heading(column)):
        return len(values) > FEW_VALUES or share(_CHINESE_NAME) + share(_LATIN_NAME) > 0.5
    return len(values) >= MIN_NAMES and share(_CHINESE_NAME) >= 0.75
