"""The lines of one bibliographic record as its fields, by way of rispy."""

from typing import TYPE_CHECKING

import rispy

if TYPE_CHECKING:
    from fenlei.formats.delimited.citations import Style

_START, _END = "\0start", "\0end"  # the lines that frame a record for rispy, whatever its style
_WRAPPED = "\n"  # marks a line that goes on with the value above it


class FieldParser(rispy.RisParser):
    START_TAG = _START
    END_TAG = _END

    def __init__(self, style: "Style") -> None:
        super().__init__(delimiter_tags_mapping={}, ignore=list(style.file_tags), skip_unknown_tags=True)
        self.style = style

    def parse_line(self, line: str) -> tuple[str, str] | tuple[None, str]:
        if line in (_START, _END):
            return line, ""
        if match := self.style.tag.match(line):
            return match[1], line[match.end() :].strip()
        return None, _WRAPPED + line.strip()

    def fields(self, lines: list[str]) -> dict[str, str]:
        """Each column's value. Semicolons join the values of a tag that is repeated."""
        # rispy would set aside the tags that it does not know, and keep only the first value of most others.
        self.list_tags = list(set(filter(None, map(self.style.tag_of, lines))))
        self.mapping = {tag: tag for tag in (_START, *self.list_tags)}
        (record,) = self.parse("\n".join([_START, *lines, _END]))
        del record[_START]
        fields: dict[str, str] = {}
        for tag, values in record.items():
            between_lines = "; " if tag in self.style.listed_tags else " "
            value = "; ".join(values).replace("; " + _WRAPPED, between_lines).removeprefix(between_lines)
            name = self.style.names.get(tag, tag)
            fields[tag if name in fields else name] = value
        return fields
