"""Put the tables that run.py printed into the manual, in both languages.

    python benchmarks/run.py DATA SUITE... > results.md
    python benchmarks/publish.py results.md

A table replaces the one under the same title. The Chinese page gets the English page's tables, with the phrases
of chinese.tsv. The sentences around the tables are left to the writer.
"""

import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENGLISH, CHINESE = (HERE.parent / "docs" / language / "performance.md" for language in ("en", "zh"))
TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
SECTION = re.compile(r"^### (?P<title>.*)\n(?P<method>(?:(?![|#]).*\n)*)(?P<table>(?:\|.*\n)+)", re.MULTILINE)


def with_results(page: str, results: str) -> str:
    tables = {section["title"]: section["table"] for section in SECTION.finditer(results)}
    if absent := tables.keys() - {section["title"] for section in SECTION.finditer(page)}:
        sys.exit(f"Add a section with a table to both pages for: {', '.join(sorted(absent))}")
    return SECTION.sub(lambda old: f"### {old['title']}\n{old['method']}{tables.get(old['title'], old['table'])}", page)


def in_chinese(table: str) -> str:
    """A phrase is a regular expression. The longest go first, so that a word does not break up its phrase."""
    phrases = [line.split("\t") for line in (HERE / "chinese.tsv").read_text("utf-8").splitlines()]
    for english, chinese in sorted(phrases, key=lambda pair: -len(pair[0])):
        table = re.sub(rf"(?<![\w@-]){english}(?![\w@-])", chinese, table, flags=re.ASCII)
    return table.replace(", ", "，").replace("; ", "；")


def main() -> None:
    results = "".join(Path(name).read_text("utf-8") for name in sys.argv[1:])
    english, chinese = with_results(ENGLISH.read_text("utf-8"), results), CHINESE.read_text("utf-8")
    tables = TABLE.findall(english)
    if len(tables) != len(TABLE.findall(chinese)):
        sys.exit("The two pages must have the same tables, in the same order.")
    translated = map(in_chinese, tables)
    ENGLISH.write_text(english, "utf-8")
    CHINESE.write_text(TABLE.sub(lambda _: next(translated), chinese), "utf-8")


if __name__ == "__main__":
    main()
