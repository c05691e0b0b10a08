"""Whole cells and ids that can only be a person's own. Most long numbers there just count orders or records."""

import re

MASK = "***"
_MAIL_ADDRESS = r"[^@]+@[^@]+"
_CHINESE_MOBILE = r"(\+?86)?1[3-9]\d{9}"
_CHINESE_IDENTITY = r"\d{6}(19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"
_PERSONAL = re.compile(f"{_MAIL_ADDRESS}|{_CHINESE_MOBILE}|{_CHINESE_IDENTITY}")


def is_personal_id(value: str) -> bool:
    return bool(_PERSONAL.fullmatch(value.replace(" ", "").replace("-", "")))


def masked_id(value: str) -> str:
    return MASK if is_personal_id(value) else value
