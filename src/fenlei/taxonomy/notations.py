"""Class numbers as cataloguers type them. Each notation splits a cell into numbers, and knows a number's parent."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from fenlei.core.errors import InputError
from fenlei.core.notes.problems import HOLDS_NO_NUMBER, NOT_A_PATH, NOT_CLC, NOT_DDC, NOT_LCC, NUMBER_TOO_LONG

MAX_CELL_LENGTH = 500
MAX_DEPTH = 40

CLC_MAIN_CLASSES = {
    "A": "马克思主义、列宁主义、毛泽东思想、邓小平理论",
    "B": "哲学、宗教",
    "C": "社会科学总论",
    "D": "政治、法律",
    "E": "军事",
    "F": "经济",
    "G": "文化、科学、教育、体育",
    "H": "语言、文字",
    "I": "文学",
    "J": "艺术",
    "K": "历史、地理",
    "N": "自然科学总论",
    "O": "数理科学和化学",
    "P": "天文学、地球科学",
    "Q": "生物科学",
    "R": "医药、卫生",
    "S": "农业科学",
    "T": "工业技术",
    "U": "交通运输",
    "V": "航空、航天",
    "X": "环境科学、安全科学",
    "Z": "综合性图书",
}
_CLC = re.compile(r"(T[BD-HJ-NPQSUV]|DF|[A-KN-VXZ])(\d[\d.+]*)?((?:-\d[\d.+]*)*)", re.ASCII)
_DDC = re.compile(r"[A-Z]{0,2}\s*(\d{3}(?:\.\d+)?)\.?(?:[\s/].*|[A-Z].*)?", re.ASCII)
_LCC_CLASS = "K[A-Z]{0,2}|DAW|DJK|[A-HJ-NP-VZ][A-Z]?"  # so that a mark such as LAW is none
_LCC = re.compile(rf"({_LCC_CLASS})(?:\s*(\d{{1,4}}(?:\.\d+)?)(?:[\s.A-Z/].*)?)?", re.ASCII)
_MARKS = str.maketrans("。·—–−“”〔〕【】〈〉’′", "..---\"\"[][]<>''")


class Notation(NamedTuple):
    split: Callable[[str], list[str]]  # a cell's numbers in their standard form, the primary one first
    parent: Callable[[str], str | None]


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).translate(_MARKS).strip()


def _pieces(cell: str, separator: str) -> list[str]:
    if len(cell) > MAX_CELL_LENGTH:
        raise InputError(NUMBER_TOO_LONG(start=cell[:20], limit=MAX_CELL_LENGTH))
    pieces = [piece.strip() for piece in re.split(separator, tidy(cell).upper()) if piece.strip()]
    if not pieces:
        raise InputError(HOLDS_NO_NUMBER(cell=cell))
    return pieces


def _dotted(digits: str) -> str:
    """The dot after every third digit is only for reading, and a `+` only marks the finer levels."""
    return ".".join(re.findall(r"\d{1,3}", re.sub(r"\D", "", digits)))


def _split_clc(cell: str) -> list[str]:
    numbers = []
    if len(cell) <= MAX_CELL_LENGTH:
        cell = re.sub(r"\s*:\s*", ":", tidy(cell))
    without_book_numbers = re.sub(r"(?<!\s)\s*/[^;,、]*", "", cell)
    for piece in _pieces(without_book_numbers, r"[;,、|]|[+\s](?=[\[{]?[A-Z])"):
        bare = re.split(r'[:("=<]', re.sub(r"[\s\[\]{}]", "", piece))[0]
        found = _CLC.fullmatch(re.sub(r"(?<=\d)A$", "", bare))  # a final "a" marks a recommended work
        if not found or len(bare) > MAX_DEPTH:
            raise InputError(NOT_CLC(cell=piece))
        subdivisions = "".join(f"-{_dotted(part)}" for part in found[3].split("-")[1:])
        numbers.append(found[1] + _dotted(found[2] or "") + subdivisions)
    return numbers


def _shorter(number: str) -> str | None:
    return number[:-1].rstrip(".-") or None


def _split_ddc(cell: str) -> list[str]:
    numbers = []
    for piece in _pieces(cell, r"[;,、|]"):
        found = _DDC.fullmatch(re.sub(r"['\[\]]|/(?=[.\d])", "", piece))
        if not found or len(found[1]) > MAX_DEPTH:
            raise InputError(NOT_DDC(cell=piece))
        numbers.append(_without_trailing_zeros(found[1]))
    return numbers


def _without_trailing_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def _ddc_parent(number: str) -> str | None:
    """823.9, 823, 820, 800: every step is itself a number that a book can have."""
    if len(number) != 3:
        return _without_trailing_zeros(number[:-1]) or None
    if number.endswith("00"):
        return None
    return number[0] + "00" if number.endswith("0") else number[:2] + "0"


def _split_lcc(cell: str) -> list[str]:
    numbers = []
    for piece in _pieces(cell, r"[;|]|,\s*(?=[A-Z]{1,3}\d)"):
        found = _LCC.fullmatch(piece.strip("[]"))
        if not found or len(found[2] or "") > MAX_DEPTH:
            raise InputError(NOT_LCC(cell=piece))
        numbers.append(found[1] + (found[2] or ""))
    return numbers


def _lcc_parent(number: str) -> str | None:
    """The whole number counts up, so QA76 is not part of QA7."""
    if "." not in number and number[-1].isdigit():
        return number.rstrip("0123456789") or None
    return _shorter(number)


def _split_path(cell: str) -> list[str]:
    levels = [level.strip() for level in re.split("[/／]", cell) if level.strip()]
    if not 0 < len(levels) <= MAX_DEPTH:
        raise InputError(NOT_A_PATH(cell=cell[:40], depth=MAX_DEPTH))
    return ["/".join(levels)]


NOTATIONS = {
    "clc": Notation(_split_clc, _shorter),
    "ddc": Notation(_split_ddc, _ddc_parent),
    "lcc": Notation(_split_lcc, _lcc_parent),
    "path": Notation(_split_path, lambda label: label.rpartition("/")[0] or None),
    "listed": Notation(lambda cell: [cell], lambda _: None),  # only the scheme knows the parents
}
CLASS_NUMBERS = ("clc", "ddc", "lcc")
